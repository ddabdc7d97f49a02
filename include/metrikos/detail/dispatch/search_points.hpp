// The points of a search, what an index prepares of them, and the memory for blocks of queries.
#pragma once

#include <optional>

#include <metrikos/detail/dispatch/filter.hpp>
#include <metrikos/detail/spatial/probe.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// The points of a search, with what was made of them beforehand.
template <class T, class FilterTile>
struct SearchPoints {
  Matrix<const T> rows;
  std::optional<FilterPoints<FilterTile, T>> rounded{};
  std::optional<Tree<T>> tree{};
};

template <class Space, class T, class FilterTile>
FilterPoints<FilterTile, T> rounded_of(Call<Space>& call,
                                       const SearchPoints<T, FilterTile>& points) {
  return points.rounded ? *points.rounded : FilterPoints<FilterTile, T>(call, points.rows);
}

template <class T>
Index list_budget(const tuning::Search& tuning, const Matrix<const T>& x,
                  const Matrix<const T>& y) {
  const Index input_bytes = (x.rows + y.rows) * x.columns * Index(sizeof(T));
  return tuning.list_bytes + std::min(4 * input_bytes, tuning.further_list_bytes);
}

/// The queries in a block, given the memory that each needs. Blocks are about equal.
template <class T>
Index block_of(const tuning::Search& tuning, const Matrix<const T>& x, const Matrix<const T>& y,
               Index bytes_each) {
  const Index budget = list_budget(tuning, x, y);
  // The second limit keeps a launch's teams countable by an int.
  const Index most = std::clamp<Index>(std::min(budget / bytes_each, (Index{1} << 44) / y.rows), 1,
                                       Index{1} << 28);
  const Index even = ceil_div(x.rows, ceil_div(x.rows, most));
  return std::min({most, x.rows, ceil_div<Index>(even, 256) * 256});
}

/// Whether a tree can serve a search.
template <class T, class Formula>
inline constexpr bool can_prune = std::is_floating_point_v<T>&& is_norm<Formula>;

template <class T>
bool suit_a_tree(const tuning::Search& tuning, const Matrix<const T>& points) {
  return 1 <= points.columns && points.columns <= 3 && tuning.least_tree_points <= points.rows &&
         points.rows <= INT32_MAX - leaf_size;
}

/// `pair_cost` is that of a pair without a tree, against one in register tiles.
template <class T, class FilterTile>
bool repays_a_tree(const tuning::Search& tuning, Index n, const SearchPoints<T, FilterTile>& points,
                   double pair_cost = 1) {
  const double pairs = pair_cost * double(n) * double(points.rows.rows) * (points.tree ? 4 : 1);
  const bool repays_building =
      points.tree || pair_cost * double(n) >= double(tuning.least_tree_queries);
  return suit_a_tree(tuning, points.rows) && n <= INT32_MAX - leaf_size && repays_building &&
         pairs >= tuning.least_tree_pairs;
}

template <class Space, class T, class FilterTile, class Formula>
TreeSearch<T, Formula> tree_search(Call<Space>& call, const tuning::Search& tuning,
                                   const Matrix<const T>& x,
                                   const SearchPoints<T, FilterTile>& points,
                                   const Formula& formula) {
  const Unfolding unfolding = Unfolding::of(formula);
  const Tree<T> tree = points.tree ? *points.tree : tree_of(call, points.rows, unfolding);
  return {tree, x == points.rows ? tree.points : ordered(call, x, unfolding, tree.chart, nullptr),
          formula, reach_of(formula),
          int(std::clamp<Index>(x.rows / tuning.tree_warps, 1, largest_squad<Space>))};
}

/// Does once what each search of these points would do.
template <class Space, class T, class FilterTile, class Formula>
SearchPoints<T, FilterTile> prepared([[maybe_unused]] Call<Space>& call,
                                     [[maybe_unused]] const tuning::Search& tuning,
                                     SearchPoints<T, FilterTile> points,
                                     [[maybe_unused]] const Formula& formula) {
  if constexpr (can_prune<T, Formula>) {
    if (suit_a_tree(tuning, points.rows))
      points.tree = tree_of(call, points.rows, Unfolding::of(formula));
  }
  if constexpr (!std::is_same_v<FilterTile, NoFilter>) {
    if (FilterPoints<FilterTile, T>::suit(tuning, points.rows))
      points.rounded = rounded_of(call, points);
  }
  return points;
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
