// Distances between the rows of Views. docs/distances.md states the promises.
#pragma once

#include <type_traits>

#include <metrikos/config.hpp>
#include <metrikos/core/adaptors.hpp>
#include <metrikos/core/call.hpp>
#include <metrikos/detail/dispatch/metric_traits.hpp>
#include <metrikos/detail/dispatch/pairs.hpp>
#include <metrikos/detail/pairs/pack.hpp>
#include <metrikos/detail/pairs/store.hpp>
#include <metrikos/precompiled/pairs.hpp>

namespace metrikos {
namespace detail {

template <class View>
inline constexpr bool holds_reals =
    std::is_same_v<element_t<View>, float> || std::is_same_v<element_t<View>, double>;

template <class Metric, class... Views>
using distance_arithmetic_t =
    std::conditional_t<MetricTraits<Metric>::needs_double ||
                           (std::is_same_v<element_t<Views>, double> || ...),
                       double, float>;

}  // namespace detail

/// Writes the distance between row i of `x` (n×d) and row j of `y` (m×d) to `out(i, j)`.
///
/// The work is queued on `on`: an execution-space instance or a Context.
template <class On, class X, class Y, class Out, class Metric = Euclidean>
void cdist(const On& on, const X& x, const Y& y, const Out& out, const Metric& metric = {}) {
  using namespace detail;
  static_assert(is_view_of_rank<X, 2>() && is_view_of_rank<Y, 2>() && is_view_of_rank<Out, 2>(),
                "metrikos::cdist: x, y and out must be Views of rank 2");
  static_assert(holds_reals<X> && holds_reals<Y> && holds_reals<Out>,
                "metrikos::cdist: x, y and out must hold float or double");
  static_assert(!std::is_const_v<typename Out::value_type>,
                "metrikos::cdist: out must not be a View of const");
  using Space = space_t<On>;
  static_assert(can_access_all<Space, X, Y, Out>,
                "metrikos::cdist: put x, y and out in memory that the execution space can access");
  using T = distance_arithmetic_t<Metric, X, Y, Out>;

  Call<Space> call("cdist", on);
  call.require(x.extent(1) == y.extent(1), "x has ", x.extent(1), " columns but y has ",
               y.extent(1));
  call.require(out.extent(0) == x.extent(0), "x has ", x.extent(0), " rows but out has ",
               out.extent(0));
  call.require(out.extent(1) == y.extent(0), "y has ", y.extent(0), " rows but out has ",
               out.extent(1), " columns");
  const Argument output = argument("out", out);
  call.output(output);
  for (const Argument& input : {argument("x", x), argument("y", y)}) {
    call.input(input);
    call.disjoint(output, input);
  }
  MetricTraits<Metric>::template check<Space>(call, metric, Index(x.extent(1)), output);
  if (x.extent(0) == 0 || y.extent(0) == 0) return;

  const auto x_points = packed<T>(call, matrix_of<const element_t<X>>(x));
  const auto y_points = packed<T>(call, matrix_of<const element_t<Y>>(y));
  const auto result = matrix_of<element_t<Out>>(out);
  using Consumer = Store<element_t<Out>>;
  MetricTraits<Metric>::template with_formula<T>(metric, [&](const auto& formula) {
    // The engine writes along rows, so it fills a column-major matrix as its transpose.
    if (result.is_row_major()) {
      run_pairs(call, x_points, y_points, formula, Consumer{result});
    } else {
      run_pairs(call, y_points, x_points, exchanged(formula), Consumer{result.transposed()});
    }
  });
}

}  // namespace metrikos
