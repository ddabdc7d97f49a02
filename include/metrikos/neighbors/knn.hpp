#pragma once

#include <limits>

#include <metrikos/detail/pairs/store.hpp>
#include <metrikos/neighbors/arguments.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos {
namespace detail {

template <class Distance, class Number, class Out>
struct WriteNearest {
  Matrix<const Candidate> sorted;
  Index first;
  Subset queries;
  Matrix<Number> indices;
  Matrix<Out> distances;
  Index self;  // The point that query 0 is, if each query is to leave itself out.
  Divisor pieces;

  KOKKOS_FUNCTION void operator()(Index item, const Squad& squad) const {
    const auto [number, piece] = pieces.divide(item);
    const Candidate* const row = &sorted(number, 0);
    const Index i = first + queries[number];
    const Index k = indices.columns;
    const auto place_if_self = [&](Index place) {
      return row[place].index == self + i ? place : k;
    };
    const Index gap = self != no_self ? least_of(squad, k, place_if_self, k) : k;
    for (Index rank = piece * squad.size() + squad.lane(); rank < k;
         rank += pieces.value() * squad.size()) {
      const Candidate neighbor = row[rank < gap ? rank : rank + 1];
      indices(i, rank) = Number(neighbor.index);
      distances(i, rank) = as_output<Out>(distance_of<Distance>(neighbor.key));
    }
  }
};

template <class Distance, class Space, class Number, class Out>
NearestSink nearest_sink(const Call<Space>& call, const Matrix<Number>& indices,
                         const Matrix<Out>& distances, Index self) {
  return [=, &call](Index first, const Subset& queries, const Matrix<const Candidate>& sorted) {
    // Long rows are written in pieces, where that is simple.
    const bool is_cut = self == no_self && queries.count.actual == nullptr;
    const Index pieces = is_cut ? ceil_div<Index>(indices.columns, 1024) : 1;
    for_each_by_squad(call.label("write"), call.space(),
                      {queries.count.most * pieces, queries.count.actual}, indices.columns,
                      WriteNearest<Distance, Number, Out>{sorted, first, queries, indices,
                                                          distances, self, Divisor(pieces)},
                      light_grain / (indices.columns + 4));
  };
}

template <class Indices, class Distances>
std::array<Argument, 2> arguments_of(const Indices& indices, const Distances& distances) {
  static_assert((is_view_of_rank<Indices, 1>() || is_view_of_rank<Indices, 2>()) &&
                    (is_view_of_rank<Distances, 1>() || is_view_of_rank<Distances, 2>()),
                "metrikos: indices and distances must be Views of rank 2, or of rank 1 for k = 1");
  return {argument("indices", indices), argument("distances", distances)};
}

template <class Space, class X, class Y, class Metric, class Indices, class Distances>
void check_nearest(const Call<Space>& call, const Matrix<const X>& queries,
                   const Searched<Y, Metric>& searched, const Indices& indices,
                   const Distances& distances, bool leaves_out_self) {
  using Number = typename Indices::value_type;
  using Out = element_t<Distances>;
  static_assert(std::is_integral_v<Number> && (sizeof(Number) == 4 || sizeof(Number) == 8),
                "metrikos: indices must hold integers of 32 or 64 bits");
  static_assert(!std::is_const_v<Number> && !std::is_const_v<typename Distances::value_type>,
                "metrikos: indices and distances must not be Views of const");
  static_assert(
      can_access_all<Space, Indices, Distances>,
      "metrikos: put indices and distances in memory that the execution space can access");

  const auto outputs = arguments_of(indices, distances);
  const auto numbers = columns_of(indices);
  const auto values = columns_of(distances);
  const Index k = numbers.columns;
  check_search<Out>(call, queries, searched, outputs);
  call.require(numbers.rows == values.rows && k == values.columns, "indices is ", numbers.rows,
               " by ", k, " but distances is ", values.rows, " by ", values.columns);
  call.require(numbers.rows == queries.rows, leaves_out_self ? "points" : "queries", " has ",
               queries.rows, " rows but indices has ", numbers.rows);
  call.output(outputs[0]);
  call.output(outputs[1]);
  call.disjoint(outputs[0], outputs[1]);
}

template <class Number>
void check_candidates(const Checks& checks, Index k, Index m, bool leaves_out_self) {
  const Index extra = leaves_out_self ? 1 : 0;
  checks.require(k + extra <= m, "k is ", k, " but there are only ", m - extra,
                 leaves_out_self ? " other points" : " points");
  checks.require(std::uint64_t(m - 1) <= std::uint64_t(std::numeric_limits<Number>::max()),
                 "32-bit indices cannot number ", m, " points");
}

template <class Space, class X, class Y, class Metric, class Indices, class Distances>
void search_nearest(Call<Space>& call, const Matrix<const X>& queries,
                    const Searched<Y, Metric>& searched, const Indices& indices,
                    const Distances& distances, bool leaves_out_self) {
  check_nearest(call, queries, searched, indices, distances, leaves_out_self);
  const Index k = columns_of(indices).columns;
  if (queries.rows == 0 || k == 0) return;
  check_candidates<typename Indices::value_type>(call, k, searched.points.rows, leaves_out_self);

  with_search<element_t<Distances>>(
      call, queries, searched, [&](const auto& x, const auto& y, const auto& formula) {
        using Distance =
            searched_t<std::decay_t<decltype(*x.data)>, std::decay_t<decltype(formula)>>;
        find_nearest(call, tuning::search_on(call.space()), x, y, formula,
                     k + (leaves_out_self ? 1 : 0),
                     nearest_sink<Distance>(call, columns_of(indices), columns_of(distances),
                                            leaves_out_self ? 0 : no_self));
      });
}

}  // namespace detail

/// Writes the k points nearest to each query (n×d), by (distance, index), to its row of `indices`
/// and of `distances`. Both are n×k, or of rank 1 for k = 1.
///
/// The work is queued on `on`: an execution-space instance or a Context.
template <class On, class Queries, class Points, class Indices, class Distances,
          class Metric = Euclidean>
void knn(const On& on, const Queries& queries, const Points& points, const Indices& indices,
         const Distances& distances, const Metric& metric = {}) {
  using namespace detail;
  if constexpr (are_point_sets<Queries, Points>()) {
    Call<space_t<On>> call("knn", on);
    const auto outputs = arguments_of(indices, distances);
    const auto x = checked_points(call, "queries", queries, outputs);
    const auto y = checked_points(call, "points", points, outputs);
    search_nearest(call, x, Searched<element_t<Points>, Metric>{y, metric}, indices, distances,
                   false);
  }
}

/// The same with each point as a query, which leaves out its own index.
template <class On, class Points, class Indices, class Distances, class Metric = Euclidean>
void knn_graph(const On& on, const Points& points, const Indices& indices,
               const Distances& distances, const Metric& metric = {}) {
  using namespace detail;
  if constexpr (are_point_sets<Points>()) {
    Call<space_t<On>> call("knn_graph", on);
    const auto x = checked_points(call, "points", points, arguments_of(indices, distances));
    search_nearest(call, x, Searched<element_t<Points>, Metric>{x, metric}, indices, distances,
                   true);
  }
}

}  // namespace metrikos
METRIKOS_IEEE_END
