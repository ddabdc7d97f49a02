#pragma once

#include <cstddef>

#include <metrikos/detail/backend/environment.hpp>
#include <metrikos/detail/dispatch/arithmetic.hpp>
#include <metrikos/detail/pairs/measure.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos {
namespace detail {

template <class T>
inline constexpr bool is_point = Kokkos::is_view<T>::value;
template <class T, std::size_t Size>
inline constexpr bool is_point<Kokkos::Array<T, Size>> = true;

template <class View>
METRIKOS_INLINE auto coordinates_of(const View& view) {
  static_assert(is_view_of_rank<View, 1>(),
                "metrikos::distance: pass rank-1 Views or Kokkos::Arrays");
  return vector_of<const element_t<View>>(view);
}

template <class T, std::size_t Size>
METRIKOS_INLINE Vector<const canonical_t<T>> coordinates_of(const Kokkos::Array<T, Size>& array) {
  return {data_of<const canonical_t<T>>(array), Size, 1};
}

/// These may overflow, divide by zero or compute with NaN on ordinary points. The others are plain
/// sums, which take less time than a look at the environment would.
template <class Formula>
inline constexpr bool needs_default_environment =
    has_long_step<Formula> || is_normalised<Formula> ||
    MetricList<BrayCurtis, IntegerPowerSum<3, 3>>::has<Formula>;
template <class Formula, class W>
inline constexpr bool needs_default_environment<WeightedFormula<Formula, W>> =
    needs_default_environment<Formula>;
template <class Formula>
inline constexpr bool needs_default_environment<PeriodicFormula<Formula, RectangularLattice>> =
    needs_default_environment<Formula>;

}  // namespace detail

/// The distance between two points, each a rank-1 View or a Kokkos::Array. Kernels may call it.
///
/// It is a float, or a double if the arithmetic is. Bad arguments throw on the host, and abort a
/// GPU.
template <class A, class B, class Metric = Euclidean,
          std::enable_if_t<detail::is_point<A> || detail::is_point<B>, int> = 0>
METRIKOS_INLINE auto distance(const A& a, const B& b, const Metric& metric = {}) {
  using namespace detail;
  const auto u = coordinates_of(a);
  const auto v = coordinates_of(b);
  using X = std::decay_t<decltype(u[0])>;
  using Y = std::decay_t<decltype(v[0])>;
  static_assert(
      is_element<X> && is_element<Y>,
      "metrikos::distance: points must hold float, double, Half, BFloat16, integers or bool");
  require_anywhere(u.size == v.size, "metrikos::distance: the two points differ in length");
  require_anywhere(u.size == 0 || (u.data != nullptr && v.data != nullptr),
                   "metrikos::distance: a point has elements but a null pointer");
  require_anywhere(
      MetricTraits<Metric>::suits(metric, u.size),
      "metrikos::distance: the metric's parameter, weights or box do not suit the points");

  using Arithmetic = DistanceArithmetic<Metric, X, Y, float>;
  using Real = typename Arithmetic::Real;
  Real result = 0;
  Arithmetic::with_formula(
      metric,
      [&](auto coordinates, const auto& formula) {
        const auto measured = [&] {
          return measure<typename decltype(coordinates)::type>(formula, u, v, u.size);
        };
        if constexpr (needs_default_environment<std::decay_t<decltype(formula)>>) {
          result = Real(in_default_environment(measured));
        } else {
          result = Real(measured());
        }
      },
      [](const char* reason) { require_anywhere(false, reason); });
  return result;
}

}  // namespace metrikos
METRIKOS_IEEE_END
