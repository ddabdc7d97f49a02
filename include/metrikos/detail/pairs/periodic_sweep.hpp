#pragma once

#include <metrikos/detail/backend/team.hpp>
#include <metrikos/detail/pairs/panel.hpp>
#include <metrikos/detail/pairs/rescue.hpp>
#include <metrikos/metrics/periodic.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// Fills a patch's states from whole points in a box. Each is prepared once, on its way to scratch.
template <class Tile, class T, class Periodic>
struct PeriodicSweep {
  using Formula = decltype(Periodic::formula);
  using State = state_t<Formula, T>;
  using States = PatchValues<Tile, State>;
  using Scratch = PanelPair<double, Tile, 3>;

  Matrix<const T> x;
  Matrix<const T> y;
  Formula formula;
  Periodic periodic;

  template <class Team>
  METRIKOS_INLINE void accumulate(const Team& team, const Patch<Tile>& patch, Scratch& scratch,
                                  Cascade<States>& /*for long rows*/, States& states) const {
    load(x, patch.rows, patch.rank, scratch.x);
    load(y, patch.columns, patch.rank, scratch.y);
    finish_copies(team);

    using Columns = typename Tile::Columns;
    const int row_slots = patch.rows.slots();
    const int column_slots = patch.columns.slots();
    const int d = int(x.columns);
    const Periodic local = periodic;  // Stores to `states` provably leave a copy alone.
    METRIKOS_DEVICE_UNROLL()
    for (int r = 0; r < row_slots; ++r) {
      const Triple u = point_in(scratch.x, patch.rows.thread, r, r % Tile::Rows::lanes);
      METRIKOS_DEVICE_UNROLL()
      for (int c = 0; c < column_slots; c += Columns::lanes) {
        METRIKOS_VECTORIZE
        for (int lane = 0; lane < Columns::lanes; ++lane) {
          const Triple v = point_in(scratch.y, patch.columns.thread, c, lane);
          states.at[r][c + lane] = local.template state_of<T>(local.lattice.gap(u, v), d);
        }
      }
    }
  }

  /// With three coordinates at most, a rescue is the cheapest way to confirm a state of 0.
  METRIKOS_INLINE bool gaps_could_vanish(const Patch<Tile>& /*patch*/) const { return true; }

  METRIKOS_INLINE double rescue(Index i, Index j) const {
    const Triple gap = periodic.lattice.gap(periodic.prepared(x.row(i), x.columns),
                                            periodic.prepared(y.row(j), x.columns));
    return rescued_power_sum(formula, gap, Triple{0, 0, 0}, x.columns);
  }

 private:
  template <class Side>
  static METRIKOS_INLINE Triple point_in(const Panel<double, Side, 3>& panel, int thread, int slot,
                                         int lane) {
    return {panel.packet(0, thread, slot).lane[lane], panel.packet(1, thread, slot).lane[lane],
            panel.packet(2, thread, slot).lane[lane]};
  }

  template <class Side>
  METRIKOS_INLINE void load(const Matrix<const T>& points, const Span<Side>& span, int rank,
                            Panel<double, Side, 3>& panel) const {
    METRIKOS_DEVICE_UNROLL(1)
    for (int offset = rank; offset < span.slots() * Side::threads; offset += Tile::team_size) {
      const Triple point = periodic.prepared(points.row(span.clamped(offset)), points.columns);
      for (int k = 0; k < 3; ++k) panel.place(k, offset) = point[k];
    }
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
