// The pairs engine: a sweep fills each thread's states, the formula finishes them, and a consumer
// takes the distances a row at a time.
#pragma once

#include <algorithm>
#include <limits>
#include <string>

#include <metrikos/detail/backend/team.hpp>
#include <metrikos/detail/pairs/coordinate_sweep.hpp>
#include <metrikos/detail/pairs/periodic_sweep.hpp>
#include <metrikos/detail/pairs/tile.hpp>

namespace metrikos::detail {

template <class Tile, class T, class Sweep, class Consumer>
struct PairsKernel {
  Sweep sweep;
  Consumer consumer;
  Index first_tile_row;
  unsigned tiles_across;

  template <class Team>
  METRIKOS_INLINE void operator()(const Team& team) const {
    run_tile(team, team.league_rank());
  }

  template <class Team>
  METRIKOS_INLINE void run_tile(const Team& team, unsigned tile) const {
    const Patch<Tile> patch = patch_of(tile, team.team_rank());
    States states;
    sweep.accumulate(team, patch, *team_storage<typename Sweep::Scratch, Tile::scratch_level>(team),
                     states);

    if constexpr (may_need_rescue<decltype(sweep.formula)>) {
      if (needs_rescue(team, patch, states)) {
        consume_with_rescue(patch, states);
        return;
      }
    }
    consume(patch, states);
  }

 private:
  using Rows = typename Tile::Rows;
  using Columns = typename Tile::Columns;
  using States = typename Sweep::States;

  template <class Side>
  static METRIKOS_INLINE Span<Side> span_of(Index tile, Index points, unsigned thread) {
    const Index first = tile * Side::points;
    const int count = points - first < Side::points ? int(points - first) : Side::points;
    return {first, count, int(thread % Side::threads)};
  }

  METRIKOS_INLINE Patch<Tile> patch_of(unsigned tile, unsigned rank) const {
    const auto [row, column] = Tile::place_of(rank);
    return {span_of<Rows>(first_tile_row + tile / tiles_across, sweep.x.rows, row),
            span_of<Columns>(tile % tiles_across, sweep.y.rows, column),
            int(rank % Tile::team_size)};
  }

  METRIKOS_INLINE void consume(const Patch<Tile>& patch, const States& states) const {
    const int row_slots = patch.rows.slots();
    const int column_slots = patch.columns.slots();
    const auto formula = sweep.formula;
    const Index d = sweep.x.columns;
    METRIKOS_DEVICE_UNROLL()
    for (int r = 0; r < row_slots; ++r) {
      if (patch.rows.offset(r) >= patch.rows.count) break;
      T distances[Columns::slots];
      METRIKOS_VECTORIZE
      for (int c = 0; c < column_slots; ++c) distances[c] = T(formula.finish(states.at[r][c], d));
      consumer(patch.rows.first + patch.rows.offset(r), patch.columns, distances);
    }
  }

  /// Equal points are common and leave a state of 0, as underflow does. The tile's coordinates
  /// can usually rule underflow out, for far less than a rescue of each such pair.
  template <class Team>
  METRIKOS_INLINE bool needs_rescue(const Team& team, const Patch<Tile>& patch,
                                    const States& states) const {
    const auto formula = sweep.formula;
    std::uint32_t least = ~0U;
    std::uint32_t greatest = 0;
    patch.for_each([&](int r, int c) {
      const std::uint32_t word = high_word(states.at[r][c]);
      least = word < least ? word : least;
      greatest = word > greatest ? word : greatest;
    });
    const bool all_inside = greatest < high_word(Float<T>::max) &&
                            formula.in_range(from_high_word<T>(least)) &&
                            formula.in_range(from_high_word<T>(greatest + 1));
    if (!team_any<Tile::team_size>(team, !all_inside)) return false;

    int outside = 0;
    patch.for_each([&](int r, int c) {
      outside |= !formula.in_range(states.at[r][c]) & (states.at[r][c] != 0);
    });
    return team_any<Tile::team_size>(team, outside != 0 || sweep.gaps_could_vanish(patch));
  }

  METRIKOS_INLINE void consume_with_rescue(const Patch<Tile>& patch, const States& states) const {
    States addressable;  // Rolled loops would otherwise take `states` out of a GPU's registers.
    patch.for_each([&](int r, int c) { addressable.at[r][c] = states.at[r][c]; });

    METRIKOS_DEVICE_UNROLL(1)
    for (int r = 0; r < patch.rows.live_slots(); ++r) {
      const Index i = patch.rows.first + patch.rows.offset(r);
      T* const distances = addressable.at[r];
      METRIKOS_DEVICE_UNROLL(1)
      for (int c = 0; c < patch.columns.live_slots(); ++c) {
        distances[c] = sweep.formula.in_range(distances[c])
                           ? sweep.formula.finish(distances[c], sweep.x.columns)
                           : sweep.rescue(i, patch.columns.first + patch.columns.offset(c));
      }
      consumer(i, patch.columns, distances);
    }
  }
};

struct OneBatch {
  static constexpr Index count = 1;
};

/// Several problems of one shape, with these strides between their x, their y and their outputs.
struct Batches {
  Index count;
  Index x_stride;
  Index y_stride;
  Index output_stride;
};

template <class Kernel>
struct BatchedKernel {
  Kernel first;
  Batches batches;

  template <class Team>
  METRIKOS_INLINE void operator()(const Team& team) const {
    const unsigned tiles = unsigned(team.league_size()) / unsigned(batches.count);
    const unsigned batch = unsigned(team.league_rank()) / tiles;
    Kernel own = first;
    own.sweep.x.data += batch * batches.x_stride;
    own.sweep.y.data += batch * batches.y_stride;
    own.consumer.advance(batch * batches.output_stride);
    own.run_tile(team, unsigned(team.league_rank()) - batch * tiles);
  }
};

template <class Kernel>
Kernel batched(const Kernel& kernel, OneBatch /*batches*/) {
  return kernel;
}

template <class Kernel>
BatchedKernel<Kernel> batched(const Kernel& kernel, const Batches& batches) {
  return {kernel, batches};
}

template <class Tile, class T, class Formula>
auto sweep_of(const Matrix<const T>& x, const Matrix<const T>& y, const Formula& formula) {
  if constexpr (is_periodic<Formula>) {
    return PeriodicSweep<Tile, T, Formula>{x, y, formula.formula, formula.lattice,
                                           formula.exchanged};
  } else {
    return CoordinateSweep<Tile, T, Formula>{x, y, formula};
  }
}

/// Hands `consumer` the distance between each row of x and each row of y. Neither is empty.
template <class Tile, class Space, class T, class Formula, class Consumer,
          class Batching = OneBatch>
void for_all_pairs(const std::string& label, const Space& space, const Matrix<const T>& x,
                   const Matrix<const T>& y, const Formula& formula, const Consumer& consumer,
                   const Batching& batches = {}) {
  using Policy = Kokkos::TeamPolicy<Space, Kokkos::LaunchBounds<Tile::team_size, Tile::resident>>;
  using Sweep = decltype(sweep_of<Tile>(x, y, formula));
  const auto scratch = Kokkos::PerTeam(scratch_bytes<typename Sweep::Scratch>());

  // A league's size is an int, so very many tiles go in bands.
  const Index tiles_down = ceil_div<Index>(x.rows, Tile::Rows::points);
  const Index tiles_across = ceil_div<Index>(y.rows, Tile::Columns::points);
  const Index band =
      std::max<Index>(std::numeric_limits<int>::max() / tiles_across / batches.count, 1);
  for (Index first = 0; first < tiles_down; first += band) {
    Policy policy(space, int(std::min(band, tiles_down - first) * tiles_across * batches.count),
                  Tile::team_size);
    Kokkos::parallel_for(
        label, light_weight(policy.set_scratch_size(Tile::scratch_level, scratch)),
        batched(PairsKernel<Tile, T, Sweep, Consumer>{sweep_of<Tile>(x, y, formula), consumer,
                                                      first, unsigned(tiles_across)},
                batches));
  }
}

}  // namespace metrikos::detail
