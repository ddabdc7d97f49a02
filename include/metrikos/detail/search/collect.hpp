// The pairs engine's consumer for searches, and the kernels that feed it.
#pragma once

#include <metrikos/detail/backend/atomics.hpp>
#include <metrikos/detail/backend/rare.hpp>
#include <metrikos/detail/pairs/launch.hpp>
#include <metrikos/detail/search/lists.hpp>
#include <metrikos/detail/search/measurer.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// Which pairs reach the lists.
enum class Keep {
  all,      // Each at its column's place.
  bounded,  // Those before the query's bound.
  best,     // Likewise, but each takes the place of the worst in a full list: on the host.
  nearest   // One, which is kept as the bound itself: see `squeezed`.
};

inline constexpr Index no_self = INT64_MIN / 2;

/// Takes the pairs of some queries and a sample of the points.
struct Collector {
  Lists lists;
  Subset queries;
  Sample points;
  Keep keep;
  Index self = no_self;  // The point that query 0 is, if each query is to leave itself out.

  /// Only for Keep::nearest do other threads change a bound during the kernel.
  template <bool IsNearest>
  METRIKOS_INLINE Candidate bound_of(Index i) const {
    return IsNearest ? unsqueezed(load_relaxed(&lists.bounds[i].key)) : lists.bounds[i];
  }

  template <class Distance>
  METRIKOS_INLINE Distance limit(Index i, Index first) const {
    return limit_at<Distance>(keep == Keep::nearest ? bound_of<true>(i) : bound_of<false>(i),
                              first);
  }

  /// No farther point is wanted, of those from number `first` on.
  template <class Distance>
  METRIKOS_INLINE Distance limit_at(const Candidate& bound, Index first) const {
    const bool is_whole = points.is_whole();
    const bool loses_ties = is_whole & (bound.index <= first) & (bound.key != 0);
    const Key zeros = std::is_floating_point_v<Distance> && bound.key == key_of(Distance()) ? 2 : 1;
    return distance_of<Distance>(bound.key - (loses_ties ? zeros : 0));
  }

  METRIKOS_INLINE void offer(Index i, Index j, Key key) const {
    const Candidate candidate{key, points[j]};
    if (keep == Keep::all) {
      lists[i][j] = candidate;
    } else if (keep == Keep::nearest) {
      if (squeezed(candidate) < load_relaxed(&lists.bounds[i].key))
        Kokkos::atomic_fetch_min(&lists.bounds[i].key, squeezed(candidate));
    } else if (candidate < lists.bounds[i] && candidate.index != self + queries[i]) {
      if (!in_gpu_code && keep == Keep::best) return lists.keep_best(i, candidate);
      lists.append(i, candidate);
    }
  }
};

template <class Tile, class Distance>
struct Collect {
  using Rows = typename Tile::Rows;
  using Columns = typename Tile::Columns;
  static constexpr bool upper_only = false;

  Collector collector;
  Index queries;

  /// One thread's share of a tile.
  class Writer {
   public:
    METRIKOS_INLINE Writer(const Collect& collect, Index first, const Span<Columns>& columns)
        : collector_(collect.collector), first_(first), columns_(columns) {
      if (collector_.keep == Keep::nearest) {
        read_limits<true>(collect.queries);
      } else {
        read_limits<false>(collect.queries);
      }
    }

    template <class Finished>
    METRIKOS_INLINE void put(const Finished* finished) {
      const int count = columns_.live_slots();
      const int slots = columns_.slots();
      const Index i = first_ + row_ * Rows::threads;
      Distance limit = limits_[row_++];
      Distance distances[Columns::slots];
      int any = 0;
      METRIKOS_VECTORIZE
      for (int slot = 0; slot < slots; ++slot) {
        distances[slot] = Distance(finished[slot]);
        any |= distances[slot] > limit ? 0 : 1;
      }
      if (any == 0) return;

      if (collector_.keep == Keep::nearest) {
        for (int slot = 0; slot < slots; ++slot)
          limit = distances[slot] < limit || (is_nan(limit) && slot == 0) ? distances[slot] : limit;
      }
      for_each_not_above<Columns::slots>(distances, count, limit, [&](int slot, Distance distance) {
        collector_.offer(i, columns_.first + columns_.offset(slot), key_of(distance));
        if (!in_gpu_code && collector_.keep == Keep::best)
          limit = collector_.limit<Distance>(i, columns_.first);
      });
    }

   private:
    /// A GPU reads them without a branch, so that the loads overlap. Rows past the end are never
    /// put.
    template <bool IsNearest>
    METRIKOS_INLINE void read_limits(Index queries) {
      METRIKOS_DEVICE_UNROLL()
      for (int row = 0; row < Rows::slots; ++row) {
        const Index i = first_ + row * Rows::threads;
        if (!in_gpu_code && i >= queries) break;
        limits_[row] = collector_.limit_at<Distance>(
            collector_.bound_of<IsNearest>(Lesser{}(i, queries - 1)), columns_.first);
      }
    }

    const Collector& collector_;
    Index first_;
    Span<Columns> columns_;
    Distance limits_[Rows::slots];
    int row_ = 0;
  };

  METRIKOS_INLINE Writer rows(Index first, int /*apart*/, Index /*last*/,
                              const Span<Columns>& columns) const {
    return Writer(*this, first, columns);
  }

  template <class Finished>
  METRIKOS_INLINE void put(Index i, Index j, Finished distance) const {
    collector.offer(i, j, key_of(Distance(distance)));
  }
};

/// Calls `visit(row, column)` for cells `first`, `first + apart` and so on of a grid. They count
/// along its shorter side first, so that the longer side's points are read from memory once.
template <class Visit>
METRIKOS_INLINE void for_cells(Index down, Index across, Index first, Index apart,
                               const Visit& visit) {
  const Index shorter = down < across ? down : across;
  METRIKOS_DEVICE_UNROLL(1)
  for (Index cell = first; cell < down * across; cell += apart) {
    const Index slow =
        cell >> 32 == 0 ? std::uint32_t(cell) / std::uint32_t(shorter) : cell / shorter;
    const Index fast = cell - slow * shorter;
    visit(down < across ? fast : slow, down < across ? slow : fast);
  }
}

/// Only the device may know how many queries there are, so a fixed number of teams share the tiles.
/// On a GPU, Keep::nearest has a kernel of its own, since nvcc takes a loop with an atomic load for
/// one that waits, and makes the whole kernel 6% slower.
template <class Engine, bool IsNearestOnGpu>
struct CollectKernel {
  Engine engine;
  int height;  // If this is not 0, a lone thread takes so many queries, with all the points.

  template <class Team>
  METRIKOS_INLINE void operator()(const Team& team) const {
    if constexpr (in_gpu_code || is_symmetric<decltype(engine.sweep.formula)>) {
      run(team);
    } else {
      unfused([&]() METRIKOS_INLINE_LAMBDA { run(team); });
    }
  }

  template <class Team>
  METRIKOS_INLINE void run(const Team& team) const {
    constexpr Index rows = Engine::Tile::Rows::points;
    constexpr Index columns = Engine::Tile::Columns::points;
    Engine own = engine;
    if constexpr (in_gpu_code) {  // This lets the compiler drop the other kernel's code.
      Keep& keep = own.consumer.collector.keep;
      keep = IsNearestOnGpu ? Keep::nearest : keep == Keep::all ? Keep::all : Keep::bounded;
    }
    own.sweep.x.rows = own.consumer.queries = engine.consumer.collector.queries.count.get();
    auto& scratch = scratch_of<Engine>(team);
    const Index across = ceil_div(own.sweep.y.rows, columns);
    const bool owns_queries = Engine::Tile::team_size == 1 && height > 0;
    const Index top = owns_queries ? Index{team.league_rank()} * height : 0;
    if (owns_queries)
      own.sweep.x.rows = own.consumer.queries = Lesser{}(own.sweep.x.rows, top + height);
    bool is_first = true;
    for_cells(owns_queries ? 1 : ceil_div(own.sweep.x.rows, rows), across,
              owns_queries ? 0 : team.league_rank(), owns_queries ? 1 : team.league_size(),
              [&](Index row, Index column) METRIKOS_INLINE_LAMBDA {
                if (!is_first) team.team_barrier();
                is_first = false;
                if (owns_queries) column = scattered(column, across);
                own.run_tile(team, {top + row * rows, column * columns}, scratch);
              });
  }

 private:
  /// A permutation, so that points that come farthest first do not each enter a list.
  static METRIKOS_INLINE Index scattered(Index number, Index count) {
    constexpr Index prime = 2654435761;  // Above any count.
    return (number + 1) * prime % count;
  }
};

template <class Tile, class Space, class T, class Formula>
void collect_by_tiles(const std::string& label, const Space& space, const Matrix<const T>& x,
                      const Matrix<const T>& y, const Formula& formula, const Collector& collector,
                      Index most_teams, int height) {
  const auto engine = engine_of<Tile>(sweep_of<Tile>(x, y, formula),
                                      Collect<Tile, searched_t<T, Formula>>{collector, x.rows});
  using Engine = std::decay_t<decltype(engine)>;
  const Index tiles = height > 0 ? ceil_div<Index>(x.rows, height)
                                 : ceil_div<Index>(x.rows, Tile::Rows::points) *
                                       ceil_div<Index>(y.rows, Tile::Columns::points);
  const auto launch = [&](const auto& kernel) {
    run_teams<Tile::team_size, Tile::resident, typename Engine::Scratch>(
        label, space, std::min(tiles, most_teams), kernel);
  };
  if constexpr (!is_host_space<Space> && sizeof(searched_t<T, Formula>) <= 4) {
    if (collector.keep == Keep::nearest) return launch(CollectKernel<Engine, true>{engine, height});
  }
  launch(CollectKernel<Engine, false>{engine, height});
}

/// For so few queries or points that a tile would have little to share.
template <class T, class Formula>
struct CollectUntiledKernel {
  Measurer<T, Formula> measured;
  Collector collector;
  Index iterations;

  KOKKOS_FUNCTION void operator()(Index first) const {
    for_cells(collector.queries.count.get(), measured.y.rows, first, iterations,
              [&](Index i, Index j) {
                const auto limit = collector.limit<searched_t<T, Formula>>(i, j);
                const auto distance = measured(i, j);
                if (!(distance > limit)) collector.offer(i, j, key_of(distance));
              });
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
