// Runs a radius search on a tree.
#pragma once

#include <functional>

#include <metrikos/detail/dispatch/search_points.hpp>
#include <metrikos/detail/primitives/scan.hpp>
#include <metrikos/detail/spatial/graph.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

template <class Out>
struct GraphEntries {
  std::int32_t* columns;
  Out* values;
};

/// Takes the row map and the number of entries, and makes room for the graph or throws.
template <class Out>
using OpenGraph = std::function<GraphEntries<Out>(const std::size_t*, Index)>;

template <class Space, class T, class FilterTile, class Formula, class Out>
void find_within_by_tree(Call<Space>& call, const tuning::Search& tuning, const Matrix<const T>& x,
                         const SearchPoints<T, FilterTile>& points, const Formula& formula,
                         const Radii& radii, bool leaves_out_self, const OpenGraph<Out>& open) {
  const Index n = x.rows;
  const auto search = tree_search(call, tuning, x, points, formula);
  auto* const offsets = call.template temporary<std::size_t>(n + 1, "offsets");
  const auto walk = [&](const char* step, std::int32_t* positions) {
    for_each_by_squad<6>(call.label(step), call.space(), {search.warps()}, largest_squad<Space>,
                         TreeRows<T, Formula>{search, radii, leaves_out_self, offsets, positions});
  };
  walk("tree_count", nullptr);
  counts_to_offsets(call, offsets, n);
  const auto entries = Index(call.download(offsets + n, 1)[0]);
  const GraphEntries<Out> graph = open(offsets, entries);
  if (entries == 0) return;
  walk("tree_list", graph.columns);
  for_each_by_squad<8>(
      call.label("finish_rows"), call.space(), {n}, entries / n / 2 + 1,
      FinishRow<T, Formula, Out>{search, points.rows, offsets, graph.columns, graph.values});
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
