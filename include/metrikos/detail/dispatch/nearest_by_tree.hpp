// A k-nearest search through a tree.
#pragma once

#include <metrikos/detail/dispatch/nearest_blocks.hpp>
#include <metrikos/detail/spatial/nearest.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// A tree does not help a query that is about equally far from many points, such as an outlier. A
/// few of those are left over for the exact search, which shares each between many threads.
template <class Space, class T, class FilterTile, class Formula>
void find_nearest_by_tree(Call<Space>& call, const tuning::Search& tuning, const Matrix<const T>& x,
                          const SearchPoints<T, FilterTile>& points, const Formula& formula,
                          Index k, const NearestSink& sink) {
  using Kernel = TreeNearestKernel<T, Formula>;
  using Entry = typename Kernel::Entry;
  const Matrix<const T>& y = points.rows;
  auto search = tree_search(call, tuning, x, points, formula);
  const ExactNearest<Space, T, Formula> exact(call, tuning, tuning.tree_leftovers, y, formula, k,
                                              true);
  const Index list_bytes = (exact.capacity() + k) * Index(sizeof(Candidate));
  const Index most_left = std::min(block_of(tuning, x, y, 4 * list_bytes), tuning.tree_leftovers);
  const Leftovers leftovers = Leftovers::temporary(call, most_left);
  clear(call, leftovers, leftovers);

  const int room = Heap<T>::room_for(int(k));
  search.lanes = int(
      std::clamp<Index>(tuning.warp_heap_bytes / (room * Index(sizeof(Entry))), 1, search.lanes));
  const Index block =
      ceil_div<Index>(block_of(tuning, x, y, (k * Index(sizeof(Candidate)) + 8) * 2), search.lanes);
  const Lists lists = Lists::temporary(call, most_left, exact.capacity());
  auto* const best = call.template budgeted<Candidate>(
      1, std::max(block * search.lanes, most_left) * k, "nearest");
  auto* const rows = call.template temporary<Index>(block * search.lanes, "rows");
  const int each = is_host_space<Space> ? 256 : 1;
  for (Index first = 0; first < search.warps(); first += block) {
    const Index warps = std::min(block, search.warps() - first);
    // The bounds only limit the registers.
    Kokkos::TeamPolicy<Space, Kokkos::Schedule<Kokkos::Dynamic>, Kokkos::LaunchBounds<384, 2>>
    policy(call.space(), int(ceil_div<Index>(warps, each)), largest_squad<Space>);
    policy.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes<Entry>(search.lanes * room)));
    launch_kernel(call.label("tree_nearest"), policy,
                  Kernel{search, first, warps, each, int(k), best, rows,
                         tuning.tree_patience * (32 + k) + y.rows / 8192, leftovers, most_left});
    const Index count = std::min(warps * search.lanes, x.rows - first * search.lanes);
    sink(0, Subset{{count}, rows}, {best, count, k, k, 1});
  }

  const Subset rest = leftovers.among(most_left);
  T* const left_over = call.template temporary<T>(most_left * x.columns, "queries");
  exact.run(gathered(call, x, rest, rest.count, rest.count, left_over), Subset{rest.count}, lists,
            best);
  sink(0, rest,
       {sort_rows<ByDistance>(call, best, lists.entries, most_left * k,
                              EqualRows{Divisor(k), rest.count}, k),
        most_left, k, k, 1});
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
