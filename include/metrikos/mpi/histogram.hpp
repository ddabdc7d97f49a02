#pragma once

#include <metrikos/detail/primitives/zero.hpp>
#include <metrikos/detail/ranks/blocks.hpp>
#include <metrikos/detail/ranks/halo.hpp>
#include <metrikos/detail/ranks/join.hpp>
#include <metrikos/mpi/arguments.hpp>
#include <metrikos/neighbors/histogram.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos {
namespace detail {

template <class Count>
struct CopyBinsKernel {
  const Count* from;
  Vector<Count> to;

  KOKKOS_FUNCTION void operator()(Index bin) const { to[bin] = from[bin]; }
};

/// Adds to `bins` this rank's own pairs, and its part of those with other ranks.
template <class Space, class Element, class Count, class Metric>
void add_pairs_across(Call<Space>& call, Agreement& ranks, const Matrix<const Element>& own,
                      const std::vector<double>& edges, const Vector<Count>& bins,
                      const Metric& metric) {
  const auto add = [&](const Matrix<const Element>& x, const Matrix<const Element>& y,
                       Pairing pairing) {
    Call<Space> step(call.function(), call);
    if (y.rows > 0)
      add_pairs(step, tuning::search_on(call.space()), x, y, edges, bins, metric, pairing);
  };
  if (const auto geometry = geometry_of<Element, Element, float>(metric, own.columns)) {
    if (const auto halo =
            halo_for(call, ranks, *geometry, own, {{edges.back()}}, own, HaloOf::higher_ranks)) {
      add(own, own, Pairing::once);
      return add(halo->points, own, Pairing::all);
    }
  }

  // Of two ranks, the one that the other follows more closely in the ring counts their pairs.
  const int size = ranks.channel().size();
  const auto wants = [&](int receiver, int owner) {
    const int twice = 2 * ((owner - receiver + size) % size);
    return ranks.points().rows(receiver) > 0 &&
           (twice < size || (twice == size && receiver < owner));
  };
  for_each_block(
      call, ranks, own, wants, [&] { add(own, own, Pairing::once); },
      [&](const Matrix<const Element>& block, Index first) {
        first < ranks.first() ? add(block, own, Pairing::all) : add(own, block, Pairing::all);
      });
}

}  // namespace detail

namespace mpi {

/// Writes to `counts`, on every rank, how many pairs i < j of all the ranks' rows lie in each bin.
template <class On, class X, class Edges, class Counts, class Metric = Euclidean>
void pair_histogram(MPI_Comm comm, const On& on, const X& x, const Edges& edges,
                    const Counts& counts, const Metric& metric = {}) {
  using namespace detail;
  static_assert(are_point_sets<X>());
  using Count = typename Counts::value_type;
  Call<space_t<On>> call("mpi::pair_histogram", on);
  Agreement ranks(comm, call.function());
  const auto own = matrix_of<const element_t<X>>(x);
  ranks.guarding([&] {
    const std::vector<double> limits = checked_edges(call, x, x, edges, counts, metric);
    add_measuring<element_t<X>, element_t<X>, Count>(call, ranks, own.columns, metric);
    ranks.add_term("the number of edges", limits.size());
    for (const double edge : limits) ranks.add_term("an edge", edge);
    ranks.conclude(own.rows);

    const auto size = Index(counts.extent(0));
    if (size == 0) return;
    const Vector<Count> bins{call.template temporary<Count>(size, "counts"), size, 1};
    set_to_zero(call, bins);
    add_pairs_across(call, ranks, own, limits, bins, metric);
    join_ranks(call, ranks, MergedByAdding{}, bins.data, size);
    run_range(call.label("write"), call.space(), size,
              CopyBinsKernel<Count>{bins.data, vector_of<Count>(counts)});
  });
}

}  // namespace mpi
}  // namespace metrikos
METRIKOS_IEEE_END
