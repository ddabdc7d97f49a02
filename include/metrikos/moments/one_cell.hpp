#pragma once

#include <cstddef>

#include <metrikos/detail/backend/environment.hpp>
#include <metrikos/detail/cells/plan.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos {

namespace detail {

template <std::size_t Size>
KOKKOS_FUNCTION CellStatus integrate_cell(const CubicCell& cell,
                                          Kokkos::Array<double, Size>& moments) {
  constexpr int count = int(Size);
  const auto fail = [&](CellStatus status) {
    for (int k = 0; k < count; ++k) moments[k] = Float<double>::nan;
    return status;
  };
  if (status_of_input(cell) != CellStatus::ok) return fail(status_of_input(cell));

  MomentSums<count> sums(count - 1);
  if (const int nodes = nodes_for_whole<count>(cell, count - 1); nodes <= most_nodes) {
    sums.add(cell, panel_on(support_of(cell), nodes));
  } else {
    FullPlan plan;
    const int panels = plan.make<count>(Squad(1, 0), cell, count - 1, most_stretches);
    if (panels < 0) return fail(status_of_failure(cell));
    sums.add(cell, plan.panels, 0, panels, 1);
  }
  METRIKOS_UNROLL
  for (int k = 0; k < count; ++k) moments[k] = sums[k];
  return CellStatus::ok;
}

}  // namespace detail

/// Writes M_k = ∫ z^k exp(-(z² + η(z)²) / 2) dz over the cell to `moments[k]`, or NaN if the status
/// is not ok. Kernels may call it.
template <std::size_t Size>
KOKKOS_FUNCTION CellStatus cubic_cell_moments(const CubicCell& cell,
                                              Kokkos::Array<double, Size>& moments) {
  using namespace detail;
  static_assert(1 <= Size && Size <= highest_degree + 1,
                "metrikos::cubic_cell_moments: pass an Array of 1 to 33 moments");
  return in_default_environment([&] { return integrate_cell(cell, moments); });
}

}  // namespace metrikos
METRIKOS_IEEE_END
