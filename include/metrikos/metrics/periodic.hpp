#pragma once

#include <type_traits>

#include <metrikos/metrics/box.hpp>
#include <metrikos/metrics/formula.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos {

/// Lets a radius exceed half the box. Each pair then counts once, at its minimum image.
struct NearestImage {};

/// `metric`, measured on the shortest periodic image of the gap between two points. With a
/// Minkowski metric, a radius may be at most half the shortest lattice vector.
template <class Metric>
struct Periodic {
  METRIKOS_INLINE Periodic(const Metric& unwrapped, const Box& cell)
      : metric(unwrapped), box(cell) {}
  METRIKOS_INLINE Periodic(const Metric& unwrapped, const Box& cell, NearestImage /*any radius*/)
      : metric(unwrapped), box(cell), takes_any_radius(true) {}

  Metric metric;
  Box box;
  bool takes_any_radius = false;
};

namespace detail {

/// `formula` sees each component of the lattice's gap as the pair (g, 0).
template <class Formula, class Lattice>
struct PeriodicFormula {
  Formula formula;
  Lattice lattice;
  bool exchanged = false;  // The points arrive in the opposite order, so g changes sign.

  /// A point with an operator[], as the lattice wants it.
  template <class Point>
  METRIKOS_INLINE Triple prepared(const Point& coordinates, Index d) const {
    Triple point{0, 0, 0};
    METRIKOS_UNROLL
    for (int k = 0; k < 3; ++k) {
      if (k < d) point[k] = coordinates[k];
    }
    METRIKOS_UNROLL
    for (int k = 0; k < 3; ++k) point[k] = lattice.prepare(point[k], k);
    return point;
  }

  template <class T>
  METRIKOS_INLINE state_t<Formula, T> state_of(const Triple& gap, int d) const {
    state_t<Formula, T> state{};
    METRIKOS_UNROLL
    for (int k = 0; k < 3; ++k) {
      const T g = T(!is_symmetric<Formula> && exchanged ? -gap[k] : gap[k]);
      // The missing coordinates' zeros cannot change a built-in metric, and a test costs its SIMD.
      if ((is_symmetric<Formula> && !takes_index<Formula, T>) || k < d)
        step(formula, state, g, T(0), k);
    }
    return state;
  }
};

template <class Formula, class Lattice>
inline constexpr bool is_periodic<PeriodicFormula<Formula, Lattice>> = true;
template <class Formula, class Lattice>
inline constexpr bool is_symmetric<PeriodicFormula<Formula, Lattice>> = is_symmetric<Formula>;
template <class Formula, class Lattice>
inline constexpr bool has_long_step<PeriodicFormula<Formula, Lattice>> =
    has_long_step<Formula> || std::is_same_v<Lattice, TriclinicLattice>;

}  // namespace detail
}  // namespace metrikos
METRIKOS_IEEE_END
