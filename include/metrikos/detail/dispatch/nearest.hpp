// Picks the strategy of a k-nearest search, and runs it on one block of queries after another.
#pragma once

#include <functional>

#include <metrikos/detail/dispatch/search_points.hpp>
#include <metrikos/detail/primitives/sort_rows.hpp>
#include <metrikos/detail/spatial/nearest.hpp>

namespace metrikos::detail {

/// Queues the work that takes k or more sorted candidates for each query. Row i is for query
/// `first + queries[i]`.
using NearestSink =
    std::function<void(Index first, const Subset& queries, const Matrix<const Candidate>& sorted)>;

/// The memory for blocks of queries, and their last steps.
template <class Space, class T>
class NearestBlocks {
 public:
  NearestBlocks(Call<Space>& call, const tuning::Search& tuning, const Matrix<const T>& x,
                const Matrix<const T>& y, Index k, Index capacity, Index other_bytes)
      : call_(call),
        x_(x),
        k_(k),
        size_(block_of(tuning, x, y, (capacity + k + 2) * Index(sizeof(Candidate)) + other_bytes)),
        lists_(Lists::temporary(call, size_, capacity)),
        best_(call.template budgeted<Candidate>(1, size_ * k, "nearest")) {}

  Index size() const { return size_; }

  /// Calls `find(queries, lists, best)` for each block.
  template <class Find>
  void run(const NearestSink& sink, const Find& find) const {
    for (Index first = 0; first < x_.rows; first += size_) {
      const Index count = std::min(size_, x_.rows - first);
      find(rows_of(x_, first, count), lists_, best_);
      const Candidate* const sorted = sort_rows<ByDistance>(call_, best_, lists_.entries,
                                                            count * k_, EqualRows{Divisor(k_)}, k_);
      sink(first, Subset{{count}}, {sorted, count, k_, k_, 1});
    }
  }

 private:
  const Call<Space>& call_;
  Matrix<const T> x_;
  Index k_;
  Index size_;
  Lists lists_;
  Candidate* best_;
};

template <class Space, class T, class Tile, class Formula>
void find_nearest_by_filter(Call<Space>& call, const tuning::Search& tuning,
                            const Matrix<const T>& x, const SearchPoints<T, Tile>& points,
                            const Formula& formula, Index k, const NearestSink& sink) {
  Matrix<const T> y = points.rows;
  if (!y.is_row_major() && 4 * x.rows * k > y.rows) {  // Many single rows will be read.
    y = gathered(call, y, Subset{{y.rows}}, {y.rows}, {x.rows},
                 call.template temporary<T>(y.rows * y.columns, "points"));
  }
  const auto rounded = rounded_of(call, SearchPoints<T, Tile>{y, points.rounded});
  const ExactNearest<Space, T, Formula> exact(call, tuning, x.rows, y, formula, k, true);

  // The sample needs some minima for each neighbour, or too many of its best would share one.
  const double work = double(y.rows) * double(Decoded<T>(y).columns + 32);
  const double best_ratio = std::sqrt(work / double(k) / tuning.filtered_candidate_cost);
  const Index least_tiles = ceil_div<Index>(3 * k, Tile::threads_per_query);
  const Index tiles = std::clamp(Index(double(y.rows) / best_ratio) / Tile::points + 1, least_tiles,
                                 ceil_div<Index>(y.rows, Tile::points));
  const Index sample_size = std::min(tiles * Tile::points, y.rows);
  const double ratio = 1.25 * double(y.rows) / double(sample_size);
  const auto sample = rounded.room(call, sample_size, Role::farthest_case);
  rounded.round(call, y, sample_size, Role::farthest_case, sample);

  const Index capacity = std::min(Index(tuning.room * 1.25 * double(room_for(k, ratio))), y.rows);
  const NearestBlocks<Space, T> blocks(
      call, tuning, x, y, k, std::max(capacity, exact.capacity()),
      y.columns * Index(sizeof(T)) + 2 * Decoded<T>(y).columns + 24 * k);
  Filter<Tile, Space, T> filter(call, tuning, rounded, y.rows, blocks.size());
  const Index run = filter.run_for(blocks.size(), sample_size, tiles / least_tiles);
  const Index minima_each = filter.minima_for(sample_size, run);
  auto* const minima = call.template temporary<float>(blocks.size() * minima_each, "minima");
  T* const left_over = call.template temporary<T>(blocks.size() * x.columns, "queries");
  const Leftovers leftovers = Leftovers::temporary(call, blocks.size());

  blocks.run(sink, [&](const Matrix<const T>& queries, const Lists& lists, Candidate* best) {
    const Index n = queries.rows;
    const auto by_squads = [&](const char* step, Index items, const auto& kernel) {
      for_each_by_squad(call.label(step), call.space(), {n},
                        n >= tuning.busy_threads ? items / 8 : items, kernel);
    };
    filter.take_queries(queries);
    filter.find_minima(sample, sample_size, run, minima);
    by_squads("bound", minima_each,
              BoundByMinima{filter.bounds(lists, leftovers), minima, minima_each, k});
    filter.pass(lists, ratio * double(k));
    by_squads("refine", Index(ratio * double(k)) + 4 * k,
              RefineNearest<T, Formula>{
                  {queries, y, formula}, lists, rounded.units(), leftovers, k, best});
    const Subset rest = leftovers.among(n);
    exact.run(gathered(call, queries, rest, rest.count, rest.count, left_over), rest, lists, best);
  });
}

/// A tree does not help a query that is about equally far from many points, such as an outlier. A
/// few of those are left over for the exact search, which shares each between many threads.
template <class Space, class T, class FilterTile, class Formula>
void find_nearest_by_tree(Call<Space>& call, const tuning::Search& tuning, const Matrix<const T>& x,
                          const SearchPoints<T, FilterTile>& points, const Formula& formula,
                          Index k, const NearestSink& sink) {
  using Kernel = TreeNearestKernel<T, Formula>;
  using Entry = typename Kernel::Entry;
  const Matrix<const T>& y = points.rows;
  auto search = tree_search(call, tuning, x, points, formula);
  const ExactNearest<Space, T, Formula> exact(call, tuning, tuning.tree_leftovers, y, formula, k,
                                              true);
  const Index list_bytes = (exact.capacity() + k) * Index(sizeof(Candidate));
  const Index most_left = std::min(block_of(tuning, x, y, 4 * list_bytes), tuning.tree_leftovers);
  const Leftovers leftovers = Leftovers::temporary(call, most_left);
  clear(call, leftovers, leftovers);

  const int room = Heap<T>::room_for(int(k));
  search.lanes = int(
      std::clamp<Index>(tuning.warp_heap_bytes / (room * Index(sizeof(Entry))), 1, search.lanes));
  const Index block =
      ceil_div<Index>(block_of(tuning, x, y, (k * Index(sizeof(Candidate)) + 8) * 2), search.lanes);
  const Lists lists = Lists::temporary(call, most_left, exact.capacity());
  auto* const best = call.template budgeted<Candidate>(
      1, std::max(block * search.lanes, most_left) * k, "nearest");
  auto* const rows = call.template temporary<Index>(block * search.lanes, "rows");
  const int each = is_host_space<Space> ? 256 : 1;
  for (Index first = 0; first < search.warps(); first += block) {
    const Index warps = std::min(block, search.warps() - first);
    // The bounds only limit the registers.
    Kokkos::TeamPolicy<Space, Kokkos::Schedule<Kokkos::Dynamic>, Kokkos::LaunchBounds<384, 2>>
    policy(call.space(), int(ceil_div<Index>(warps, each)), largest_squad<Space>);
    policy.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes<Entry>(search.lanes * room)));
    Kokkos::parallel_for(
        call.label("tree_nearest"), light_weight(policy),
        Kernel{search, first, warps, each, int(k), best, rows,
               tuning.tree_patience * (32 + k) + y.rows / 8192, leftovers, most_left});
    const Index count = std::min(warps * search.lanes, x.rows - first * search.lanes);
    sink(0, Subset{{count}, rows}, {best, count, k, k, 1});
  }

  const Subset rest = leftovers.among(most_left);
  T* const left_over = call.template temporary<T>(most_left * x.columns, "queries");
  exact.run(gathered(call, x, rest, rest.count, rest.count, left_over), Subset{rest.count}, lists,
            best);
  sink(0, rest,
       {sort_rows<ByDistance>(call, best, lists.entries, most_left * k, EqualRows{Divisor(k)}, k),
        most_left, k, k, 1});
}

/// Hands `sink` the k nearest points to each row of x. There is at least one of each.
template <class Space, class T, class FilterTile, class Formula>
void find_nearest(Call<Space>& call, const tuning::Search& tuning, const Matrix<const T>& x,
                  const SearchPoints<T, FilterTile>& points, const Formula& formula, Index k,
                  const NearestSink& sink) {
  const Matrix<const T>& y = points.rows;
  if constexpr (can_prune<T, Formula>) {
    if (repays_a_tree<Space>(tuning, x.rows, points) &&
        tuning.tree_points_per_neighbor * k <= y.rows &&
        k * Index(sizeof(typename Heap<T>::Entry)) < tuning.largest_heap_bytes)
      return find_nearest_by_tree(call, tuning, x, points, formula, k, sink);
  }
  if constexpr (!std::is_same_v<FilterTile, NoFilter>) {
    if (Filter<FilterTile, Space, T>::repays(tuning, x.rows, y, points.rounded.has_value()) &&
        3 * k * FilterTile::pairs_per_query <= y.rows)
      return find_nearest_by_filter(call, tuning, x, points, formula, k, sink);
  }
  const ExactNearest<Space, T, Formula> exact(call, tuning, x.rows, y, formula, k, false);
  NearestBlocks<Space, T>(call, tuning, x, y, exact.kept(), exact.capacity(), 0)
      .run(sink, [&](const Matrix<const T>& queries, const Lists& lists, Candidate* best) {
        exact.run(queries, Subset{{queries.rows}}, lists, best);
      });
}

}  // namespace metrikos::detail
