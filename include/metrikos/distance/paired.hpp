#pragma once

#include <metrikos/detail/dispatch/paired.hpp>
#include <metrikos/distance/arguments.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos {

/// Writes the distance between row i of `x` and row i of `y`, both n×d, to `out(i)`.
template <class On, class X, class Y, class Out, class Metric = Euclidean>
void paired_distances(const On& on, const X& x, const Y& y, const Out& out,
                      const Metric& metric = {}) {
  using namespace detail;
  static_assert(is_view_of_rank<X, 2>() && is_view_of_rank<Y, 2>() && is_view_of_rank<Out, 1>(),
                "metrikos::paired_distances: x and y must be Views of rank 2, and out of rank 1");
  Call<space_t<On>> call("paired_distances", on);
  call.require(x.extent(1) == y.extent(1), "x has ", x.extent(1), " columns but y has ",
               y.extent(1));
  call.require(x.extent(0) == y.extent(0), "x has ", x.extent(0), " rows but y has ", y.extent(0));
  call.require(x.extent(0) == out.extent(0), "x has ", x.extent(0), " rows but out has ",
               out.extent(0));

  // Memory is the limit here, so double costs nothing, and floats then need no rescue.
  using Least = std::conditional_t<MetricTraits<Metric>::is_built_in, double, float>;
  with_checked_formula<Least>(call, x, y, out, metric, [&](auto coordinates, const auto& formula) {
    run_paired<typename decltype(coordinates)::type>(call, matrix_of<const element_t<X>>(x),
                                                     matrix_of<const element_t<Y>>(y), formula,
                                                     vector_of<element_t<Out>>(out));
  });
}

}  // namespace metrikos
METRIKOS_IEEE_END
