// Runs the cell kernels, compiled for the fewest moments that will do.
#pragma once

#include <algorithm>

#include <metrikos/detail/cells/kernels.hpp>
#include <metrikos/detail/dispatch/tuning.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

template <int Count, class Space>
void integrate_cells_up_to(Call<Space>& call, const CellBatch& batch, int budget) {
  const Space& space = call.space();
  const Index n = batch.moments.rows;
  const Index block = std::min(n, tuning::cell_block);
  const Leftovers panelled = Leftovers::temporary(call, block);
  const Leftovers hard = Leftovers::temporary(call, block);

  for (Index first = 0; first < n; first += block) {
    const CellBatch own = batch.rows(first, std::min(block, n - first));
    const Index count = own.moments.rows;
    clear(call, panelled, hard);

    using Whole = WholeCellsKernel<Count>;
    if (is_host_space<Space> || batch.moments.column_stride != 1) {
      run_range<Kokkos::LaunchBounds<128, 4>>(call.label("whole"), space, count,
                                              Whole{own, panelled}, light_grain / 64, Load::uneven);
    } else if constexpr (!is_host_space<Space>) {
      constexpr int residents = Count <= 12 ? 20 : Count <= 24 ? 16 : 12;
      constexpr std::size_t most_scratch = scratch_bytes<double>(Whole::team_size * (Count | 1));
      Kokkos::TeamPolicy<Space, Bounds<Whole::team_size, residents, most_scratch>> policy(
          space, int(ceil_div<Index>(count, Whole::team_size)), Whole::team_size);
      policy.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes<double>(
                                     Whole::team_size * int(batch.moments.columns | 1))));
      launch_kernel(call.label("whole"), policy, Whole{own, panelled});
    }

    for_each_by_squad(call.label("panelled"), space, panelled.among(count).count, 1,
                      PanelledCell<Count>{own, panelled.among(count), hard, budget});
    run_teams<largest_squad<Space>, 16, FullPlan>(
        call.label("hard"), space,
        std::min<Index>(count, space.concurrency() / largest_squad<Space>),
        HardCellsKernel<Count>{own, hard.among(count)});
  }
}

/// A thread gives up on a cell after looking at `budget` stretches of it.
template <class Space>
void integrate_cells(Call<Space>& call, const CellBatch& batch, int budget) {
  if (batch.degree() < 12) return integrate_cells_up_to<12>(call, batch, budget);
  if (batch.degree() < 24) return integrate_cells_up_to<24>(call, batch, budget);
  integrate_cells_up_to<highest_degree + 1>(call, batch, budget);
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
