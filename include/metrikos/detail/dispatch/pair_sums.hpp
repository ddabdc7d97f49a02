// Picks the walk of a reduction or a histogram over pairs, and launches it.
#pragma once

#include <vector>

#include <metrikos/detail/dispatch/search_points.hpp>
#include <metrikos/detail/pair_sums/histogram.hpp>
#include <metrikos/detail/pair_sums/reduce.hpp>
#include <metrikos/detail/pairs/pack.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// Calls `run(walk)`. There is at least one query.
template <class Space, class T, class Formula, class Run>
void with_walk(Call<Space>& call, const tuning::Search& tuning, Matrix<const T> x,
               Matrix<const T> y, const Formula& formula, const PairFilter& filter,
               const Run& run) {
  if constexpr (can_prune<T, Formula>) {
    const SearchPoints<T, NoFilter> points{y};
    if (filter.has_radius && repays_a_tree(tuning, x.rows, points, tuning.untiled_pair_cost))
      return run(TreeWalk<T, Formula, largest_squad<Space>>{
          tree_search(call, tuning, x, points, formula), filter});
  }

  const auto make_column_major = [&](Matrix<const T>& points) {
    T* const columns = call.template temporary<T>(points.rows * points.columns, "columns");
    if (points.rows * points.columns > 0) {
      run_range(call.label("pack"), call.space(), points.rows * points.columns,
                PackKernel<AsNumbers<T>, T>{
                    {points}, columns, Divisor(points.rows), Divisor(points.columns), false});
    }
    points = {columns, points.rows, points.columns, 1, points.rows};
  };
  // A GPU's neighbouring threads read one coordinate of neighbouring queries, and a host's lanes
  // one of neighbouring points.
  if (!is_host_space<Space> && x.columns > 4 && x.is_row_major()) make_column_major(x);
  if (is_host_space<Space> && can_measure_together<Formula> && y.row_stride != 1)
    make_column_major(y);

  // The parts follow from the shape alone, so the bits do too.
  const Index wanted = tuning.pair_shares / x.rows;
  const Index parts =
      std::clamp<Index>(std::min(wanted, y.rows / tuning.least_share), 1, tuning.most_parts);
  run(EveryPairWalk<T, Formula>{{x, y, formula}, filter, parts, Divisor(x.rows)});
}

template <class Item, class Space, class Walk, class Function, class Reduction, class Out>
void reduce_walk(Call<Space>& call, const Walk& walk, Index d, const Function& function,
                 const Reduction& reduction, const Matrix<Out>& out) {
  using Work = ReducePairs<Walk, Function, Item, Reduction, Out>;
  auto* const partial =
      call.template temporary<typename Work::Totals>(walk.parts > 1 ? walk.items() : 0, "parts");
  for_each_by_squad(call.label(Walk::name), call.space(), {walk.items()}, Walk::threads,
                    Work{walk, d, function, reduction, out, partial});
  if (walk.parts == 1) return;
  for_each_by_squad(
      call.label("merge"), call.space(), {out.rows}, walk.parts / 4,
      MergeParts<Reduction, Work::Parts::count, Out>{partial, walk.parts, reduction, out},
      light_grain / walk.parts);
}

/// Adds to `counts`.
template <class Space, class Walk, class Count>
void count_walk(Call<Space>& call, const Walk& walk, const std::vector<double>& edges,
                const Vector<Count>& counts) {
  const Bins bins{call.upload(edges, "edges"), counts.size, edges.front(),
                  double(counts.size) / (edges.back() - edges.front())};
  const int team_size = is_host_space<Space> ? 1 : 128;
  const Index run = is_host_space<Space> ? 64 : 1;
  const Index teams =
      std::min<Index>(ceil_div(walk.items() * Walk::threads, team_size * run),
                      (is_host_space<Space> ? 1 : 16) * call.space().concurrency() / team_size);
  const auto shared_bins = int(std::min<Index>(counts.size, tuning::most_shared_bins));
  constexpr std::size_t most_scratch = scratch_bytes<std::uint32_t>(tuning::most_shared_bins);
  Kokkos::TeamPolicy<Space, Bounds<128, 4, most_scratch>> policy(call.space(), int(teams),
                                                                 team_size);
  policy.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes<std::uint32_t>(shared_bins)));
  launch_kernel(call.label(Walk::name), policy,
                HistogramKernel<Walk, Count>{walk, walk.items(), run, bins, shared_bins, counts});
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
