// Three kernels, each of which leaves to the next the cells that would stall it.
#pragma once

#include <metrikos/core/folds.hpp>
#include <metrikos/detail/cells/plan.hpp>
#include <metrikos/detail/primitives/leftovers.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

struct CellBatch {
  Vector<const double> fields[6];  // In the order of a CubicCell's.
  Matrix<double> moments;
  Vector<CellStatus> status;

  METRIKOS_INLINE int degree() const { return int(moments.columns) - 1; }

  METRIKOS_INLINE CubicCell operator[](Index i) const {
    return {fields[0][i], fields[1][i], fields[2][i], fields[3][i], fields[4][i], fields[5][i]};
  }

  CellBatch rows(Index first, Index count) const {
    CellBatch part = *this;
    for (Vector<const double>& field : part.fields) field.data = &field[first];
    part.moments = rows_of(moments, first, count);
    part.status.data = &status[first];
    return part;
  }
};

/// A thread takes a cell for which one rule is enough. Any other gets NaN, for now.
template <int Count>
struct WholeCellsKernel {
  static constexpr int team_size = 32;

  CellBatch batch;
  Leftovers rest;

  KOKKOS_FUNCTION void operator()(Index i) const { integrate(i, batch.moments.row(i)); }

  /// The rows go through scratch, so that a GPU's stores are contiguous.
  template <class Team, class = decltype(std::declval<Team>().league_rank())>
  METRIKOS_INLINE void operator()(const Team& team) const {
    const int columns = int(batch.moments.columns);
    const int pitch = columns | 1;
    const int rank = team.team_rank();
    const Index first = Index{team.league_rank()} * team_size;
    const int rows = int(Lesser{}(batch.moments.rows - first, Index{team_size}));
    double* const staged = team_storage<double>(team, team_size * pitch);
    if (rank < rows) integrate(first + rank, {staged + rank * pitch, columns, 1});
    team.team_barrier();

    double* const corner = &batch.moments(first, 0);
    const Index stride = batch.moments.row_stride;
    const int reciprocal = (1 << 16) / columns + 1;  // Exact for so few elements.
    for (int element = rank; element < rows * columns; element += team_size) {
      const int row = element * reciprocal >> 16;
      const int k = element - row * columns;
      corner[row * stride + k] = staged[row * pitch + k];
    }
  }

 private:
  METRIKOS_INLINE void integrate(Index i, const Vector<double>& row) const {
    const CubicCell cell = batch[i];
    CellStatus status = status_of_input(cell);
    int nodes = status == CellStatus::ok ? nodes_for_whole<Count>(cell, batch.degree()) : 0;
    if (nodes > most_nodes) {
      rest.add(i);
      status = status_of_failure(cell);
      nodes = 0;
    }
    MomentSums<Count> sums(batch.degree());
    sums.add(cell, panel_on(support_of(cell), nodes));
    for_degrees<Count>(batch.degree(), [&](int k) {
      if (k < row.size) row[k] = status == CellStatus::ok ? sums[k] : Float<double>::nan;
    });
    batch.status[i] = status;
  }
};

/// Returns whether a plan within `budget` was found.
template <int Count, class AnyPlan>
METRIKOS_INLINE bool integrate_by_plan(const CellBatch& batch, Index i, const Squad& squad,
                                       AnyPlan& plan, int budget) {
  const CubicCell cell = batch[i];
  const int panels = plan.template make<Count>(squad, cell, batch.degree(), budget);
  if (panels < 0) return false;
  MomentSums<Count> sums(batch.degree());
  sums.add(cell, plan.panels, squad.lane(), panels, squad.size());
  const Vector<double> row = batch.moments.row(i);
  for_degrees<Count>(batch.degree(), [&](int k) {
    const double moment = squad.merged(sums[k], [](double a, double b) { return a + b; });
    if (squad.lane() == 0 && k < row.size) row[k] = moment;
  });
  if (squad.lane() == 0) batch.status[i] = CellStatus::ok;
  return true;
}

/// A thread takes a cell of a few panels, such as a tail.
template <int Count>
struct PanelledCell {
  CellBatch batch;
  Subset cells;
  Leftovers rest;
  int budget;

  KOKKOS_FUNCTION void operator()(Index number, const Squad& /*alone*/) const {
    PanelPlan<12, 12> plan;
    if (!integrate_by_plan<Count>(batch, cells[number], Squad(1, 0), plan, budget))
      rest.add(cells[number]);
  }
};

/// A team takes a cell with narrow peaks, and shares its stretches and panels through scratch.
template <int Count>
struct HardCellsKernel {
  CellBatch batch;
  Subset cells;

  template <class Team>
  METRIKOS_INLINE void operator()(const Team& team) const {
    FullPlan& plan = *team_storage<FullPlan>(team);
    const Squad squad(team.team_size(), team.team_rank());
    for (Index number = team.league_rank(); number < cells.count.get();
         number += team.league_size()) {
      integrate_by_plan<Count>(batch, cells[number], squad, plan, most_stretches);
      squad.barrier();
    }
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
