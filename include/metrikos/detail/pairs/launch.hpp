// The kernels that run the pairs engine: on every tile, on those of a batch, or on a list of them.
#pragma once

#include <algorithm>
#include <limits>
#include <string>

#include <metrikos/detail/backend/launch.hpp>
#include <metrikos/detail/pairs/coordinate_sweep.hpp>
#include <metrikos/detail/pairs/engine.hpp>
#include <metrikos/detail/pairs/periodic_sweep.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

template <class Engine, class Team>
METRIKOS_INLINE auto& scratch_of(const Team& team) {
  return *team_storage<typename Engine::Scratch>(team);
}

template <class Engine>
struct PairsKernel {
  Engine engine;
  Index first_tile_row;
  unsigned tiles_across;
  int height;  // The rows of a tile that are used: on the host, fewer if threads would idle.

  template <class Team>
  METRIKOS_INLINE void operator()(const Team& team) const {
    run_tile(team, team.league_rank());
  }

  template <class Team>
  METRIKOS_INLINE void run_tile(const Team& team, unsigned tile) const {
    using Tile = typename Engine::Tile;
    const Index row = first_tile_row + tile / tiles_across;
    const Index column = Index(tile % tiles_across) * Tile::Columns::points;
    if constexpr (Tile::team_size == 1) {
      Engine own = engine;
      own.sweep.x.rows = Lesser{}(own.sweep.x.rows, (row + 1) * height);
      own.run_tile(team, {row * height, column}, scratch_of<Engine>(team));
    } else {
      engine.run_tile(team, {row * Tile::Rows::points, column}, scratch_of<Engine>(team));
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

/// Calls `visit(x, y, consumer)` for each problem, given those of the first.
template <class Batching, class T, class Consumer, class Visit>
void for_each_batch([[maybe_unused]] const Batching& batches, Matrix<const T> x, Matrix<const T> y,
                    Consumer consumer, const Visit& visit) {
  visit(x, y, consumer);
  if constexpr (std::is_same_v<Batching, Batches>) {
    for (Index batch = 1; batch < batches.count; ++batch) {
      x.data += batches.x_stride;
      y.data += batches.y_stride;
      consumer.advance(batches.output_stride);
      visit(x, y, consumer);
    }
  }
}

template <class Kernel>
struct BatchedKernel {
  Kernel first;
  Batches batches;
  Index first_batch;
  unsigned tiles;  // In each batch.

  template <class Team>
  METRIKOS_INLINE void operator()(const Team& team) const {
    const Index batch = first_batch + unsigned(team.league_rank()) / tiles;
    Kernel own = first;
    own.engine.sweep.x.data += batch * batches.x_stride;
    own.engine.sweep.y.data += batch * batches.y_stride;
    own.engine.consumer.advance(batch * batches.output_stride);
    own.run_tile(team, unsigned(team.league_rank()) % tiles);
  }
};

/// The listed squares have sides of `Points`, and each is a few of the engine's tiles.
template <class Engine, int Points>
struct ListedKernel {
  using Tile = typename Engine::Tile;
  static_assert(Points % Tile::Rows::points == 0 && Points % Tile::Columns::points == 0);
  static constexpr int across = Points / Tile::Columns::points;
  static constexpr int parts = Points / Tile::Rows::points * across;

  Engine engine;
  TileList list;

  template <class Team>
  METRIKOS_INLINE void operator()(const Team& team) const {
    auto& scratch = scratch_of<Engine>(team);
    const bool is_everything = list.is_everything();
    const auto down = unsigned(ceil_div<Index>(engine.sweep.x.rows, Points));
    const auto width = unsigned(ceil_div<Index>(engine.sweep.y.rows, Points));
    const unsigned tasks = (is_everything ? down * width : unsigned(*list.count)) * parts;
    METRIKOS_DEVICE_UNROLL(1)
    for (unsigned task = team.league_rank(); task < tasks; task += team.league_size()) {
      const unsigned square = task / parts;
      TileCorner corner{Index(square / width) * Points, Index(square % width) * Points};
      if (!is_everything) corner = list.corners[square];
      corner.row += task % parts / across * Tile::Rows::points;
      corner.column += task % across * Tile::Columns::points;
      if (corner.row < engine.sweep.x.rows && corner.column < engine.sweep.y.rows)
        engine.run_tile(team, corner, scratch);
      team.team_barrier();
    }
  }
};

template <class Tile, class T, class Formula>
auto sweep_of(const Matrix<const T>& x, const Matrix<const T>& y, const Formula& formula) {
  if constexpr (is_periodic<Formula>) {
    return PeriodicSweep<Tile, T, Formula>{x, y, formula.formula, formula};
  } else {
    return CoordinateSweep<Tile, T, Formula>{x, y, formula};
  }
}

template <class Tile, class Sweep, class Consumer>
PairsEngine<Tile, Sweep, Consumer> engine_of(const Sweep& sweep, const Consumer& consumer) {
  return {sweep, consumer};
}

/// Hands `consumer` the distance between each row of the sweep's x and each row of its y. Neither
/// is empty. A lone thread's tile takes `height` rows.
template <class Tile, class Space, class Sweep, class Consumer, class Batching>
void sweep_all_pairs(const std::string& label, const Space& space, const Sweep& sweep,
                     const Consumer& consumer, const Batching& batches,
                     int height = Tile::Rows::points) {
  auto engine = engine_of<Tile>(sweep, consumer);
  using Engine = decltype(engine);
  const auto launch = [&](Index teams, const auto& kernel) {
    run_teams<Tile::team_size, Tile::resident, typename Engine::Scratch>(label, space, teams,
                                                                         kernel);
  };

  // A league's size is an int, so very many tiles go in bands.
  constexpr Index most_teams = std::numeric_limits<int>::max();
  const Index tiles_down = ceil_div<Index>(sweep.x.rows, height);
  const Index tiles_across = ceil_div<Index>(sweep.y.rows, Tile::Columns::points);
  const Index band = std::max<Index>(most_teams / tiles_across, 1);
  for (Index first = 0; first < tiles_down; first += band) {
    const Index tiles = std::min(band, tiles_down - first) * tiles_across;
    const PairsKernel<Engine> kernel{engine, first, unsigned(tiles_across), height};
    if constexpr (std::is_same_v<Batching, OneBatch>) {
      launch(tiles, kernel);
    } else {
      for (Index batch = 0; batch < batches.count; batch += most_teams / tiles) {
        launch(tiles * std::min(most_teams / tiles, batches.count - batch),
               BatchedKernel<PairsKernel<Engine>>{kernel, batches, batch, unsigned(tiles)});
      }
    }
  }
}

template <class Tile, class Space, class T, class Formula, class Consumer,
          class Batching = OneBatch>
void for_all_pairs(const std::string& label, const Space& space, const Matrix<const T>& x,
                   const Matrix<const T>& y, const Formula& formula, const Consumer& consumer,
                   const Batching& batches = {}) {
  sweep_all_pairs<Tile>(label, space, sweep_of<Tile>(x, y, formula), consumer, batches);
}

/// The same for the pairs in a list of squares, which `teams` share.
template <class Tile, int Points, class Space, class T, class Formula, class Consumer>
void for_listed_pairs(const std::string& label, const Space& space, const Matrix<const T>& x,
                      const Matrix<const T>& y, const Formula& formula, const Consumer& consumer,
                      const TileList& list, Index teams) {
  auto engine = engine_of<Tile>(sweep_of<Tile>(x, y, formula), consumer);
  using Engine = decltype(engine);
  run_teams<Tile::team_size, Tile::resident, typename Engine::Scratch>(
      label, space, teams, ListedKernel<Engine, Points>{engine, list});
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
