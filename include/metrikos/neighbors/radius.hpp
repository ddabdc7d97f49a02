#pragma once

#include <metrikos/neighbors/arguments.hpp>
#include <metrikos/neighbors/graph.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos {
namespace detail {

/// Its values have the type that `distance` returns.
template <class Space, class X, class Y, class Metric>
using graph_t = NeighborGraph<typename SearchArithmetic<Metric, X, Y, float>::Real,
                              typename Space::device_type>;

template <class Graph>
std::array<Argument, 3> arguments_of(const Graph& graph) {
  return {argument("the graph's values", graph.values),
          argument("the graph's columns", graph.graph.entries),
          argument("the graph's row map", graph.graph.row_map)};
}

template <class Space, class X, class Y, class Metric, class Radius, class Graph>
void search_within(Call<Space>& call, const Matrix<const X>& queries,
                   const Searched<Y, Metric>& searched, const Radius& radius, Graph& graph,
                   bool leaves_out_self) {
  using Out = element_t<typename Graph::values_type>;
  static_assert(can_access_all<Space, typename Graph::values_type>,
                "metrikos: put the graph in memory that the execution space can access");
  const Index n = queries.rows;
  const Index m = searched.points.rows;
  check_search<Out>(call, queries, searched, arguments_of(graph));
  call.require(std::max(n, m) <= INT32_MAX, "a graph of ", n, " queries by ", m,
               " points is too large for its 32-bit indices");
  const Radii radii = checked_radii(call, searched.metric, radius, n, arguments_of(graph));

  const GraphWriter<Space, Graph> writer(call, graph, n, m);
  if (n == 0 || m == 0) return writer.open(nullptr, 0);
  with_search<Out>(call, queries, searched, [&](const auto& x, const auto& y, const auto& formula) {
    writer.fill(tuning::search_on(call.space()), x, y, formula, radii, leaves_out_self);
  });
}

}  // namespace detail

/// Makes `graph` list the points at most `radius` from each query, reusing its storage if that is
/// large enough and no copy of the graph holds it. The radius is a number, or a View with one for
/// each query.
///
/// It waits for `on` once, to learn the graph's size, and queues the rest of the work.
template <class On, class Queries, class Points, class Radius, class T, class Device,
          class Metric = Euclidean>
void radius_neighbors(const On& on, const Queries& queries, const Points& points,
                      const Radius& radius, NeighborGraph<T, Device>& graph,
                      const Metric& metric = {}) {
  using namespace detail;
  if constexpr (are_point_sets<Queries, Points>()) {
    Call<space_t<On>> call("radius_neighbors", on);
    const auto x = checked_points(call, "queries", queries, arguments_of(graph));
    const auto y = checked_points(call, "points", points, arguments_of(graph));
    search_within(call, x, Searched<element_t<Points>, Metric>{y, metric}, radius, graph, false);
  }
}

/// The same with each point as a query, which leaves out its own index.
template <class On, class Points, class Radius, class T, class Device, class Metric = Euclidean>
void radius_graph(const On& on, const Points& points, const Radius& radius,
                  NeighborGraph<T, Device>& graph, const Metric& metric = {}) {
  using namespace detail;
  if constexpr (are_point_sets<Points>()) {
    Call<space_t<On>> call("radius_graph", on);
    const auto x = checked_points(call, "points", points, arguments_of(graph));
    search_within(call, x, Searched<element_t<Points>, Metric>{x, metric}, radius, graph, true);
  }
}

/// These two return a new graph.
template <class On, class Queries, class Points, class Radius, class Metric = Euclidean,
          std::enable_if_t<!detail::is_graph<Metric>, int> = 0>
auto radius_neighbors(const On& on, const Queries& queries, const Points& points,
                      const Radius& radius, const Metric& metric = {}) {
  using namespace detail;
  static_assert(!is_sparse_matrix<Metric>,
                "metrikos: the graph must be a NeighborGraph<T, Device>");
  if constexpr (are_point_sets<Queries, Points>()) {
    graph_t<space_t<On>, element_t<Queries>, element_t<Points>, Metric> graph;
    radius_neighbors(on, queries, points, radius, graph, metric);
    return graph;
  }
}

template <class On, class Points, class Radius, class Metric = Euclidean,
          std::enable_if_t<!detail::is_graph<Metric>, int> = 0>
auto radius_graph(const On& on, const Points& points, const Radius& radius,
                  const Metric& metric = {}) {
  using namespace detail;
  static_assert(!is_sparse_matrix<Metric>,
                "metrikos: the graph must be a NeighborGraph<T, Device>");
  if constexpr (are_point_sets<Points>()) {
    graph_t<space_t<On>, element_t<Points>, element_t<Points>, Metric> graph;
    radius_graph(on, points, radius, graph, metric);
    return graph;
  }
}

}  // namespace metrikos
METRIKOS_IEEE_END
