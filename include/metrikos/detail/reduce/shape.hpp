// From a call's arguments to the grids of its Problem.
#pragma once

#include <array>
#include <bitset>

#include <metrikos/core/checks.hpp>
#include <metrikos/detail/reduce/problem.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

using AxisSet = std::bitset<max_rank>;

/// A fastest dimension shorter than this would leave most of each batch empty.
inline constexpr Index shortest_run = 8;

/// `inputs` have x's shape, and `outputs` that of its axes that are not `reduced`. An item's index
/// is row-major over the reduced axes; without `indexed`, more of those can join into one run.
template <class Source, class Formula, class Sink>
Problem<Source, Formula, Sink> problem_of(const Source& source, const Formula& formula,
                                          const Sink& sink,
                                          const std::array<Argument, Source::operands>& inputs,
                                          const std::array<Argument, 2>& outputs, AxisSet reduced,
                                          bool indexed) {
  using Slot = Slots<Source>;
  Problem<Source, Formula, Sink> problem{source, formula, sink, {}, {}, {}, 0, 0};
  Index index_stride = indexed ? 1 : 0;
  int output_axis = outputs[0].rank;
  for (int axis = inputs[0].rank - 1; axis >= 0; --axis) {
    Dimension<Slot::count> dimension{inputs[0].extents[axis]};
    for (int i = 0; i < Source::operands; ++i) dimension.strides.of[i] = inputs[i].strides[axis];
    if (reduced[axis]) {
      dimension.strides.of[Slot::index] = index_stride;
      index_stride *= dimension.extent;
      problem.runs.insert(dimension);
    } else {
      --output_axis;
      for (int i = 0; i < 2; ++i)
        dimension.strides.of[Slot::first_output + i] = outputs[i].strides[output_axis];
      problem.kept.insert(dimension);
    }
  }
  problem.kept.coalesce();
  problem.runs.coalesce();

  int run = 0;
  const auto* const dimensions = problem.runs.dimensions;
  for (int i = 1; i < problem.runs.rank && dimensions[run].extent < shortest_run; ++i) {
    if (dimensions[i].extent > dimensions[run].extent) run = i;
  }
  if (problem.runs.size() == 0) {
    problem.runs = {};
    problem.run.extent = 0;
  } else {
    problem.run = problem.runs.remove(run);
  }
  problem.outputs = problem.kept.size();
  problem.run_count = problem.runs.size();
  return problem;
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
