// The minimum image of the gap between two points. It is found in double for every input type, so
// that a box length such as 10.1 means the same for floats.
#pragma once

#include <cmath>

#include <metrikos/detail/backend/floating.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

using Triple = Kokkos::Array<double, 3>;

METRIKOS_INLINE double dot(const Triple& a, const Triple& b) {
  return multiply_add(a[0], b[0], multiply_add(a[1], b[1], rounded_product(a[2], b[2])));
}

struct RectangularLattice {
  Triple half_lengths;  // Infinite along an open axis.

  /// The exact image of a coordinate within half a length of the origin.
  METRIKOS_INLINE double prepare(double coordinate, int axis) const {
    const double half = half_lengths[axis];
    if (std::fabs(coordinate) <= half) return coordinate;
    if (std::fabs(coordinate) <= 2 * half) return coordinate - std::copysign(2 * half, coordinate);
    return std::remainder(coordinate, 2 * half);
  }

  /// The way round the box is the sum of two distances to a face, so nothing cancels.
  METRIKOS_INLINE Triple gap(const Triple& u, const Triple& v) const {
    Triple result;
    METRIKOS_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const double half = half_lengths[axis];
      const double direct = u[axis] - v[axis];
      const double around = (half - std::fabs(u[axis])) + (half - std::fabs(v[axis]));
      result[axis] = around < std::fabs(direct) ? std::copysign(around, -direct) : direct;
    }
    return result;
  }
};

/// In a Minkowski-reduced basis, rounding a gap's lattice coordinates lands at most one step per
/// axis from its minimum image (Semaev, 2001). That leaves 13 pairs of opposite steps to try.
struct TriclinicLattice {
  static constexpr int steps = 13;

  // The basis is coarse + fine. The coarse parts lie on one grid, so that their sums are exact.
  Triple coarse[3];
  Triple fine[3];
  Triple dual[3];                // Zero for an open axis, like its basis vector.
  double half_square_of[steps];  // Half the squared length of each step.

  /// Step number `step` takes -1, 0 or 1 of basis vector `axis`: the digits of balanced ternary.
  static METRIKOS_INLINE constexpr int digit(int step, int axis) {
    return (step + 14) / (axis == 0 ? 1 : axis == 1 ? 3 : 9) % 3 - 1;
  }

  METRIKOS_INLINE double prepare(double coordinate, int /*axis*/) const { return coordinate; }

  METRIKOS_INLINE Triple gap(const Triple& u, const Triple& v) const {
    Triple direct;
    Triple lost;  // To rounding in `direct` (Knuth's two-sum).
    METRIKOS_UNROLL
    for (int k = 0; k < 3; ++k) {
      direct[k] = u[k] - v[k];
      const double v_part = u[k] - direct[k];
      lost[k] = (u[k] - (direct[k] + v_part)) + (v_part - v[k]);
    }

    Triple cells;
    METRIKOS_UNROLL
    for (int axis = 0; axis < 3; ++axis) cells[axis] = std::rint(dot(dual[axis], direct));
    const Triple step = best_step(shifted(direct, lost, cells));
    return shifted(direct, lost, {cells[0] + step[0], cells[1] + step[1], cells[2] + step[2]});
  }

 private:
  METRIKOS_INLINE Triple shifted(const Triple& direct, const Triple& lost,
                                 const Triple& cells) const {
    Triple result;
    METRIKOS_UNROLL
    for (int k = 0; k < 3; ++k) {
      result[k] = (direct[k] - dot(cells, {coarse[0][k], coarse[1][k], coarse[2][k]})) +
                  (lost[k] - dot(cells, {fine[0][k], fine[1][k], fine[2][k]}));
    }
    return result;
  }

  /// The step that shortens `near` the most, or none.
  METRIKOS_INLINE Triple best_step(const Triple& near) const {
    Triple along;
    METRIKOS_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      along[axis] = dot(coarse[axis], near) + dot(fine[axis], near);

    double best_gain = 0;
    double best = 0;  // The step's number plus 1, with its direction's sign.
    METRIKOS_UNROLL
    for (int step = 0; step < steps; ++step) {
      double projection = -0.0;  // Unlike +0, adding to it costs no instruction.
      METRIKOS_UNROLL
      for (int axis = 0; axis < 3; ++axis) {
        if (digit(step, axis) != 0) projection += digit(step, axis) * along[axis];
      }
      const double gain = std::fabs(projection) - half_square_of[step];
      best = gain > best_gain ? std::copysign(step + 1.0, projection) : best;
      best_gain = gain > best_gain ? gain : best_gain;
    }

    const double nines = std::rint(best * (1.0 / 9));
    const double threes = std::rint((best - 9 * nines) * (1.0 / 3));
    return {best - 9 * nines - 3 * threes, threes, nines};
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
