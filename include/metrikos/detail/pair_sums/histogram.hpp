// Counts a walk's pairs by distance.
#pragma once

#include <metrikos/detail/pair_sums/walks.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// Each bin holds its lower edge, and the last one its upper edge too.
struct Bins {
  const double* edges;
  Index count;
  double lowest;
  double density;  // As if they were even.

  /// Or -1, for a value below them all. None is above.
  METRIKOS_INLINE Index of(double value) const {
    if (value < lowest) return -1;
    const auto guess = Index(clamp((value - lowest) * density, 0.0, double(count - 1)));
    if (edges[guess] <= value && value < edges[guess + 1]) return guess;
    Index bin = 0;
    for (Index span = count; span > 1; span -= span / 2) {
      if (edges[bin + span / 2] <= value) bin += span / 2;
    }
    return bin;
  }
};

/// A team counts the first bins in scratch, in 32 bits with a carry.
template <class Walk, class Count>
struct HistogramKernel {
  Walk walk;
  Index items;
  Index run;  // A squad takes so many items in a row.
  Bins bins;
  int shared_bins;
  Vector<Count> counts;

  template <class Team>
  METRIKOS_INLINE void operator()(const Team& team) const {
    auto* const shared = team_storage<std::uint32_t>(team, shared_bins);
    for (int bin = team.team_rank(); bin < shared_bins; bin += team.team_size()) shared[bin] = 0;
    team.team_barrier();

    const auto add = [&](Index /*i*/, Index /*j*/, auto distance, const auto& /*u*/,
                         const auto& /*v*/) {
      const Index bin = bins.of(double(distance));
      if (bin >= shared_bins) return Kokkos::atomic_add(&counts[bin], Count{1});
      if (bin < 0) return;
      const std::uint32_t before =
          in_gpu_code ? Kokkos::atomic_fetch_add(shared + bin, 1U) : shared[bin]++;
      if (before == ~0U) Kokkos::atomic_add(&counts[bin], Count{1} << 32);
    };
    const Index squads = Index{team.league_size()} * team.team_size() / Walk::threads;
    const Index squad =
        (Index{team.league_rank()} * team.team_size() + team.team_rank()) / Walk::threads;
    for (Index first = squad * run; first < items; first += squads * run) {
      for (Index item = first; item < Lesser{}(first + run, items); ++item)
        walk(item, team.team_rank(), add, [](const auto&... /*never, with a radius*/) {});
    }

    team.team_barrier();
    for (int bin = team.team_rank(); bin < shared_bins; bin += team.team_size()) {
      if (shared[bin] != 0) Kokkos::atomic_add(&counts[bin], Count(shared[bin]));
    }
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
