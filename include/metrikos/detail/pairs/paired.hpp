// The source, formula and sink with which the reduce engine measures row i of x against that of y.
#pragma once

#include <metrikos/detail/pairs/untiled.hpp>
#include <metrikos/reducers/batch.hpp>

namespace metrikos::detail {

template <class X, class Y>
struct CoordinatePairs {
  static constexpr int operands = 2;

  struct alignas(2 * std::max(sizeof(X), sizeof(Y))) Pair {
    X u;
    Y v;
  };

  const X* x;
  const Y* y;

  METRIKOS_INLINE Item<Pair> load(const Index* offsets) const {
    return {{x[offsets[0]], y[offsets[1]]}};
  }
};

template <class T, class Formula>
struct MetricFold {
  using State = state_t<Formula, T>;
  Formula formula;

  METRIKOS_INLINE State identity() const { return State{}; }

  template <class Batch>
  METRIKOS_INLINE State of(const Batch& batch) const {
    State state{};
    batch.for_each([&](const auto& item, int j) {
      step(formula, state, as_coordinate<T>(item.element.u), as_coordinate<T>(item.element.v),
           batch.index(j));
    });
    return state;
  }

  METRIKOS_INLINE void merge(State& state, const State& other) const {
    formula.merge(state, other);
  }
  METRIKOS_INLINE State finish(const State& state, double /*count*/) const { return state; }
};

/// An output's offset is its row. A pair whose state is not in range goes to `Pairs`, a RowPairs.
template <class Formula, class Pairs>
struct DistanceSink {
  Formula formula;
  Pairs pairs;

  template <class State>
  METRIKOS_INLINE void store(const Index* offsets, const State& state) const {
    if constexpr (may_need_rescue<Formula>) {
      if (!formula.in_range(state)) return measure_again(pairs, offsets[0]);
    }
    auto& element = pairs.out[offsets[0]];
    element = as_output<std::decay_t<decltype(element)>>(formula.finish(state, pairs.x.columns));
  }

 private:
  /// Out of line, so that its registers are not the kernel's.
  static KOKKOS_FUNCTION __attribute__((noinline)) void measure_again(Pairs own, Index i) {
    own(i);
  }
};

}  // namespace metrikos::detail
