// From a metric and the types of the Views to a formula, and the type of its coordinates.
#pragma once

#include <type_traits>

#include <metrikos/detail/dispatch/metric_traits.hpp>
#include <metrikos/metrics/integers.hpp>
#include <metrikos/ops/promotion.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

template <class T>
struct Coordinates {
  using type = T;
};

/// `Least` is the narrowest type in which to compute.
template <class Metric, class X, class Y, class Out, class Least = float>
struct DistanceArithmetic {
  using Traits = MetricTraits<Metric>;
  using Real = std::conditional_t<Traits::needs_double || std::is_same_v<Out, double>, double,
                                  real_for_t<X, Y, Least>>;

  /// Calls `run(Coordinates<T>{}, formula)`, or `refuse(reason)`.
  template <class Run, class Refuse>
  static KOKKOS_FUNCTION void with_formula(const Metric& metric, const Run& run,
                                           const Refuse& refuse) {
    Traits::template with_formula<Real>(metric,
                                        [&](const auto& formula) { adapt(formula, run, refuse); });
  }

 private:
  static constexpr bool are_whole = is_whole<X> && is_whole<Y>;
  using Whole =
      promoted_t<X, Y, std::conditional_t<has_sign<X> || has_sign<Y>, std::int32_t, std::uint32_t>>;

  METRIKOS_CALLS_EITHER_SIDE
  template <class Formula, class Run, class Refuse>
  static KOKKOS_FUNCTION void adapt([[maybe_unused]] const Formula& formula,
                                    [[maybe_unused]] const Run& run,
                                    [[maybe_unused]] const Refuse& refuse) {
    if constexpr (std::is_same_v<Formula, Refusal>) {
      refuse(formula.reason);
    } else if constexpr (std::is_same_v<Formula, BitHamming>) {
      if constexpr (std::is_unsigned_v<X> && std::is_unsigned_v<Y> && sizeof(X) == sizeof(Y)) {
        run(Coordinates<X>{}, BitCount<std::uint64_t>{});
      } else {
        static_assert(Traits::is_any,
                      "metrikos: BitHamming takes unsigned words of one size in x and y");
        refuse("BitHamming takes unsigned words of one size in x and y");
      }
    } else if constexpr (is_whole<Out>) {
      if constexpr (are_whole && exact_degree<Formula> >= 0) {
        run(Coordinates<Whole>{}, ExactSum<exact_degree<Formula>>{});
      } else {
        static_assert(Traits::is_any,
                      "metrikos: give out a floating type; only Manhattan, SquaredEuclidean, "
                      "Chebyshev and BitHamming of integers are integers");
        refuse(
            "out holds integers, which only Manhattan, SquaredEuclidean, Chebyshev and "
            "BitHamming of integers give");
      }
    } else if constexpr (are_whole && (sizeof(X) == 8 || sizeof(Y) == 8) &&
                         sees_only_gaps<Formula>) {
      run(Coordinates<Whole>{}, OnWholeGaps<Formula>{formula});
    } else {
      run(Coordinates<Real>{}, formula);
    }
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
