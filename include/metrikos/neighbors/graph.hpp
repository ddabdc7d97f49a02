// The result of a radius search, and how its storage is reused.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>

#include <KokkosSparse_CrsMatrix.hpp>

#include <metrikos/detail/dispatch/within.hpp>
#include <metrikos/detail/dispatch/within_by_tree.hpp>
#include <metrikos/detail/pairs/store.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos {

/// Row i lists the neighbours of query i by ascending column, with their distances as the values.
template <class T, class Device = Kokkos::DefaultExecutionSpace::device_type>
using NeighborGraph = KokkosSparse::CrsMatrix<T, std::int32_t, Device, void, std::size_t>;

namespace detail {

inline constexpr const char* graph_label = "Metrikos::NeighborGraph::storage";

template <class T>
inline constexpr bool is_graph = false;
template <class T, class Device>
inline constexpr bool is_graph<NeighborGraph<T, Device>> = true;

template <class T>
inline constexpr bool is_sparse_matrix = false;
template <class T, class Ordinal, class Device, class Traits, class Offset>
inline constexpr bool
    is_sparse_matrix<KokkosSparse::CrsMatrix<T, Ordinal, Device, Traits, Offset>> = true;

template <class Distance, class Out>
struct WriteEntriesKernel {
  const Candidate* entries;
  std::int32_t* columns;
  Out* values;

  KOKKOS_FUNCTION void operator()(Index e) const {
    columns[e] = std::int32_t(entries[e].index);
    values[e] = as_output<Out>(distance_of<Distance>(entries[e].key));
  }
};

struct CopyOffsetsKernel {
  const std::size_t* from;  // Null for an empty graph.
  std::size_t* to;

  KOKKOS_FUNCTION void operator()(Index i) const { to[i] = from == nullptr ? 0 : from[i]; }
};

/// Returns `allocate()`, or throws std::length_error.
template <class Allocate>
auto allocating_graph(const Checks& checks, Index entries, const Allocate& allocate) {
  try {
    return allocate();
  } catch (const std::exception& error) {
    throw std::length_error("metrikos::" + std::string(checks.function()) + ": the graph's " +
                            std::to_string(entries) +
                            " entries do not fit in memory: " + error.what());
  }
}

template <class Out, class Space, class T, class FilterTile, class Formula>
void fill_graph(Call<Space>& call, const tuning::Search& tuning, const Matrix<const T>& x,
                const SearchPoints<T, FilterTile>& points, const Formula& formula,
                const Radii& radii, bool leaves_out_self, const OpenGraph<Out>& open) {
  if constexpr (can_prune<T, Formula>) {
    if (repays_a_tree(tuning, x.rows, points))
      return find_within_by_tree(call, tuning, x, points, formula, radii, leaves_out_self, open);
  }
  GraphEntries<Out> graph{};
  const GraphSink sink{
      [&](const std::size_t* offsets, Index entries) { graph = open(offsets, entries); },
      [&](Index first, Index count, const Candidate* entries) {
        run_range(call.label("write"), call.space(), count,
                  WriteEntriesKernel<searched_t<T, Formula>, Out>{entries, graph.columns + first,
                                                                  graph.values + first});
      }};
  find_within(call, tuning, x, points, formula, radii, leaves_out_self, sink);
}

/// Gives `graph` a new shape, and fills it.
template <class Space, class Graph>
class GraphWriter {
 public:
  GraphWriter(Call<Space>& call, Graph& graph, Index rows, Index columns)
      : call_(call), graph_(graph), rows_(rows), columns_(columns) {}

  /// If this throws, the graph is as it was.
  void open(const std::size_t* offsets, Index entries) const {
    Arrays arrays = reused(entries);
    if (!arrays.exist())
      arrays = allocating_graph(call_, entries, [&] { return allocated(entries); });
    graph_ = Graph(graph_label, std::int32_t(rows_), std::int32_t(columns_), entries, arrays.values,
                   arrays.row_map, arrays.columns);
    run_range(call_.label("row_map"), call_.space(), rows_ + 1,
              CopyOffsetsKernel{offsets, const_cast<std::size_t*>(graph_.graph.row_map.data())});
  }

  /// Runs a search into the graph.
  template <class T, class FilterTile, class Formula>
  void fill(const tuning::Search& tuning, const Matrix<const T>& x,
            const SearchPoints<T, FilterTile>& points, const Formula& formula, const Radii& radii,
            bool leaves_out_self) const {
    fill_graph<Out>(
        call_, tuning, x, points, formula, radii, leaves_out_self,
        [this](const std::size_t* offsets, Index entries) {
          open(offsets, entries);
          return GraphEntries<Out>{graph_.graph.entries.data(), data_of<Out>(graph_.values)};
        });
  }

 private:
  using Out = element_t<typename Graph::values_type>;

  /// All three are reused or none.
  struct Arrays {
    typename Graph::values_type values;
    typename Graph::row_map_type row_map;
    typename Graph::index_type columns;

    bool exist() const { return values.data() && row_map.data() && columns.data(); }
  };

  /// Only what Metrikos allocated, and what nothing else holds, is written over.
  Arrays reused(Index entries) const {
    const auto own = [](const auto& view, Index count) {
      return view.use_count() == 1 && view.label() == graph_label ? within_allocation(view, count)
                                                                  : std::decay_t<decltype(view)>();
    };
    return {own(graph_.values, entries), own(graph_.graph.row_map, rows_ + 1),
            own(graph_.graph.entries, entries)};
  }

  /// A graph that outgrows its storage is likely to grow again.
  Arrays allocated(Index entries) const {
    const auto fresh = [&](auto view, Index count) {
      using View = decltype(view);
      const Index room = count + (graph_.nnz() > 0 ? count / 8 : 0) + 1;
      return within_allocation(View(allocate_uninitialized<typename View::non_const_type>(
                                   call_.space(), graph_label, room)),
                               count);
    };
    return {fresh(graph_.values, entries), fresh(graph_.graph.row_map, rows_ + 1),
            fresh(graph_.graph.entries, entries)};
  }

  Call<Space>& call_;
  Graph& graph_;
  Index rows_;
  Index columns_;
};

}  // namespace detail
}  // namespace metrikos
METRIKOS_IEEE_END
