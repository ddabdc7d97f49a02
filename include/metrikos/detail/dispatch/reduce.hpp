// Picks the reduce engine's kernel from the back end and the shape.
#pragma once

#include <algorithm>

#include <metrikos/core/call.hpp>
#include <metrikos/detail/dispatch/reduce_plans.hpp>
#include <metrikos/detail/reduce/host_sweeps.hpp>
#include <metrikos/detail/reduce/staged.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// Has `launch` run the task, and merges its parts if it has any.
template <class Space, class Walk, class Problem, class Launch>
void run_split(Call<Space>& call, AxesTask<Walk, Problem> task, const tuning::Reduce& tuning,
               const Launch& launch) {
  using State = typename Problem::State;
  const Index count = task.split.parts();
  const Index outputs = task.problem.outputs;
  if (count == 1) return launch(task);
  task.parts = call.template temporary<State>(outputs * count, "parts");
  launch(task);

  const int size = team_size_for<State>(tuning);
  const int lanes = std::min(size, power_of_two_within(count / 2));
  const Crew crew{int(std::min<Index>(size / lanes, outputs)), lanes, true};
  const MergeTask<Problem> merge{task.problem, crew.outputs, task.parts, count};
  run_task<Walk>(call.label("merge"), call.space(), merge, crew, merge.blocks());
}

template <class Problem>
HostWay host_way_for(const Problem& problem) {
  const auto& outputs = problem.kept.dimensions[0];
  const bool is_across = outputs.extent > 1 && problem.is_across();
  const bool is_short =
      problem.run_count == 1 && 0 < problem.length() && problem.length() < batch_size;
  const bool fills_lanes =
      outputs.extent >= 8 &&
      Line<typename Problem::Source>{problem.source, {}, outputs.strides}.is_adjacent();
  const bool is_narrow = is_plain<typename Problem::Source> &&
                         outputs.extent <= HostSweepKernel<Problem>::most_transposed;
  if (is_across && fills_lanes && !is_narrow && problem.run.extent > 3) return HostWay::columns;
  if (is_short) return HostWay::short_rows;
  return is_across ? HostWay::transposed : HostWay::rows;
}

template <class Space, class Problem>
void reduce_on_host(Call<Space>& call, const Problem& problem, tuning::Reduce tuning) {
  using Sweep = HostSweepKernel<Problem>;
  const HostWay way = host_way_for(problem);
  const bool is_tiny = problem.outputs * (problem.length() + 4) <= tuning::most_unshared_items;
  const Index row_outputs = problem.kept.dimensions[0].extent;
  const Index wanted = way == HostWay::columns ? Sweep::most_outputs
                       : way == HostWay::transposed
                           ? Sweep::most_transposed
                           : tuning.least_split_items / (problem.length() + 1);
  const Crew crew{int(even_share(row_outputs, std::clamp<Index>(wanted, 1, Sweep::most_outputs))),
                  1, false};
  if (way == HostWay::columns || way == HostWay::transposed)
    tuning.least_split_items = std::max<Index>(tuning.least_split_items / crew.outputs, 512);
  run_split(call, task_for<VectorWalk>(problem, crew, row_outputs, {}, Sweep::long_batch, tuning),
            tuning, [&](const auto& task) {
              run_teams<1, 1, typename Sweep::Scratch, Kokkos::Static>(
                  call.label(way == HostWay::columns ? "host_columns" : "host_rows"), call.space(),
                  is_tiny ? 1 : std::min<Index>(task.blocks(), call.space().concurrency()),
                  Sweep{task, way});
            });
}

/// This and reduce_long_runs return false, having done nothing, if a tile would not fit in scratch.
template <class Space, class Problem>
bool reduce_short_runs(const Call<Space>& call, Problem problem, const tuning::Reduce& tuning) {
  const int size = std::min(tuning.team_size, largest_staged_team);
  const Index length = problem.run.extent;
  const Index row_outputs = problem.kept.dimensions[0].extent;
  const Index warp = std::max(size / 4, 1);
  const Index outputs = std::min(
      std::max<Index>((size * items_per_thread(problem, tuning) / length + warp / 2) / warp, 1) *
          warp,
      row_outputs);
  const auto stage = stage_for(problem, outputs, length, size);
  if (stage.bytes() > tuning.scratch_bytes) return false;
  problem.kept.remove(0);

  const Index row_tiles = ceil_div(row_outputs, outputs);
  Kokkos::TeamPolicy<Space, Bounds<largest_staged_team, 6, most_reduce_scratch>> policy(
      call.space(), int(row_tiles * problem.kept.size()), size);
  policy.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes<ScratchPacket>(stage.packets)));
  launch_kernel(
      call.label("short_runs"), policy,
      ShortRunsKernel<Problem>{problem, stage, row_outputs, int(outputs), unsigned(row_tiles)});
  return true;
}

/// Large states leave too few teams to hide a tile's loading. Items that are computed pass through
/// registers anyway.
template <class Problem>
inline constexpr bool suits_long_tiles = is_plain<typename Problem::Source> &&
                                         (sizeof(typename Problem::State) <= 32 ||
                                          sizeof(item_t<typename Problem::Source>) <= 2);

template <class Space, class Problem>
bool reduce_long_runs(Call<Space>& call, const Problem& problem, const tuning::Reduce& tuning) {
  const int size = std::min(team_size_for<typename Problem::State>(tuning), largest_staged_team);
  const Index row_outputs = problem.kept.dimensions[0].extent;
  const Crew crew = crew_for(problem, row_outputs, size, tuning);
  const Index most = crew.lanes * items_per_thread(problem, tuning);
  // Whole packets, unless that would make a tile much larger.
  const Index grain = most >= 128 ? 16 : 1;
  const Index chunk =
      std::min(ceil_div(even_share(problem.run.extent, most), grain) * grain, problem.run.extent);
  const auto stage = stage_for(problem, crew.outputs, chunk, crew.outputs * crew.lanes);
  if (stage.bytes() > tuning.scratch_bytes) return false;
  run_split(call, task_for<LaneWalk>(problem, crew, row_outputs, {crew.lanes}, chunk, tuning),
            tuning, [&](const auto& task) {
              run_task<LaneWalk>(call.label("long_runs"), call.space(),
                                 StagedTask<Problem>{task, stage, int(chunk)}, crew, task.blocks());
            });
  return true;
}

/// Lanes read straight from memory into registers.
template <class Space, class Problem>
void reduce_directly(Call<Space>& call, const Problem& problem, tuning::Reduce tuning) {
  tuning.least_row_lanes *= 2;  // Each load should still fill a memory sector.
  const int size = team_size_for<typename Problem::State>(tuning);
  Crew crew = crew_for(problem, problem.outputs, size, tuning);
  Split split{crew.lanes};
  if (problem.run_count > 1) {
    // Lanes go to other runs when one is too short for them all, or when those lie in between.
    const bool interleaved = problem.runs.dimensions[0].strides.of[0] < problem.run.strides.of[0];
    const Index useful = interleaved ? crew.lanes / problem.run_count
                                     : ceil_div<Index>(problem.run.extent, batch_size);
    split.run_lanes = int(std::clamp<Index>(useful, 1, crew.lanes));
    crew.lanes = crew.lanes / split.run_lanes * split.run_lanes;
  } else if (const int phases = phases_for(problem, size, tuning); phases > 1) {
    crew = {size, 1, false};
    split = {phases, phases};
  }
  const auto whole = task_for<LaneWalk>(problem, crew, problem.outputs * split.phases, split,
                                        Index{batch_size} * split.run_lanes, tuning);
  run_split(call, whole, tuning, [&](const auto& task) {
    run_task<LaneWalk>(call.label("direct"), call.space(), task, crew, task.blocks());
  });
}

template <class Space, class Problem>
void reduce_in_teams(Call<Space>& call, const Problem& problem, tuning::Reduce tuning) {
  const Index length = problem.run.extent;
  const Index row_outputs = problem.kept.dimensions[0].extent;
  const bool is_across = problem.is_across();
  const bool has_tiles = problem.run_count == 1 && length > 0 &&
                         (problem.kept.rank <= 1 || row_outputs >= tuning.team_size / 8);
  const bool is_large = problem.outputs * length >= 8 * tuning.busy_threads;

  // Padding can make a tile too large, and then threads take less.
  for (; has_tiles; tuning.thread_bytes = tuning.thread_bytes * 3 / 4) {
    const Index per_thread = items_per_thread(problem, tuning);
    const bool is_plentiful = !is_across && problem.outputs >= tuning.busy_threads;
    if (length <= (is_plentiful ? std::min(per_thread * tuning.short_run_percent / 100,
                                           tuning::longest_short_run)
                                : per_thread)) {
      if (reduce_short_runs(call, problem, tuning)) return;
    } else if constexpr (suits_long_tiles<Problem>) {
      if (!is_large || (is_across && row_outputs > tuning.team_size / 4)) break;
      if (reduce_long_runs(call, problem, tuning)) return;
    } else {
      break;
    }
  }
  reduce_directly(call, problem, tuning);
}

/// The problem has at least one output.
template <class Space, class Problem>
void run_reduction_with(Call<Space>& call, const Problem& problem, const tuning::Reduce& tuning) {
  if constexpr (is_host_space<Space>) {
    reduce_on_host(call, problem, tuning);
  } else {
    reduce_in_teams(call, problem, tuning);
  }
}

template <class Space, class Problem>
void run_reduction(Call<Space>& call, const Problem& problem) {
  run_reduction_with(call, problem, tuning::reduce_on<Space>);
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
