#pragma once

#include <vector>

#include <metrikos/detail/dispatch/pair_sums.hpp>
#include <metrikos/detail/primitives/zero.hpp>
#include <metrikos/neighbors/arguments.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos {
namespace detail {

/// Checks all the arguments, and returns the edges.
template <class Space, class X, class Y, class Edges, class Counts, class Metric>
std::vector<double> checked_edges(Call<Space>& call, const X& x, const Y& y, const Edges& edges,
                                  const Counts& counts, const Metric& metric) {
  static_assert(is_view_of_rank<Edges, 1>() && is_view_of_rank<Counts, 1>(),
                "metrikos::pair_histogram: edges and counts must be Views of rank 1");
  using Count = typename Counts::value_type;
  static_assert(can_access<Kokkos::HostSpace, typename Edges::memory_space>,
                "metrikos::pair_histogram: put the edges in host memory");
  static_assert(std::is_integral_v<Count> && sizeof(Count) == 8 && !std::is_const_v<Count>,
                "metrikos::pair_histogram: counts must hold 64-bit integers, and not be const");
  static_assert(
      can_access_all<Space, Counts>,
      "metrikos::pair_histogram: put counts in memory that the execution space can access");

  const std::array outputs{argument("counts", counts)};
  const auto xs = checked_points(call, "x", x, outputs);
  const auto ys = checked_points(call, "y", y, outputs);
  const auto bins = vector_of<Count>(counts);
  const auto given = vector_of<const element_t<Edges>>(edges);
  call.require(xs.columns == ys.columns, "x has ", xs.columns, " columns but y has ", ys.columns);
  call.require(given.size == bins.size + 1, "counts has ", bins.size, " bins, which need ",
               bins.size + 1, " edges, but there are ", given.size);
  call.output(outputs[0]);
  call.input(argument("edges", edges));
  call.disjoint(outputs[0], argument("edges", edges));
  std::vector<double> limits;
  for (Index number = 0; number < given.size; ++number) {
    limits.push_back(double(given[number]));
    call.require(!std::isnan(limits.back()), "edge ", number, " is NaN");
    call.require(number == 0 || limits[number - 1] <= limits.back(), "edge ", number, " is ",
                 limits.back(), ", which is below the one before it");
  }
  check_search<float>(call, xs, Searched<element_t<Y>, Metric>{ys, metric}, outputs);
  check_half_box<element_t<Edges>>(call, "the last edge", limits.back(),
                                   radius_limit(call, metric));
  return limits;
}

template <class Space, class X, class Y, class Count, class Metric>
void add_pairs(Call<Space>& call, const tuning::Search& tuning, const Matrix<const X>& x,
               const Matrix<const Y>& y, const std::vector<double>& edges,
               const Vector<Count>& bins, const Metric& metric, Pairing pairing) {
  if (x.rows == 0) return;
  with_search<float>(call, x, Searched<Y, Metric>{y, metric},
                     [&](const auto& rows, const auto& points, const auto& formula) {
                       with_walk(call, tuning, rows, points.rows, formula,
                                 PairFilter{pairing, true, {{edges.back()}}},
                                 [&](const auto& walk) { count_walk(call, walk, edges, bins); });
                     });
}

template <class Space, class X, class Y, class Edges, class Counts, class Metric>
void count_pairs(Call<Space>& call, const tuning::Search& tuning, const X& x, const Y& y,
                 const Edges& edges, const Counts& counts, const Metric& metric, Pairing pairing) {
  if constexpr (are_point_sets<X, Y>()) {
    using Count = typename Counts::value_type;
    const std::vector<double> limits = checked_edges(call, x, y, edges, counts, metric);
    const auto bins = vector_of<Count>(counts);
    if (bins.size == 0) return;
    set_to_zero(call, bins);
    add_pairs(call, tuning, matrix_of<const element_t<X>>(x), matrix_of<const element_t<Y>>(y),
              limits, bins, metric, pairing);
  }
}

}  // namespace detail

/// Writes to `counts` how many pairs i < j of the rows of `x` lie in each bin. `edges` is a host
/// View; a bin holds its lower edge, and the last one its upper edge too.
///
/// The edges are read at once, and the work is queued on `on`.
template <class On, class X, class Edges, class Counts, class Metric = Euclidean,
          std::enable_if_t<!Kokkos::is_view<Metric>::value, int> = 0>
void pair_histogram(const On& on, const X& x, const Edges& edges, const Counts& counts,
                    const Metric& metric = {}) {
  detail::Call<detail::space_t<On>> call("pair_histogram", on);
  detail::count_pairs(call, detail::tuning::search_on(call.space()), x, x, edges, counts, metric,
                      detail::Pairing::once);
}

/// The same for every pair of a row of `x` and a row of `y`.
template <class On, class X, class Y, class Edges, class Counts, class Metric = Euclidean,
          std::enable_if_t<Kokkos::is_view<Counts>::value, int> = 0>
void pair_histogram(const On& on, const X& x, const Y& y, const Edges& edges, const Counts& counts,
                    const Metric& metric = {}) {
  detail::Call<detail::space_t<On>> call("pair_histogram", on);
  detail::count_pairs(call, detail::tuning::search_on(call.space()), x, y, edges, counts, metric,
                      detail::Pairing::all);
}

}  // namespace metrikos
METRIKOS_IEEE_END
