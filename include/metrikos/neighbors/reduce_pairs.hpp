#pragma once

#include <metrikos/core/outputs.hpp>
#include <metrikos/detail/dispatch/pair_sums.hpp>
#include <metrikos/detail/dispatch/reducer_traits.hpp>
#include <metrikos/neighbors/arguments.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos {

/// Only the pairs at most this far apart: a number, or a View with one for each row of x.
template <class Radius>
struct Within {
  Radius radius;
};

template <class Radius>
Within(Radius) -> Within<Radius>;

/// Only the pairs with i ≠ j.
struct ExcludeSelf {};

/// Only the pairs that a graph lists. They are measured afresh, and its values are not read.
template <class Graph>
struct Among {
  Graph graph;
};

template <class Graph>
Among(Graph) -> Among<Graph>;

namespace detail {

template <class T>
inline constexpr bool is_within = false;
template <class Radius>
inline constexpr bool is_within<Within<Radius>> = true;

template <class T>
inline constexpr bool is_among = false;
template <class Graph>
inline constexpr bool is_among<Among<Graph>> = true;

template <class T>
inline constexpr bool is_pair_option =
    is_within<T> || is_among<T> || std::is_same_v<T, ExcludeSelf>;

template <class Graph, class = void>
inline constexpr bool is_crs_matrix = false;
template <class Graph>
inline constexpr bool
    is_crs_matrix<Graph, std::void_t<decltype(std::declval<Graph>().graph.row_map),
                                     decltype(std::declval<Graph>().numCols())>> = true;

template <class Option>
constexpr bool is_usable_option() {
  if constexpr (is_among<Option>) {
    constexpr bool has_graph = is_crs_matrix<decltype(Option::graph)>;
    static_assert(
        has_graph,
        "metrikos::Among: pass a KokkosSparse::CrsMatrix, such as the result of radius_graph. "
        "A View of indices, such as knn's, must first become its entries");
    return has_graph;
  } else {
    return true;
  }
}

/// The graph among the options. There is one.
template <class First, class... Others>
const auto& graph_among([[maybe_unused]] const First& first,
                        [[maybe_unused]] const Others&... others) {
  if constexpr (is_among<First>) {
    return first.graph;
  } else {
    return graph_among(others...);
  }
}

template <class Metric, class Space, class Option>
void take_option([[maybe_unused]] Call<Space>& call, [[maybe_unused]] const Metric& metric,
                 [[maybe_unused]] const Option& option, [[maybe_unused]] Index n,
                 [[maybe_unused]] Index m, [[maybe_unused]] const std::array<Argument, 1>& outputs,
                 [[maybe_unused]] PairFilter& filter) {
  if constexpr (is_within<Option>) {
    filter.has_radius = true;
    filter.radii = checked_radii(call, metric, option.radius, n, outputs);
  } else if constexpr (is_among<Option>) {
    const auto& graph = option.graph;
    static_assert(
        can_access_all<Space, decltype(graph.graph.entries)>,
        "metrikos::reduce_pairs: put the graph in memory that the execution space can access");
    call.require(Index(graph.numRows()) == n && Index(graph.numCols()) == m, "the graph is ",
                 graph.numRows(), " by ", graph.numCols(), " but x has ", n, " rows and y has ", m);
    call.disjoint(outputs[0], argument("the graph's columns", graph.graph.entries));
    call.disjoint(outputs[0], argument("the graph's row map", graph.graph.row_map));
  } else {
    filter.pairing = Pairing::distinct;
  }
}

template <class Space, class X, class Y, class Out, class F, class Reducer, class Metric,
          class... Options>
void reduce_checked_pairs(Call<Space>& call, const tuning::Search& tuning, const X& x, const Y& y,
                          const Out& out, const F& f, const Reducer& reducer, const Metric& metric,
                          const Options&... options) {
  static_assert((is_pair_option<Options> && ...) && (0 + ... + is_within<Options>) <= 1 &&
                    (0 + ... + is_among<Options>) <= 1,
                "metrikos::reduce_pairs: after the metric, pass Within, ExcludeSelf or Among, each "
                "at most once");
  using Arithmetic = SearchArithmetic<Metric, element_t<X>, element_t<Y>, float>;
  using Function = PairFunction<F, typename Arithmetic::Real>;
  using Parts = Components<typename Function::Result>;
  static_assert(is_element<typename Parts::Value>,
                "metrikos::reduce_pairs: f must return a number, or a Kokkos::Array of them");
  static_assert(
      is_view_of_rank<Out, Parts::rank>(),
      "metrikos::reduce_pairs: out must be a View of rank 1, or of rank 2 if f returns an Array");
  static_assert(!std::is_const_v<typename Out::value_type> && can_access_all<Space, Out>,
                "metrikos::reduce_pairs: out must be writable, in memory that the execution space "
                "can access");
  static_assert(!splits_arrays<Out>,
                "metrikos::reduce_pairs: with this Kokkos, give a View of Arrays LayoutRight");
  using Bound = Binding<Elements<typename Parts::Value>, Reducer>;
  using Item = typename Bound::Item;
  Bound::Traits::template require_output<element_t<Out>, true>();

  const std::array outputs{argument("out", out)};
  const auto xs = checked_points(call, "x", x, outputs);
  const auto ys = checked_points(call, "y", y, outputs);
  const auto results = columns_of(out);
  const auto& plain_reducer = Unwrapped<Reducer>::of(reducer);
  call.require(xs.columns == ys.columns, "x has ", xs.columns, " columns but y has ", ys.columns);
  call.require(results.rows == xs.rows, "x has ", xs.rows, " rows but out has ", results.rows);
  call.require(results.columns == Parts::count, "f returns ", +Parts::count,
               " numbers but out has ", results.columns, " columns");
  if constexpr (Function::takes_gap) {
    call.require(xs.columns <= Index(Function::Gap::size()), "f takes a gap of ",
                 Function::Gap::size(), " coordinates but the points have ", xs.columns);
  }
  if constexpr (is_arg<typename Bound::Reducer> ||
                std::is_same_v<typename Bound::Reducer, CountNonzero>) {
    call.require(
        !std::is_integral_v<element_t<Out>> || sizeof(element_t<Out>) == 8 || ys.rows <= INT32_MAX,
        "32-bit integers cannot number ", ys.rows, " points");
  }
  call.output(outputs[0]);
  Bound::Traits::check(call, plain_reducer);
  const Searched<element_t<Y>, Metric> searched{ys, metric};
  check_search<float>(call, xs, searched, outputs);
  PairFilter filter;
  (take_option(call, metric, options, xs.rows, ys.rows, outputs, filter), ...);
  if (xs.rows == 0) return;

  const auto reduce_over = [&](const auto& walk) {
    Bound::Traits::template with_formula<element_t<Out>>(plain_reducer, [&](const auto& reduction) {
      reduce_walk<Item>(call, walk, xs.columns, Function{f}, counting_if_masked<Item>(reduction),
                        results);
    });
  };
  const auto run = [&](const auto& rows, const auto& columns, const auto& formula) {
    if constexpr ((is_among<Options> || ...)) {
      const auto& graph = graph_among(options...).graph;
      reduce_over(graph_walk(rows, columns, formula, filter,
                             vector_of<const element_t<decltype(graph.row_map)>>(graph.row_map),
                             vector_of<const element_t<decltype(graph.entries)>>(graph.entries)));
    } else {
      with_walk(call, tuning, rows, columns, formula, filter, reduce_over);
    }
  };
  if constexpr (Function::takes_gap) {  // It needs the coordinates themselves.
    const auto with_numbers = [&](auto coordinates, const auto& formula) {
      using Numbers = AsNumbers<typename decltype(coordinates)::type>;
      run(packed<Numbers>(call, Stack<const element_t<X>>{xs}).first,
          packed<Numbers>(call, Stack<const element_t<Y>>{ys}).first, formula);
    };
    Arithmetic::with_formula(metric, with_numbers, [](const char* /*reason*/) {});
  } else {
    with_search<float>(call, xs, searched,
                       [&](const auto& rows, const auto& points, const auto& formula) {
                         run(rows, points.rows, formula);
                       });
  }
}

}  // namespace detail

/// out(i) = the reduction over j of f(r, i, j), where r is the distance between row i of `x` and
/// row j of `y`. For up to three coordinates f may instead take (r, i, j, g), where g is the
/// Kokkos::Array x_i - y_j, or its minimum image. If f returns a Kokkos::Array, `out` has a column
/// for each element.
///
/// The options are Within, ExcludeSelf and Among. The work is queued on `on`.
template <class On, class X, class Y, class Out, class F, class Reducer, class Metric = Euclidean,
          class... Options>
void reduce_pairs(const On& on, const X& x, const Y& y, const Out& out, const F& f,
                  const Reducer& reducer, const Metric& metric = {}, const Options&... options) {
  if constexpr (detail::is_pair_option<Metric>) {
    reduce_pairs(on, x, y, out, f, reducer, Euclidean{}, metric, options...);
  } else if constexpr (detail::are_point_sets<X, Y>() &&
                       (detail::is_usable_option<Options>() && ...)) {
    detail::Call<detail::space_t<On>> call("reduce_pairs", on);
    detail::reduce_checked_pairs(call, detail::tuning::search_on(call.space()), x, y, out, f,
                                 reducer, metric, options...);
  }
}

}  // namespace metrikos
METRIKOS_IEEE_END
