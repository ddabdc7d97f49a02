// Unsafe math lets a compiler round a user's metric in a different way in each loop that inlines
// it. A search must agree with `distance`, so in such a file both call one copy of the metric's
// code.
#pragma once

#include <metrikos/metrics/periodic.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

template <class Formula>
struct OneCopy {
  Formula formula;

  template <class T>
  using state_for = state_t<Formula, T>;

  template <class State, class T>
  __attribute__((noinline)) void step(State& state, T u, T v, Index k) const {
    detail::step(formula, state, u, v, k);
  }
  template <class State>
  __attribute__((noinline)) void merge(State& state, const State& other) const {
    formula.merge(state, other);
  }
  template <class State>
  __attribute__((noinline)) auto finish(const State& state, Index d) const {
    return formula.finish(state, d);
  }
};

template <class Formula>
OneCopy<Formula> in_one_copy(const Formula& formula) {
  return {formula};
}

template <class Formula, class Lattice>
PeriodicFormula<OneCopy<Formula>, Lattice> in_one_copy(
    const PeriodicFormula<Formula, Lattice>& periodic) {
  return {{periodic.formula}, periodic.lattice, periodic.exchanged};
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
