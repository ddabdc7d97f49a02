#pragma once

#include <type_traits>

#include <metrikos/metrics/box.hpp>
#include <metrikos/metrics/formula.hpp>

namespace metrikos {

/// `metric`, measured on the shortest periodic image of the gap between two points.
template <class Metric>
struct Periodic {
  Periodic(const Metric& unwrapped, const Box& cell) : metric(unwrapped), box(cell) {}

  Metric metric;
  Box box;
};

namespace detail {

/// `formula` sees each component of the lattice's gap as the pair (g, 0).
template <class Formula, class Lattice>
struct PeriodicFormula {
  Formula formula;
  Lattice lattice;
  bool exchanged = false;  // The points arrive in the opposite order, so g changes sign.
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
