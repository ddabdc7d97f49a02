// The source, formula and sink with which the reduce engine measures row i of x against that of y.
#pragma once

#include <metrikos/detail/pairs/untiled.hpp>
#include <metrikos/reducers/batch.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

template <class X, class Y>
struct alignas(2 * std::max(sizeof(X), sizeof(Y))) CoordinatePair {
  X u;
  Y v;
};

template <class X, class Y>
inline constexpr int operand_bytes<CoordinatePair<X, Y>> = std::min(sizeof(X), sizeof(Y));

template <class X, class Y>
struct CoordinatePairs {
  static constexpr int operands = 2;

  const X* x;
  const Y* y;

  METRIKOS_INLINE Item<CoordinatePair<X, Y>> load(const Index* offsets) const {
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
    const auto add = [&](State& state, const auto& item, int j) {
      step(formula, state, as_coordinate<T>(item.element.u), as_coordinate<T>(item.element.v),
           batch.index(j));
    };
    if constexpr (Batch::kind == Fold::streamed) {
      const auto term = [&](const auto& item, int j) {
        State own{};
        add(own, item, j);
        return own;
      };
      return batch.fold(State{}, term, [&](State a, const State& b) {
        formula.merge(a, b);
        return a;
      });
    } else {
      State state{};
      batch.for_each([&](const auto& item, int j) { add(state, item, j); });
      return state;
    }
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
METRIKOS_IEEE_END
