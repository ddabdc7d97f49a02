// Picks the strategy of a k-nearest search.
#pragma once

#include <metrikos/detail/dispatch/nearest_by_filter.hpp>
#include <metrikos/detail/dispatch/nearest_by_tree.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// Hands `sink` the k nearest points to each row of x. There is at least one of each.
template <class Space, class T, class FilterTile, class Formula>
void find_nearest(Call<Space>& call, const tuning::Search& tuning, const Matrix<const T>& x,
                  const SearchPoints<T, FilterTile>& points, const Formula& formula, Index k,
                  const NearestSink& sink) {
  const Matrix<const T>& y = points.rows;
  if constexpr (can_prune<T, Formula>) {
    if (repays_a_tree(tuning, x.rows, points) && tuning.tree_points_per_neighbor * k <= y.rows &&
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
METRIKOS_IEEE_END
