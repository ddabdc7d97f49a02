#pragma once

#include <metrikos/detail/ranks/blocks.hpp>
#include <metrikos/distance/all_pairs.hpp>
#include <metrikos/mpi/arguments.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::mpi {

/// Writes the distance between row i of this rank's `x` and row j of all the ranks' `y` to
/// `out(i, j)`.
template <class On, class X, class Y, class Out, class Metric = Euclidean>
void cdist(MPI_Comm comm, const On& on, const X& x, const Y& y, const Out& out,
           const Metric& metric = {}) {
  using namespace detail;
  using Space = space_t<On>;
  static_assert(is_view_of_rank<X, 2>() && is_view_of_rank<Y, 2>() && is_view_of_rank<Out, 2>(),
                "metrikos::mpi::cdist: x, y and out must be Views of rank 2");
  const auto xs = matrix_of<const element_t<X>>(x);
  const auto ys = matrix_of<const element_t<Y>>(y);
  const auto outs = matrix_of<element_t<Out>>(out);
  Call<Space> call("mpi::cdist", on);
  Agreement ranks(comm, call.function());
  const auto fill = [&](const Matrix<const element_t<Y>>& block, Index first) {
    if (xs.rows == 0 || block.rows == 0) return;
    Call<Space> step(call.function(), call);
    const Stack<element_t<Out>> columns{rows_of(outs.transposed(), first, block.rows).transposed()};
    DistanceArithmetic<Metric, element_t<X>, element_t<Y>, element_t<Out>>::with_formula(
        metric,
        [&](auto coordinates, const auto& formula) {
          fill_distances<OneBatch>(step, coordinates, formula, Stack<const element_t<X>>{xs},
                                   Stack<const element_t<Y>>{block}, columns);
        },
        [](const char* /*reason*/) {});
  };
  ranks.guarding([&] {
    call.require(xs.columns == ys.columns, "x has ", xs.columns, " columns but y has ", ys.columns);
    call.require(outs.rows == xs.rows, "x has ", xs.rows, " rows but out has ", outs.rows);
    with_checked_formula(call, x, y, out, metric,
                         [](auto /*coordinates*/, const auto& /*formula*/) {});
    add_measuring<element_t<X>, element_t<Y>, element_t<Out>>(call, ranks, xs.columns, metric);
    ranks.add_term("the columns of out", outs.columns);
    ranks.conclude(ys.rows, xs.rows);
    call.require(outs.columns == ranks.points().total(), "y has ", ranks.points().total(),
                 " rows in all but out has ", outs.columns, " columns");
    for_each_block(
        call, ranks, ys, if_it_has_queries(ranks), [&] { fill(ys, ranks.first()); }, fill);
  });
}

}  // namespace metrikos::mpi
METRIKOS_IEEE_END
