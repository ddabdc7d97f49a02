// The pairs engine: a sweep fills each thread's states, the formula finishes them, and a consumer
// takes the distances a row at a time.
#pragma once

#include <type_traits>

#include <metrikos/detail/backend/simd.hpp>
#include <metrikos/detail/backend/team.hpp>
#include <metrikos/detail/pairs/cascade.hpp>
#include <metrikos/detail/pairs/lanes.hpp>
#include <metrikos/detail/pairs/tile.hpp>
#include <metrikos/metrics/formula.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

template <class TileType, class Sweep, class Consumer>
struct PairsEngine {
  using Tile = TileType;
  using States = typename Sweep::States;

  /// The states of a whole tile are too large for a host thread's stack.
  struct LoneScratch : Sweep::Scratch {
    alignas(host_line_bytes) States states;
    Cascade<States> cascade;
  };
  using Scratch = std::conditional_t<Tile::team_size == 1, LoneScratch, typename Sweep::Scratch>;

  Sweep sweep;
  Consumer consumer;

  template <class Team>
  METRIKOS_INLINE void run_tile(const Team& team, TileCorner corner, Scratch& scratch) const {
    if (consumer.upper_only && corner.column + Columns::points <= corner.row + 1) return;
    const unsigned rank = team.team_rank();
    const auto [row, column] = Tile::place_of(rank);
    const Patch<Tile> patch{span_of<Rows>(corner.row, sweep.x.rows, row),
                            span_of<Columns>(corner.column, sweep.y.rows, column),
                            int(rank % Tile::team_size)};
    if constexpr (Tile::team_size == 1) {
      sweep.accumulate(team, patch, scratch, scratch.cascade, scratch.states);
      finish(team, patch, scratch.states);
    } else {
      States states;
      {  // A rescue reuses its memory.
        Cascade<States> cascade;
        sweep.accumulate(team, patch, scratch, cascade, states);
      }
      finish(team, patch, states);
    }
  }

 private:
  using Rows = typename Tile::Rows;
  using Columns = typename Tile::Columns;
  using State = typename Sweep::State;
  using Distance = distance_t<decltype(Sweep::formula), State>;

  template <class Team>
  METRIKOS_INLINE void finish(const Team& team, const Patch<Tile>& patch,
                              const States& states) const {
    if constexpr (may_need_rescue<decltype(sweep.formula)>) {
      if (needs_rescue(team, patch, states)) {
        if constexpr (Tile::team_size == 1) {
          return consume_with_rescue(patch, states);
        } else {
          States
              addressable;  // Rolled loops would otherwise take `states` out of a GPU's registers.
          patch.for_each([&](int r, int c) { addressable.at[r][c] = states.at[r][c]; });
          return consume_with_rescue(patch, addressable);
        }
      }
    }
    consume(patch, states);
  }

  METRIKOS_INLINE void consume(const Patch<Tile>& patch, const States& states) const {
    const int row_slots = patch.rows.slots();
    const int column_slots = patch.columns.slots();
    const auto formula = sweep.formula;
    auto writer = consumer.rows(patch.rows.first + patch.rows.thread, Rows::threads,
                                patch.rows.first + Rows::points - 1, patch.columns);
    const Index d = sweep.x.columns;
    METRIKOS_DEVICE_UNROLL()
    for (int r = 0; r < row_slots; ++r) {
      if (patch.rows.offset(r) >= patch.rows.count) break;
      Distance distances[Columns::slots];
      finish_lanes<Columns::block>(formula, states.at[r], column_slots, d, distances);
      writer.put(distances);
    }
  }

  template <class Team>
  METRIKOS_INLINE bool needs_rescue(const Team& team, const Patch<Tile>& patch,
                                    const States& states) const {
    const auto formula = sweep.formula;
    int outside = 0;
    if constexpr (std::is_floating_point_v<State>) {
      if (!team_any<Tile::team_size>(team, !all_in_range(patch, states))) return false;
      // Equal points are common and leave a state of 0, as underflow does. The tile's coordinates
      // can usually rule underflow out, for far less than a rescue of each such pair.
      patch.for_each([&](int r, int c) {
        outside |= !formula.in_range(states.at[r][c]) & (states.at[r][c] != 0);
      });
      return team_any<Tile::team_size>(team, outside != 0 || sweep.gaps_could_vanish(patch));
    } else {
      patch.for_each([&](int r, int c) { outside |= !formula.in_range(states.at[r][c]); });
      return outside != 0;
    }
  }

  /// Quick, and sometimes false when it need not be.
  METRIKOS_INLINE bool all_in_range(const Patch<Tile>& patch, const States& states) const {
    std::uint32_t least = ~0U;
    std::uint32_t greatest = 0;
    patch.for_each([&](int r, int c) {
      const std::uint32_t word = high_word(states.at[r][c]);
      least = word < least ? word : least;
      greatest = word > greatest ? word : greatest;
    });
    return greatest < high_word(Float<State>::max) &&
           sweep.formula.in_range(from_high_word<State>(least)) &&
           sweep.formula.in_range(from_high_word<State>(greatest + 1));
  }

  METRIKOS_INLINE void consume_with_rescue(const Patch<Tile>& patch, const States& states) const {
    METRIKOS_DEVICE_UNROLL(1)
    for (int r = 0; r < patch.rows.live_slots(); ++r) {
      const Index i = patch.rows.first + patch.rows.offset(r);
      METRIKOS_DEVICE_UNROLL(1)
      for (int c = 0; c < patch.columns.live_slots(); ++c) {
        const Index j = patch.columns.first + patch.columns.offset(c);
        const State& state = states.at[r][c];
        consumer.put(i, j,
                     sweep.formula.in_range(state) ? sweep.formula.finish(state, sweep.x.columns)
                                                   : Distance(sweep.rescue(i, j)));
      }
    }
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
