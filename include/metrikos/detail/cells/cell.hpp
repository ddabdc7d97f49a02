#pragma once

#include <cmath>
#include <cstdint>

#include <metrikos/detail/backend/floating.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos {

/// The interval [left, right], with η(z) = c0 + c1 z + c2 z² + c3 z³.
struct CubicCell {
  double left;
  double right;
  double c0;
  double c1;
  double c2;
  double c3;
};

enum class CellStatus : std::uint8_t {
  ok,
  invalid_interval,       // left > right, or either is NaN.
  nonfinite_coefficient,  // This is checked first.
  nonfinite_exponent,     // η overflows, and the cell cannot be shown to be zero.
  not_converged           // The integrand has a peak that doubles cannot resolve.
};

namespace detail {

inline constexpr int highest_degree = 32;

struct CellStretch {
  double left;
  double right;

  METRIKOS_INLINE double middle() const { return (left + right) / 2; }
  METRIKOS_INLINE double radius() const { return (right - left) / 2; }
};

METRIKOS_INLINE CellStatus status_of_input(const CubicCell& cell) {
  if (std::isnan(cell.c0 * 0 + cell.c1 * 0 + cell.c2 * 0 + cell.c3 * 0))
    return CellStatus::nonfinite_coefficient;
  return cell.left <= cell.right ? CellStatus::ok : CellStatus::invalid_interval;
}

/// Past ±42, even z^32 exp(-z²/2) underflows.
inline constexpr double farthest_place = 42;

/// The part of a valid cell that counts.
METRIKOS_INLINE CellStretch support_of(const CubicCell& cell, double reach = farthest_place) {
  return {clamp(cell.left, -reach, reach), clamp(cell.right, -reach, reach)};
}

/// The sum of the magnitudes of η's terms, at the end of a stretch that is farther from 0.
METRIKOS_INLINE double size_of_terms(const CubicCell& cell, const CellStretch& stretch) {
  const double z = stretch.right > -stretch.left ? stretch.right : -stretch.left;
  return std::fabs(cell.c0) +
         z * (std::fabs(cell.c1) + z * (std::fabs(cell.c2) + z * std::fabs(cell.c3)));
}

/// Calls `visit(k)` for k from 0 to `degree`, and on to the end of its `Group`. The loop is
/// unrolled, so that arrays of `Count` stay in registers.
template <int Count, int Group = 4, class Visit>
METRIKOS_INLINE void for_degrees(int degree, const Visit& visit) {
  METRIKOS_DEVICE_UNROLL()
  for (int first = 0; first < Count; first += Group) {
    if (first > degree) break;
    METRIKOS_UNROLL
    for (int k = first; k < first + Group; ++k) {
      if (k < Count) visit(k);
    }
  }
}

}  // namespace detail
}  // namespace metrikos
METRIKOS_IEEE_END
