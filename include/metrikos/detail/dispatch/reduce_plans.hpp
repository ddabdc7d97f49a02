// How the reduce engine shares out a problem. Only the shape decides, so the bits repeat.
#pragma once

#include <algorithm>
#include <numeric>

#include <metrikos/detail/dispatch/tuning.hpp>
#include <metrikos/detail/reduce/axes.hpp>
#include <metrikos/detail/reduce/stage.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// The largest power of two up to `limit`, and at least 1.
inline int power_of_two_within(Index limit) {
  int power = 1;
  while (power <= limit / 2 && power < (1 << 30)) power *= 2;
  return power;
}

/// Each thread's state must have room in scratch.
template <class State>
int team_size_for(const tuning::Reduce& tuning) {
  return std::min(tuning.team_size,
                  power_of_two_within(tuning.scratch_bytes / Index(sizeof(State))));
}

/// `count` in equal shares of at most `most`.
inline Index even_share(Index count, Index most) { return ceil_div(count, ceil_div(count, most)); }

/// What a thread should take from each tile: less in a small problem, which then has more teams.
template <class Problem>
Index items_per_thread(const Problem& problem, const tuning::Reduce& tuning) {
  const Index most =
      std::max<Index>(tuning.thread_bytes / Index(sizeof(item_t<typename Problem::Source>)), 1);
  return std::min(most,
                  std::max<Index>(problem.outputs * problem.length() / tuning.busy_threads, 8));
}

/// At most `size` threads, for outputs that lie in rows of `row_outputs`.
template <class Problem>
Crew crew_for(const Problem& problem, Index row_outputs, int size, const tuning::Reduce& tuning) {
  const Index length = problem.length();
  const Index per_tile = items_per_thread(problem, tuning);
  // In a large problem a lane takes several tiles, so that merging the lanes costs little.
  const Index per_lane = std::clamp(problem.outputs * length / tuning.busy_threads, per_tile,
                                    tuning.lane_tiles * per_tile);
  const Index wanted = std::clamp<Index>(ceil_div(length, per_lane), 1, size);

  if (problem.is_across()) {
    // A large problem keeps a block's rows long, and a small one keeps its lanes many.
    const Index least_outputs = std::max(per_lane > per_tile ? size / 2 : size / 32, 1);
    const Index outputs = even_share(row_outputs, std::max(size / wanted, least_outputs));
    return {int(outputs), int(std::clamp<Index>(ceil_div(length, per_tile), 1, size / outputs)),
            false};
  }
  constexpr bool is_bytes = sizeof(item_t<typename Problem::Source>) == 1;
  const Index least =
      std::min(std::max<Index>(is_bytes ? byte_lanes : tuning.least_row_lanes, size / row_outputs),
               ceil_div(length, per_tile));
  const int lanes = std::min(size, power_of_two_within(2 * std::max(wanted, least) - 1));
  return {int(std::min<Index>(size / lanes, row_outputs)), lanes, true};
}

/// For the columns of a large matrix: how many rows to read as one, so that every warp is full and
/// starts on a cache line, whatever the width.
template <class Problem>
int phases_for(const Problem& problem, int size, const tuning::Reduce& tuning) {
  const Index threads = tuning.split_blocks * size;
  const bool is_large = problem.outputs * problem.length() >= threads * tuning.least_split_items;
  if (!problem.is_across() || !is_large || problem.outputs <= size / 4) return 1;
  const Index warp = std::max(size / 8, 1);
  const Index aligning = warp / std::gcd(problem.run.strides.of[0], warp);
  const Index filling = power_of_two_within(16 * size / problem.outputs);
  return int(std::min<Index>(std::max(aligning, filling),
                             power_of_two_within(2 * threads / problem.outputs)));
}

/// Into how many parts to split `blocks`: to fill one wave of teams well, or else a few. Wide
/// blocks keep to one wave, since each part stores a state for every output.
inline Index parts_to_fill(Index blocks, bool is_wide, const tuning::Reduce& tuning) {
  const Index parts = tuning.split_blocks / blocks;
  if (is_wide || 5 * parts * blocks >= 4 * tuning.split_blocks) return std::max<Index>(parts, 1);
  return std::max<Index>(4 * tuning.split_blocks / blocks, 1);
}

/// A task without its `parts`. Each piece but the last is a multiple of `round` items.
template <class Walk, class Problem>
AxesTask<Walk, Problem> task_for(const Problem& problem, const Crew& crew, Index row_outputs,
                                 Split split, Index round, const tuning::Reduce& tuning) {
  const Index row_blocks = ceil_div<Index>(row_outputs, crew.outputs);
  const Index blocks = problem.outputs * split.phases / row_outputs * row_blocks;
  const Index sharers = Index{crew.lanes} * split.phases;
  const Index parts = std::clamp<Index>(problem.length() / (sharers * tuning.least_split_items), 1,
                                        parts_to_fill(blocks, problem.is_across(), tuning));
  const Index extent = std::max<Index>(problem.run.extent, 1);
  const bool keeps_runs_together = split.run_lanes < crew.lanes && extent > problem.run_count;

  split.bundle_size = ceil_div(problem.run_count, keeps_runs_together ? 1 : parts);
  split.bundles = ceil_div(problem.run_count, split.bundle_size);
  split.piece_length = ceil_div(ceil_div(extent, parts / split.bundles), round) * round;
  split.pieces = ceil_div(extent, split.piece_length);
  return {problem, split, crew.outputs, row_outputs, row_blocks, blocks, nullptr};
}

/// For tiles of up to `outputs` by `length` items, along the fastest kept dimension.
template <class Problem>
Stage<typename Problem::Source> stage_for(const Problem& problem, Index outputs, Index length,
                                          int threads) {
  using Source = typename Problem::Source;
  constexpr Index item_bytes = sizeof(item_t<Source>);
  constexpr Index per_packet = std::max<Index>(Index(sizeof(ScratchPacket)) / item_bytes, 1);
  const auto& output_step = problem.kept.dimensions[0].strides;
  const bool is_across = problem.is_across();
  const Index rows = is_across ? length : outputs;
  const Index row_length = is_across ? outputs : length;
  const Index row_step = (is_across ? problem.run.strides : output_step).of[0];
  const bool contiguous =
      is_plain<Source> && (is_across ? output_step : problem.run.strides).of[0] == 1;
  const bool in_packets = contiguous && (row_step == row_length || row_length >= 2 * per_packet);

  // A pitch that is odd, in items or in packets, spreads the threads' rows over the banks.
  Index pitch = row_length | 1;
  if (in_packets) {
    pitch = row_length + ((row_step - row_length) % per_packet + per_packet) % per_packet;
    if (!is_across && pitch % (2 * per_packet) == 0) pitch += per_packet;
  }
  const Index packets = rows * pitch * item_bytes / Index(sizeof(ScratchPacket)) + 1 +
                        cache_line_bytes / Index(sizeof(ScratchPacket));
  int lanes_log2 = 0;
  while (2 << lanes_log2 <=
         std::min<Index>({row_length / per_packet, threads, tuning::row_copy_lanes}))
    ++lanes_log2;
  return {output_step, problem.run.strides, int(pitch), int(packets),
          lanes_log2,  is_across,           in_packets};
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
