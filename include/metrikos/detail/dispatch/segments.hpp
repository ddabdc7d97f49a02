// How to share out ragged runs, knowing only their average length.
#pragma once

#include <algorithm>

#include <metrikos/core/call.hpp>
#include <metrikos/detail/dispatch/reduce.hpp>
#include <metrikos/detail/primitives/zero.hpp>
#include <metrikos/detail/reduce/segments.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

template <class Walk, class Space, class Problem>
void reduce_segments(Call<Space>& call, const Problem& problem,
                     const Offsets<Problem::slots>& segment_step, const SegmentTable& segments,
                     const tuning::Reduce& tuning) {
  using Task = SegmentedTask<Walk, Problem>;
  using State = typename Problem::State;
  constexpr bool in_teams = std::is_same_v<Walk, LaneWalk>;
  const Index columns = problem.outputs;
  const int size = in_teams ? team_size_for<State>(tuning) : tuning::host_segment_block;

  // Threads take neighbouring columns where those are close in memory, and lanes take the rows.
  const Index widest = problem.is_across() ? std::max(size / 4, 1) : 1;
  const int across = int(ceil_div(columns, ceil_div(columns, widest)));
  const Crew wide{across, in_teams ? size / across : 1, across == 1};
  const Index piece_length =
      in_teams ? 4 * tuning.least_split_items * wide.lanes : tuning.least_split_items / across;

  const Index average = segments.rows / segments.count;
  const int lanes =
      std::min(power_of_two_within(wide.lanes), power_of_two_within(average / (batch_size / 2)));
  const Crew narrow{int(std::min<Index>(size / lanes, segments.count * columns)), lanes,
                    across == 1};
  const Index longest_uncut = in_teams ? 4 * tuning.least_split_items * lanes : piece_length;

  Task task{problem, segment_step, segments, {}, nullptr, Task::Step::uncut, narrow.outputs};
  PieceList& list = task.list;
  list.longest_uncut = segments.rows <= tuning.longest_uncut_call ? segments.rows : longest_uncut;
  if (segments.rows > list.longest_uncut) {
    list.piece_length = piece_length;
    list.capacity =
        std::min(segments.count, segments.rows / longest_uncut) + segments.rows / piece_length;
    list.pieces = call.template temporary<PieceList::Piece>(list.capacity, "pieces");
    list.claimed = call.template temporary<Index>(1, "pieces");
    list.is_cut = call.template temporary<bool>(segments.count, "pieces");
    task.parts = call.template temporary<State>(list.capacity * columns, "parts");
    set_to_zero(call, Vector<Index>{list.claimed, 1, 1});
    run_range(call.label("cut"), call.space(), segments.count, CutKernel{segments, list});
  }
  // Host threads take turns, which evens out stretches of long and of short segments.
  const Index threads = call.space().concurrency();
  run_task<Walk>(call.label("segments"), call.space(), task, narrow,
                 in_teams ? task.blocks() : threads);
  if (task.parts == nullptr) return;

  task.block_outputs = wide.outputs;
  const Index workers =
      in_teams ? std::min(list.capacity * ceil_div<Index>(columns, across), 2 * tuning.split_blocks)
               : threads;
  task.step = Task::Step::pieces;
  run_task<Walk>(call.label("pieces"), call.space(), task, wide, workers);
  task.step = Task::Step::merge;
  run_task<Walk>(call.label("merge"), call.space(), task, wide, workers);
}

/// There is at least one segment, and one column.
template <class Space, class Problem>
void run_segmented(Call<Space>& call, const Problem& problem,
                   const Offsets<Problem::slots>& segment_step, const SegmentTable& segments) {
  using Walk = std::conditional_t<is_host_space<Space>, VectorWalk, LaneWalk>;
  reduce_segments<Walk>(call, problem, segment_step, segments, tuning::reduce_on<Space>);
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
