// A sum of squared gaps from a dot product, and whether to believe it. docs/error-bounds.md has
// the error's budget.
#pragma once

#include <type_traits>

#include <metrikos/detail/products/fragments.hpp>
#include <metrikos/metrics/normalised.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// The formulas whose state is Σg².
template <class Formula>
inline constexpr bool is_sum_of_squares = false;
template <int Root>
inline constexpr bool is_sum_of_squares<IntegerPowerSum<2, Root>> = true;
template <>
inline constexpr bool is_sum_of_squares<HalfChord> = true;

/// The least Σg² that is trusted, given |x|² + |y|². Errors grow by the ratio of the two, which may
/// be up to `Ratio`. Between unit rows only absolute errors count, and that equal rows are seen.
template <class Formula, int Ratio, class T>
METRIKOS_INLINE T least_trusted(T norms) {
  if constexpr (std::is_same_v<Formula, HalfChord>) {
    return max_or_nan(256 * Float<T>::epsilon * norms, norms - 3);
  } else {
    return T(1.0 / Ratio) * norms;
  }
}

template <class Formula, class T>
struct Estimate {
  /// A root halves errors. Only floats can spend that, since their sums are rounded less often.
  static constexpr int ratio = !is_split<T>                                     ? 2
                               : std::is_same_v<Formula, IntegerPowerSum<2, 2>> ? 4
                                                                                : 3;

  T squares;
  bool is_trusted;

  /// `dot` is in the points' units.
  METRIKOS_INLINE Estimate(PointSize<T> u, PointSize<T> v, T dot) {
    const T norms = u.square + v.square;
    squares = is_split<T> ? multiply_add(-2 * u.unit, dot * v.unit, norms)
                          : multiply_add(T(-2), dot, norms);
    is_trusted = squares >= least_trusted<Formula, ratio>(norms);
  }

  METRIKOS_INLINE T distance([[maybe_unused]] const Formula& formula,
                             [[maybe_unused]] Index d) const {
    if constexpr (is_split<T> && std::is_same_v<Formula, IntegerPowerSum<2, 2>>) {
      return quick_sqrt(squares);
    } else {
      return formula.finish(squares, d);
    }
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
