#pragma once

#include <functional>

#include <metrikos/detail/ranks/blocks.hpp>
#include <metrikos/detail/ranks/halo.hpp>
#include <metrikos/detail/ranks/nearest.hpp>
#include <metrikos/mpi/arguments.hpp>
#include <metrikos/neighbors/knn.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos {
namespace detail {

/// One rank's part in finding the k nearest of all the ranks' points.
template <class Space, class X, class Y, class Metric, class Number, class Out>
class NearestAcross {
 public:
  NearestAcross(Call<Space>& call, Agreement& ranks, const Matrix<const X>& queries,
                const Searched<Y, Metric>& own, Index k)
      : call_(call), ranks_(ranks), queries_(queries), own_(own), best_(room(queries.rows, k)) {}

  void run(const Matrix<Number>& indices, const Matrix<Out>& distances, bool leaves_out_self) {
    // Only the formula knows what a key means.
    NearestSink write;
    std::function<void(Radius*)> find_radii;
    with_search<Out>(
        call_, rows_of(queries_, 0, 0),
        Searched<Y, Metric>{rows_of(own_.points, 0, 0), own_.metric},
        [&](const auto& x, const auto& /*points*/, const auto& formula) {
          using Distance =
              searched_t<std::decay_t<decltype(*x.data)>, std::decay_t<decltype(formula)>>;
          write = nearest_sink<Distance>(call_, indices, distances,
                                         leaves_out_self ? ranks_.first() : no_self);
          find_radii = radii_finder<Distance>();
        });

    const auto geometry = geometry_of<X, Y, Out>(own_.metric, queries_.columns);
    if (geometry) search_own();
    if (!geometry || !search_halo(*geometry, find_radii)) {
      const auto found = room(queries_.rows, best_.columns);
      for_each_block(
          call_, ranks_, own_.points, if_it_has_queries(ranks_),
          [&] {
            if (!geometry) search_own();
          },
          [&](const Matrix<const Y>& block, Index first) {
            merge(search(queries_, block, {first}, found), {{queries_.rows}});
          });
    }
    if (best_.rows > 0)
      write(0, {{best_.rows}}, {best_.data, best_.rows, best_.columns, best_.columns, 1});
  }

 private:
  Matrix<Candidate> room(Index rows, Index k) const {
    return {call_.template temporary<Candidate>(rows * k, "nearest"), rows, k, k, 1};
  }

  template <class Distance>
  std::function<void(Radius*)> radii_finder() const {
    return [this](Radius* radii) {
      run_range(call_.label("radii"), call_.space(), best_.rows,
                RadiiOfNearestKernel<Distance>{best_, radii});
    };
  }

  /// Returns the part of `to` that it filled.
  Matrix<Candidate> search(const Matrix<const X>& queries, const Matrix<const Y>& points,
                           const GlobalIndices& indices, Matrix<Candidate> to) const {
    to.columns = std::min(to.columns, points.rows);
    if (queries.rows == 0 || points.rows == 0) return to;
    Call<Space> step(call_.function(), call_);
    const NearestSink copy = [&](Index first, const Subset& rows,
                                 const Matrix<const Candidate>& sorted) {
      for_each_by_squad(step.label("keep"), step.space(), rows.count, to.columns,
                        CopyNearest{sorted, first, rows, indices, to});
    };
    with_search<Out>(step, queries, Searched<Y, Metric>{points, own_.metric},
                     [&](const auto& x, const auto& y, const auto& formula) {
                       find_nearest(step, tuning::search_on(step.space()), x, y, formula,
                                    to.columns, copy);
                     });
    return to;
  }

  void search_own() const {
    const Index filled = search(queries_, own_.points, {ranks_.first()}, best_).columns;
    if (filled == best_.columns || best_.rows == 0) return;
    for_each_by_squad(call_.label("pad"), call_.space(), {best_.rows}, best_.columns,
                      PadNearest{best_, filled});
  }

  void merge(const Matrix<Candidate>& found, const Subset& queries) const {
    run_range(call_.label("merge"), call_.space(), found.rows,
              MergeNearestKernel{best_, found, queries});
  }

  /// A query's own k-th neighbour bounds where the others can be. Most reach no other rank.
  bool search_halo(const Geometry& geometry, const std::function<void(Radius*)>& find_radii) const {
    auto* const each = call_.template temporary<Radius>(queries_.rows, "radii");
    find_radii(each);
    const Radii radii{{}, each};
    const auto halo =
        halo_for(call_, ranks_, geometry, queries_, radii, own_.points, HaloOf::others);
    if (halo) search_among(*halo, geometry, radii);
    return halo.has_value();
  }

  void search_among(const Halo<Y>& halo, const Geometry& geometry, const Radii& radii) const {
    if (halo.points.rows == 0) return;
    const Choice<X> choice(call_, {geometry, queries_, radii, call_.upload(halo.senders, "regions"),
                                   int(halo.senders.size())});
    if (choice.size() == 0) return;
    auto* const rows = call_.template temporary<Index>(choice.size(), "rows");
    choice.write(call_, rows);
    const Subset near{{choice.size()}, rows};
    const auto queries =
        gathered(call_, queries_, near, near.count, near.count,
                 call_.template temporary<X>(choice.size() * queries_.columns, "queries"));
    merge(search(queries, halo.points, {0, halo.indices}, room(choice.size(), best_.columns)),
          near);
  }

  Call<Space>& call_;
  Agreement& ranks_;
  Matrix<const X> queries_;
  Searched<Y, Metric> own_;
  Matrix<Candidate> best_;
};

template <class Space, class Queries, class Points, class Indices, class Distances, class Metric>
void search_nearest_across(Call<Space>& call, MPI_Comm comm, const Queries& queries,
                           const Points& points, const Indices& indices, const Distances& distances,
                           const Metric& metric, bool leaves_out_self) {
  using X = element_t<Queries>;
  using Y = element_t<Points>;
  using Out = element_t<Distances>;
  using Number = typename Indices::value_type;
  const Index k = columns_of(indices).columns;
  Agreement ranks(comm, call.function());
  ranks.guarding([&] {
    const auto outputs = arguments_of(indices, distances);
    const Searched<Y, Metric> own{checked_points(call, "points", points, outputs), metric};
    const auto x = checked_points(call, "queries", queries, outputs);
    check_nearest(call, x, own, indices, distances, leaves_out_self);
    add_measuring<X, Y, Out>(call, ranks, x.columns, metric);
    ranks.add_term("k", k);
    ranks.add_term("the type of indices", name_of(typeid(Number)));
    ranks.conclude(own.points.rows, x.rows);
    if (ranks.queries().total() == 0 || k == 0) return;

    check_candidates<Number>(call, k, ranks.points().total(), leaves_out_self);
    NearestAcross<Space, X, Y, Metric, Number, Out>(call, ranks, x, own,
                                                    k + (leaves_out_self ? 1 : 0))
        .run(columns_of(indices), columns_of(distances), leaves_out_self);
  });
}

}  // namespace detail

namespace mpi {

/// Writes the k nearest of all the ranks' points to each of this rank's queries, by (distance,
/// global index).
template <class On, class Queries, class Points, class Indices, class Distances,
          class Metric = Euclidean>
void knn(MPI_Comm comm, const On& on, const Queries& queries, const Points& points,
         const Indices& indices, const Distances& distances, const Metric& metric = {}) {
  if constexpr (detail::are_point_sets<Queries, Points>()) {
    detail::Call<detail::space_t<On>> call("mpi::knn", on);
    detail::search_nearest_across(call, comm, queries, points, indices, distances, metric, false);
  }
}

/// The same with each of this rank's points as a query, which leaves out its own global index.
template <class On, class Points, class Indices, class Distances, class Metric = Euclidean>
void knn_graph(MPI_Comm comm, const On& on, const Points& points, const Indices& indices,
               const Distances& distances, const Metric& metric = {}) {
  if constexpr (detail::are_point_sets<Points>()) {
    detail::Call<detail::space_t<On>> call("mpi::knn_graph", on);
    detail::search_nearest_across(call, comm, points, points, indices, distances, metric, true);
  }
}

}  // namespace mpi
}  // namespace metrikos
METRIKOS_IEEE_END
