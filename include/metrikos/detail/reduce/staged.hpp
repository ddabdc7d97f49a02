// The GPU's usual ways to reduce one run: from tiles in scratch.
#pragma once

#include <metrikos/detail/reduce/axes.hpp>
#include <metrikos/detail/reduce/stage.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// For short runs: a team loads one tile, and each thread reduces whole outputs.
template <class Problem>
struct ShortRunsKernel {
  Problem problem;  // Without the kept dimension along which tiles lie.
  Stage<typename Problem::Source> stage;
  Index row_outputs;
  int tile_outputs;
  unsigned row_tiles;

  template <class Team>
  METRIKOS_INLINE void operator()(const Team& team) const {
    const unsigned number = team.league_rank();
    const Index first = Index(number % row_tiles) * tile_outputs;
    const auto corner = problem.kept.at(number / row_tiles).plus(first, stage.output_step);
    const int outputs = int(Lesser{}(row_outputs - first, Index{tile_outputs}));
    const int length = int(problem.run.extent);
    const auto* const tile = stage.load(team, problem.source, corner, outputs, length,
                                        team_storage<ScratchPacket>(team, stage.packets));

    using Line = decltype(stage.line(tile, corner, 0));
    const auto for_each_output = [&](const auto& state_of) {
      METRIKOS_DEVICE_UNROLL(1)
      for (int output = team.team_rank(); output < outputs; output += team.team_size()) {
        problem.store(corner.plus(output, stage.output_step),
                      state_of(stage.line(tile, corner, output)), length);
      }
    };
    if (length <= 4) {  // These would feel a loop's overhead.
      for_each_output([&](const Line& line) {
        const auto& formula = problem.formula;
        if (length == 1) return formula.of(Batch<Line, Line, Fold::whole, 1>{line, line});
        if (length == 2) return formula.of(Batch<Line, Line, Fold::whole, 2>{line, line});
        if (length == 3) return formula.of(Batch<Line, Line, Fold::whole, 3>{line, line});
        return formula.of(Batch<Line, Line, Fold::whole, 4>{line, line});
      });
    } else {
      for_each_output([&](const Line& line) {
        Accumulator total(problem.formula);
        add_staged(total, line, length);
        return total.state();
      });
    }
  }
};

/// For longer runs: a team loads its block a chunk at a time, and lanes share each output.
template <class Problem>
struct StagedTask : AxesTask<LaneWalk, Problem> {
  static constexpr bool is_staged = true;
  Stage<typename Problem::Source> stage;
  int chunk;

  int scratch_packets() const { return stage.packets; }

  template <class Team>
  METRIKOS_INLINE auto accumulate(Index block, int slot, Lane lane, const Team& team,
                                  ScratchPacket* scratch) const {
    const Problem& own = this->problem;
    const auto share = this->share_of(block);
    auto corner = own.kept.at(share.first_output).plus(share.first_item, stage.item_step);
    Accumulator total(own.formula);
    METRIKOS_DEVICE_UNROLL(1)
    for (Index ahead = share.items; ahead > 0; ahead -= chunk) {
      const int length = int(Lesser{}(ahead, Index{chunk}));
      auto line = stage.line(stage.load(team, own.source, corner, share.outputs, length, scratch),
                             corner, slot);
      line.advance(lane.number);
      line.take_every(lane.count);
      if (slot < share.outputs)
        add_staged(total, line, int(unsigned(length - lane.number + lane.count - 1) / lane.count));
      team.team_barrier();
      corner = corner.plus(chunk, stage.item_step);
    }
    return total.state();
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
