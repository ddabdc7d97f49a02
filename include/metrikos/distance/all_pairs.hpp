#pragma once

#include <metrikos/core/condensed.hpp>
#include <metrikos/detail/dispatch/all_pairs.hpp>
#include <metrikos/detail/dispatch/encode.hpp>
#include <metrikos/distance/arguments.hpp>
#include <metrikos/precompiled/pairs.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos {
namespace detail {

template <class Batching, class Space, class T, class Formula, class X, class Y, class Out>
void fill_distances(Call<Space>& call, Coordinates<T> /*type*/, const Formula& formula,
                    const Stack<const X>& x, const Stack<const Y>& y, const Stack<Out>& out) {
  with_encoded<T>(call, x, y, formula,
                  [&](const auto& rows, const auto& columns, const auto& form) {
                    fill_matrices<Batching>(call, rows, columns, form, out);
                  });
}

}  // namespace detail

/// Writes the distance between row i of `x` (n×d) and row j of `y` (m×d) to `out(i, j)`. With
/// rank 3, the first axis of all three counts such problems.
///
/// The work is queued on `on`: an execution-space instance or a Context.
template <class On, class X, class Y, class Out, class Metric = Euclidean>
void cdist(const On& on, const X& x, const Y& y, const Out& out, const Metric& metric = {}) {
  using namespace detail;
  constexpr int rank = is_view_of_rank<X, 3>() ? 3 : 2;
  static_assert(
      is_view_of_rank<X, rank>() && is_view_of_rank<Y, rank>() && is_view_of_rank<Out, rank>(),
      "metrikos::cdist: x, y and out must be Views of rank 2, or all of rank 3");
  const auto xs = stack_of<const element_t<X>>(x);
  const auto ys = stack_of<const element_t<Y>>(y);
  const auto outs = stack_of<element_t<Out>>(out);

  Call<space_t<On>> call("cdist", on);
  call.require(xs.count == ys.count && xs.count == outs.count, "x, y and out have batches of ",
               xs.count, ", ", ys.count, " and ", outs.count);
  call.require(xs.first.columns == ys.first.columns, "x has ", xs.first.columns,
               " columns but y has ", ys.first.columns);
  call.require(outs.first.rows == xs.first.rows, "x has ", xs.first.rows, " rows but out has ",
               outs.first.rows);
  call.require(outs.first.columns == ys.first.rows, "y has ", ys.first.rows, " rows but out has ",
               outs.first.columns, " columns");

  with_checked_formula(call, x, y, out, metric, [&](auto coordinates, const auto& formula) {
    fill_distances<std::conditional_t<rank == 3, Batches, OneBatch>>(call, coordinates, formula, xs,
                                                                     ys, outs);
  });
}

/// Writes the distance between rows i < j of `x` (n×d) to `out(condensed_index(n, i, j))`.
template <class On, class X, class Out, class Metric = Euclidean>
void pdist(const On& on, const X& x, const Out& out, const Metric& metric = {}) {
  using namespace detail;
  static_assert(is_view_of_rank<X, 2>() && is_view_of_rank<Out, 1>(),
                "metrikos::pdist: x must be a View of rank 2, and out of rank 1");
  const auto n = Index(x.extent(0));
  Call<space_t<On>> call("pdist", on);
  call.require(n <= Index{1} << 32 && Index(out.extent(0)) == condensed_size(n), "x has ", n,
               " rows, which make ", condensed_size(n), " pairs, but out has room for ",
               out.extent(0));

  with_checked_formula(call, x, x, out, metric, [&](auto coordinates, const auto& formula) {
    const auto xs = stack_of<const element_t<X>>(x);
    const auto store = Store<element_t<Out>>::condensed(vector_of<element_t<Out>>(out), n);
    with_encoded<typename decltype(coordinates)::type>(
        call, xs, xs, formula, [&](const auto& rows, const auto& columns, const auto& form) {
          run_pairs(call, rows.first, columns.first, form, store);
        });
  });
}

}  // namespace metrikos
METRIKOS_IEEE_END
