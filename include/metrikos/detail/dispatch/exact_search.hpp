// Searches that measure every pair.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <metrikos/detail/dispatch/host_pairs.hpp>
#include <metrikos/detail/search/choose.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// Runs `collector` on the pairs of x and y. The kernel depends on the shape of the whole search,
/// n by m, so that each of its passes rounds a user's metric alike.
template <class Space, class T, class Formula>
void collect(const Call<Space>& call, const tuning::Search& tuning, [[maybe_unused]] Index n,
             [[maybe_unused]] Index m, Measurer<T, Formula> pairs, const Collector& collector) {
  const auto by_tiles = [&](auto tile, const char* step, Index teams, int height = 0) {
    const auto run = [&](const auto& formula) {
      collect_by_tiles<decltype(tile)>(call.label(step), call.space(), pairs.x, pairs.y, formula,
                                       collector, teams, height);
    };
#ifdef METRIKOS_MAY_HAVE_LOOSE_MATH
    if constexpr (is_host_space<Space> && !is_symmetric<Formula>) {
      if (caller_has_loose_math()) return run(in_one_copy(pairs.formula));
    }
#endif
    run(pairs.formula);
  };
  constexpr std::size_t state_bytes = sizeof(
      typename decltype(sweep_of<tuning::SmallHostTile>(pairs.x, pairs.y, pairs.formula))::State);
  if constexpr (is_host_space<Space>) {
    using Tile = tuning::HostTileFor<T, state_bytes>;
    pairs.x.rows = collector.queries.count.get();
    if (pairs.x.rows == 0) return;
    const int height =
        host_tile_height<Tile>(call.space(), pairs.x.rows, pairs.y.rows, pairs.y.columns, 1, 1);
    by_tiles(Tile{}, "host_tiles", INT32_MAX, collector.keep == Keep::best ? height : 0);
  } else {
    // Teams that find no leftovers should cost little.
    const Index teams =
        collector.queries.count.actual == nullptr ? tuning.most_teams : tuning.idle_teams;
    const bool is_small =
        double(n) * double(m) * double(pairs.y.columns + 16) <= tuning.most_untiled_work;
    constexpr bool is_light = state_bytes <= 8 && !has_long_step<Formula>;
    if constexpr (!is_periodic<Formula>) {
      if (!is_small && n <= tuning.most_thin_queries && pairs.y.is_row_major() &&
          pairs.y.columns >= tuning::least_thin_depth)
        return by_tiles(tuning::ThinGpuTile<T>{}, "thin_tiles", teams);
    }
    if (std::min(n, m) <= tuning.most_untiled_points || is_small) {
      const Index threads = std::min(pairs.x.rows * pairs.y.rows, 128 * teams);
      run_range(call.label("untiled"), call.space(), threads,
                CollectUntiledKernel<T, Formula>{pairs, collector, threads});
    } else if constexpr (is_periodic<Formula>) {
      by_tiles(tuning::SmallPeriodicGpuTile{}, "periodic_tiles", teams);
    } else if constexpr (is_light) {
      constexpr int columns = tuning::tile_columns<T, state_bytes>;
      by_tiles(tuning::DeepGpuTile<T, columns>{}, "deep_tiles", teams);
    } else {
      by_tiles(tuning::SmallGpuTile<T>{}, "small_tiles", teams);
    }
  }
}

/// If a sample has one point in `ratio`, about k times as many beat its k-th best. The chance of
/// more than this many is under 1e-9.
inline Index room_for(Index k, double ratio) {
  return Index(ratio * (double(k) + 6 * std::sqrt(double(k)) + 16));
}

/// Ever larger samples of the points, each of which bounds what is kept of the next.
struct SamplePlan {
  enum class Way { scan, fused, samples, sort };

  Way way;
  std::vector<Index> sizes;  // The last is all the points.
  Index capacity = 0;
  Index squad = 1;
  Index kept;  // For each query: k, or all the points.

  SamplePlan(const tuning::Search& tuning, Index n, Index m, Index d, Index k, bool can_fuse,
             bool can_sort)
      : kept(k) {
    const auto work = [&](Index points) { return double(points) * double(d + 4); };
    if (m <= tuning.most_scanned_points || work(m) <= tuning.most_scanned_work * double(n < 4096)) {
      way = Way::scan;
      capacity = k == 1 ? 0 : m;
      squad = k == 1 && n >= tuning.busy_threads ? 1 : m;
    } else if (k == 1 && can_fuse) {
      way = Way::fused;
    } else if (can_sort && (2 * k > m || k > 1 << 24 ||
                            double(n) * double(m) < tuning.sorted_per_selected * double(k))) {
      way = Way::sort;
      sizes = {m};
      capacity = kept = m;
    } else {
      way = Way::samples;
      const Index least =
          std::clamp(tuning.unsampled_pairs / n, tuning.least_sample, 8 * tuning.least_sample);
      for (Index size = m;;) {
        sizes.insert(sizes.begin(), size);
        const double ratio = std::clamp(std::sqrt(work(size) / double(k) / tuning.candidate_cost),
                                        4.0, tuning.largest_ratio);
        if (double(size) <= std::max(2 * ratio * double(k), double(least))) break;
        const Index smaller = Index(double(size) / ratio);
        capacity = std::max(capacity, Index(tuning.room * double(room_for(k, ratio + 1))));
        size = smaller;
      }
      capacity = std::min(std::max({capacity, sizes[0], k + 32}), m);
      squad = n >= tuning.busy_threads ? capacity / 32 : capacity;
    }
  }
};

/// Finds the k nearest points to blocks of queries.
template <class Space, class T, class Formula>
class ExactNearest {
 public:
  ExactNearest(Call<Space>& call, const tuning::Search& tuning, Index n, const Matrix<const T>& y,
               const Formula& formula, Index k, bool takes_leftovers)
      : call_(call),
        tuning_(tuning),
        n_(n),
        y_(y),
        formula_(formula),
        k_(k),
        plan_(tuning, n, y.rows, y.columns, k,
              sizeof(searched_t<T, Formula>) == 4 && y.rows < Index{1} << 32, !takes_leftovers) {
    const Index largest_sample = plan_.sizes.size() > 1 ? plan_.sizes.end()[-2] : 0;
    sample_ = call.template temporary<T>(largest_sample * y.columns, "sample");
  }

  Index capacity() const { return plan_.capacity; }
  Index kept() const { return plan_.kept; }

  /// Row i of x is query `queries[i]`, whose kept candidates in `best` are left in no order.
  void run(const Matrix<const T>& x, const Subset& queries, Lists lists, Candidate* best) const {
    using Way = SamplePlan::Way;
    using From = typename Choose<T, Formula>::From;
    const auto collect_from = [&](Index size, Keep keep) {
      const Sample sample(size, y_.rows);
      const Matrix<const T> points =
          sample.is_whole() ? y_ : gathered(call_, y_, sample, {size}, queries.count, sample_);
      collect(call_, tuning_, n_, y_.rows, Measurer<T, Formula>{x, points, formula_},
              Collector{lists, queries, sample, keep});
    };
    const auto by_squads = [&](const char* step, const auto& work) {
      for_each_by_squad(call_.label(step), call_.space(), queries.count, plan_.squad, work);
    };

    const auto open = [&](Index count) {
      for_each_by_squad(call_.label("open"), call_.space(), queries.count, 1,
                        OpenLists{lists, count}, light_grain);
    };

    if (keeps_heaps(queries)) {
      lists = {best, k_, k_, lists.counts, lists.bounds, queries.rows};
      open(0);
      return collect_from(y_.rows, Keep::best);
    }
    if (plan_.way != Way::scan) open(plan_.sizes.empty() ? 0 : plan_.sizes[0]);
    if (plan_.way == Way::sort) {
      lists.entries = best;
      return collect_from(y_.rows, Keep::all);
    }
    if (plan_.way == Way::fused) collect_from(y_.rows, Keep::nearest);
    for (const Index size : plan_.sizes) {
      collect_from(size, size == plan_.sizes[0] ? Keep::all : Keep::bounded);
      if (size < y_.rows) by_squads("tighten", Tighten{lists, k_});
    }
    const From from = plan_.way == Way::scan    ? From::points
                      : plan_.way == Way::fused ? From::bounds
                                                : From::lists;
    by_squads("choose", Choose<T, Formula>{{x, y_, formula_}, lists, queries, k_, best, from});
  }

 private:
  /// A host thread needs no samples if it has queries of its own.
  bool keeps_heaps([[maybe_unused]] const Subset& queries) const {
    if constexpr (is_host_space<Space>) {
      const Index n = queries.count.get();
      const bool is_tiny =
          double(n) * double(y_.rows) * double(y_.columns + 8) <= tuning::least_shared_pair_work;
      return k_ <= tuning_.longest_heap && plan_.kept == k_ && plan_.way != SamplePlan::Way::scan &&
             (is_tiny || n >= tuning_.heaps_per_thread * call_.space().concurrency());
    } else {
      return false;
    }
  }

  const Call<Space>& call_;
  tuning::Search tuning_;
  Index n_;
  Matrix<const T> y_;
  Formula formula_;
  Index k_;
  SamplePlan plan_;
  T* sample_;
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
