// The tasks that reduce along axes. When outputs are few, each is split over several blocks, and a
// second task merges the parts.
#pragma once

#include <metrikos/detail/reduce/lanes.hpp>
#include <metrikos/detail/reduce/problem.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// How an output's items are shared out.
struct Split {
  int run_lanes = 1;       // So many lanes share a run; any others take other runs.
  int phases = 1;          // Or so many threads, of any teams, take an output's items in turn.
  Index pieces = 1;        // Of each run...
  Index piece_length = 0;  // ...with this many items.
  Index bundles = 1;       // Of runs...
  Index bundle_size = 0;   // ...with this many runs.

  METRIKOS_INLINE Index parts() const { return pieces * bundles * phases; }
};

template <class Walk, class Problem>
struct AxesTask {
  using State = typename Problem::State;
  static constexpr bool is_staged = false;

  Problem problem;
  Split split;
  int block_outputs;
  Index row_outputs;  // No block crosses a multiple of this.
  Index row_blocks;
  Index output_blocks;
  State* parts;  // If there are several for each output.

  /// The outputs and items of one block.
  struct Share {
    Index first_output;
    int outputs;
    Index part;
    Index first_item;
    Index items;
    Index first_run;
    Index last_run;
  };

  METRIKOS_INLINE Index blocks() const { return output_blocks * split.pieces * split.bundles; }

  METRIKOS_INLINE Share share_of(Index block) const {
    const Index part = parts == nullptr ? 0 : block / output_blocks;
    block -= part * output_blocks;
    const Index row = row_blocks == output_blocks ? 0 : block / row_blocks;
    const Index along = (block - row * row_blocks) * block_outputs;
    const Index bundle = split.bundles == 1 ? 0 : part / split.pieces;
    const Index first_item = (part - bundle * split.pieces) * split.piece_length;
    return {row * row_outputs + along,
            int(Lesser{}(row_outputs - along, Index{block_outputs})),
            part,
            first_item,
            Lesser{}(split.piece_length, problem.run.extent - first_item),
            bundle * split.bundle_size,
            Lesser{}((bundle + 1) * split.bundle_size, problem.run_count)};
  }

  METRIKOS_INLINE State accumulate(Index block, int slot, Lane lane) const {
    Accumulator total(problem.formula);
    const Share share = share_of(block);
    if (slot >= share.outputs) return total.state();

    const auto [output, phase] = place_of(share, slot);
    if (split.phases > 1) lane = {phase, split.phases};
    const auto start = problem.kept.at(output).plus(share.first_item, problem.run.strides);
    int gang = 0;
    int gangs = 1;
    if (split.run_lanes != lane.count) {
      gang = lane.number / split.run_lanes;
      gangs = lane.count / split.run_lanes;
      lane = {lane.number - gang * split.run_lanes, split.run_lanes};
    }
    METRIKOS_DEVICE_UNROLL(1)
    for (Index run = share.first_run + gang; run < share.last_run; run += gangs) {
      Walk::add(total, problem.line(start.plus(1, problem.runs.at(run))), share.items, lane);
    }
    return total.state();
  }

  METRIKOS_INLINE void emit(Index block, int slot, const State& state) const {
    const Share share = share_of(block);
    if (slot >= share.outputs) return;
    const auto [output, phase] = place_of(share, slot);
    if (parts == nullptr) {
      problem.store(problem.kept.at(output), state, double(problem.length()));
    } else {
      parts[output * split.parts() + share.part * split.phases + phase] = state;
    }
  }

 private:
  struct Place {
    Index output;
    int phase;
  };

  /// Blocks count through all the outputs once for each phase.
  METRIKOS_INLINE Place place_of(const Share& share, int slot) const {
    const Index number = share.first_output + slot;
    const int phase = split.phases == 1 ? 0 : int(number / problem.outputs);
    return {number - phase * problem.outputs, phase};
  }
};

template <class Problem>
struct MergeTask {
  using State = typename Problem::State;
  static constexpr bool is_staged = false;

  Problem problem;
  int block_outputs;
  const State* parts;
  Index part_count;

  METRIKOS_INLINE Index blocks() const { return ceil_div<Index>(problem.outputs, block_outputs); }

  METRIKOS_INLINE State accumulate(Index block, int slot, Lane lane) const {
    const Index output = block * block_outputs + slot;
    if (output >= problem.outputs) return problem.formula.identity();
    return merged(problem.formula, parts + output * part_count, part_count, 1, lane);
  }

  METRIKOS_INLINE void emit(Index block, int slot, const State& state) const {
    const Index output = block * block_outputs + slot;
    if (output < problem.outputs)
      problem.store(problem.kept.at(output), state, double(problem.length()));
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
