// Cuts a cell into panels that a Gauss rule resolves, and integrates those.
#pragma once

#include <metrikos/detail/cells/error_control.hpp>
#include <metrikos/detail/cells/quadrature.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

// A cell's error may be 2^-44 of its scale, of which rounding gets half. These are the shares of a
// whole cell, of each of up to 64 panels, and of each of up to 8192 stretches that are dropped.
inline constexpr float whole_cell_bits = 45;
inline constexpr float panel_bits = 52;
inline constexpr float dropped_bits = 59;
inline constexpr int most_stretches = 8192;

METRIKOS_INLINE GaussPanel panel_on(const CellStretch& stretch, int nodes) {
  return {stretch.middle(), stretch.radius(), nodes};
}

/// The nodes of one rule for a whole valid cell, which may be none, or too_many_nodes.
template <int Count>
METRIKOS_INLINE int nodes_for_whole(const CubicCell& cell, int degree) {
  const CellStretch support = support_of(cell);
  if (support.left == support.right) return 0;
  if (support.radius() > 12) return ErrorControl<Count>::too_many_nodes;
  const LocalCubic cubic(cell, support);
  ErrorControl<Count> control(degree);
  control.sample(cubic);
  return control.nodes_for(cubic, whole_cell_bits);
}

/// Room to halve up to `Live` stretches at a time, and for the `Panels` that come of them.
template <int Live, int Panels>
struct PanelPlan {
  CellStretch live[2][Live];
  GaussPanel panels[Panels];

  /// Returns the number of panels, or -1 if it ran out of room or looked at `budget` stretches.
  template <int Count>
  METRIKOS_INLINE int make(const Squad& squad, const CubicCell& cell, int degree, int budget) {
    ErrorControl<Count> control(degree);
    const CellStretch whole = support_of(cell);
    const double nearest = clamp(0.0, whole.left, whole.right);
    control.sample(LocalCubic(cell, support_of(cell, std::fabs(nearest) + 3)));
    const CellStretch support = support_of(cell, control.reach(dropped_bits));
    if (support.left == support.right) return 0;
    if (squad.lane() == 0) halve(support, live[0]);
    int accepted = 0;
    METRIKOS_DEVICE_UNROLL(1)
    for (int level = 0, count = 2; count > 0; level ^= 1) {
      if ((budget -= count) < 0) return -1;
      squad.barrier();
      METRIKOS_DEVICE_UNROLL(1)
      for (int own = squad.lane(); own < count; own += squad.size())
        control.sample(LocalCubic(cell, live[level][own]));
      control.share(squad);

      int halves = 0;
      METRIKOS_DEVICE_UNROLL(1)
      for (int first = 0; first < count; first += squad.size()) {
        const bool exists = first + squad.lane() < count;
        const CellStretch stretch = live[level][exists ? first + squad.lane() : 0];
        const LocalCubic cubic(cell, stretch);
        const int wanted = exists && !control.is_negligible(cubic, dropped_bits)
                               ? control.nodes_for(cubic, panel_bits)
                               : 0;
        const bool is_hard = wanted > most_nodes;
        const Squad::Votes easy = squad.count(wanted > 0 && !is_hard);
        const Squad::Votes hard = squad.count(is_hard);
        if (accepted + easy.total > Panels || halves + 2 * hard.total > Live) return -1;
        if (is_hard) {
          halve(stretch, live[level ^ 1] + halves + 2 * hard.before);
        } else if (wanted > 0) {
          panels[accepted + easy.before] = panel_on(stretch, wanted);
        }
        accepted += easy.total;
        halves += 2 * hard.total;
      }
      count = halves;
    }
    squad.barrier();
    return accepted;
  }

 private:
  static METRIKOS_INLINE void halve(const CellStretch& whole, CellStretch* halves) {
    halves[0] = {whole.left, whole.middle()};
    halves[1] = {whole.middle(), whole.right};
  }
};

using FullPlan = PanelPlan<32, 48>;

/// Why a valid cell has no plan.
METRIKOS_INLINE CellStatus status_of_failure(const CubicCell& cell) {
  return std::isfinite(size_of_terms(cell, support_of(cell))) ? CellStatus::not_converged
                                                              : CellStatus::nonfinite_exponent;
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
