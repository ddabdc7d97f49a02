// Where a reduction's rows are. Across MPI ranks, AllRanks takes this one's place.
#pragma once

#include <array>

#include <metrikos/detail/reduce/shape.hpp>
#include <metrikos/precompiled/reduce.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

struct OneProcess {
  /// The number of values for each output. It follows the checks of this process' own arguments.
  static Index length(const Checks& /*checks*/, const Argument& x, AxisSet reduced) {
    Index length = 1;
    for (int axis = 0; axis < x.rank; ++axis) length *= reduced[axis] ? x.extents[axis] : 1;
    return length;
  }

  /// `problem_of(formula, sink, outputs)` describes the rows at hand.
  template <class Space, class ProblemOf, class Formula, class Sink>
  static void reduce(Call<Space>& call, const ProblemOf& problem_of, const Formula& formula,
                     const Sink& sink, const std::array<Argument, 2>& outputs) {
    run_reduction(call, problem_of(formula, sink, outputs));
  }

  /// Replaces values by their sums over the processes.
  template <class Space>
  static void add_up(Call<Space>& /*call*/, double* /*values*/, Index /*count*/) {}
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
