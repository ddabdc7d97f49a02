// Runs a reduction on each rank's rows, and finishes the merged states.
#pragma once

#include <array>
#include <string>

#include <metrikos/detail/dispatch/reduce.hpp>
#include <metrikos/detail/ranks/agreement.hpp>
#include <metrikos/detail/ranks/join.hpp>
#include <metrikos/detail/reduce/shape.hpp>
#include <metrikos/metrics/formula.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// `Formula` on one rank's items. It counts them from `first_index`, and leaves its states as they
/// are.
template <class Formula>
struct OneShare {
  using State = typename Formula::State;

  Formula formula;
  Index first_index;

  METRIKOS_INLINE State identity() const { return formula.identity(); }

  template <class Batch>
  METRIKOS_INLINE State of(Batch batch) const {
    batch.first_index = first_index;
    return formula.of(batch);
  }

  METRIKOS_INLINE void merge(State& state, const State& other) const {
    formula.merge(state, other);
  }
  METRIKOS_INLINE State finish(const State& state, double /*count*/) const { return state; }
};

template <class Formula>
inline constexpr bool needs_small_batches<OneShare<Formula>> = needs_small_batches<Formula>;

template <class Formula, class Sink>
struct FinishStatesKernel {
  const typename Formula::State* states;
  Formula formula;
  Sink sink;
  Grid<3> outputs;  // The strides are those of the states, and then of the sink's two arrays.
  double count;

  KOKKOS_FUNCTION void operator()(Index position) const {
    const auto offsets = outputs.at(position);
    sink.store(offsets.of + 1, formula.finish(states[offsets.of[0]], count));
  }
};

/// The counterpart of OneProcess, for rows that are spread over the ranks.
class AllRanks {
 public:
  explicit AllRanks(Agreement& ranks) : ranks_(ranks) {}

  Index length(const Checks& checks, const Argument& x, AxisSet reduced) {
    checks.require(x.rank > 0 && reduced[0],
                   "the ranks share axis 0, so it must be among those that are reduced");
    std::string shape = "rows";
    Index per_row = 1;
    for (int axis = 1; axis < x.rank; ++axis) {
      shape += " by " + std::to_string(x.extents[axis]) + (reduced[axis] ? " (reduced)" : "");
      per_row *= reduced[axis] ? x.extents[axis] : 1;
    }
    ranks_.add_term("x", shape);
    ranks_.conclude(x.extents[0]);
    first_index_ = ranks_.first() * per_row;
    return length_ = ranks_.points().total() * per_row;
  }

  template <class Space, class ProblemOf, class Formula, class Sink>
  void reduce(Call<Space>& call, const ProblemOf& problem_of, const Formula& formula,
              const Sink& sink, const std::array<Argument, 2>& outputs) const {
    // The states are row-major, whatever each rank's layout.
    Argument dense = outputs[0];
    Grid<3> grid{};
    Index count = 1;
    for (int axis = dense.rank - 1; axis >= 0; count *= dense.extents[axis--]) {
      dense.strides[axis] = count;
      grid.insert(
          {dense.extents[axis], {{count, outputs[0].strides[axis], outputs[1].strides[axis]}}});
    }
    using State = typename Formula::State;
    State* const states = call.template temporary<State>(count, "states");
    run_reduction(call, problem_of(OneShare<Formula>{formula, first_index_},
                                   ValueSink<State>{states}, {dense, dense}));
    join_ranks(call, ranks_, formula, states, count);
    run_range(call.label("finish"), call.space(), count,
              FinishStatesKernel<Formula, Sink>{states, formula, sink, grid, double(length_)});
  }

  template <class Space>
  void add_up(Call<Space>& call, double* values, Index count) const {
    join_ranks(call, ranks_, MergedByAdding{}, values, count);
  }

 private:
  Agreement& ranks_;
  Index first_index_ = 0;
  Index length_ = 0;
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
