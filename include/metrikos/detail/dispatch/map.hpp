// Orders an element-wise call's positions, and picks how to visit them.
#pragma once

#include <algorithm>

#include <metrikos/core/call.hpp>
#include <metrikos/detail/dispatch/tuning.hpp>
#include <metrikos/detail/map/host_kernel.hpp>
#include <metrikos/detail/map/packet_kernel.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// The output's axes in memory order, which every array's positions follow.
class MapOrder {
 public:
  explicit MapOrder(const Argument& out) {
    for (int axis = out.rank - 1; axis >= 0; --axis)
      order_.insert({out.extents[axis], {{out.strides[axis], axis}}});
  }

  Index size() const { return order_.size(); }

  /// `view` has the output's shape.
  Grid<1> grid_of(const Argument& view) {
    Grid<1> grid;
    grid.rank = order_.rank;
    Index width = 1;
    std::uint64_t least_step = ~std::uint64_t{0};
    for (int i = 0; i < grid.rank; ++i) {
      const Index extent = order_.dimensions[i].extent;
      const Index stride = view.strides[order_.dimensions[i].strides.of[1]];
      grid.dimensions[i] = {extent, {{stride}}};
      // An input crosses the output if it moves along an earlier axis, but less along this one.
      if (std::uint64_t(stride) - 1 < least_step) {
        if (least_step != ~std::uint64_t{0}) crossing_ = {width, extent};
        least_step = std::uint64_t(stride) - 1;
      }
      width *= extent;
    }
    grid.coalesce();
    return grid;
  }

  /// After grid_of has seen the inputs. Returns the number of iterations.
  Index plan(Itinerary& itinerary, int stint_length, const tuning::Map& tuning) const {
    if (crossing_.width < tuning.narrowest_tiled_row)
      return ceil_div<Index>(size() + itinerary.skew, stint_length);

    itinerary.width = crossing_.width;
    while (itinerary.tile_rows_log2 < tuning.tile_rows_log2 &&
           1 << itinerary.tile_rows_log2 < crossing_.rows) {
      ++itinerary.tile_rows_log2;
    }
    const int spare = tuning.tile_rows_log2 - itinerary.tile_rows_log2;
    const Index stints = ceil_div<Index>(crossing_.width, stint_length) +
                         (crossing_.width % stint_length == 0 ? 0 : 1);
    while (itinerary.tile_stints_log2 < tuning.tile_stints_log2 + spare &&
           2 << itinerary.tile_stints_log2 <= stints) {
      ++itinerary.tile_stints_log2;
    }
    itinerary.burst_log2 = std::min(tuning.burst_log2 + spare, itinerary.tile_stints_log2);
    itinerary.tiles_across = Divisor(ceil_div(stints, Index{1} << itinerary.tile_stints_log2));
    const Index tiles_down =
        ceil_div(size() / crossing_.width, Index{1} << itinerary.tile_rows_log2);
    return tiles_down * itinerary.tiles_across.value()
           << (itinerary.tile_rows_log2 + itinerary.tile_stints_log2);
  }

 private:
  struct Crossing {
    Index width = 0;
    Index rows = 0;
  };

  Grid<2> order_{};  // The output's strides, and the axes' numbers.
  Crossing crossing_{};
};

template <template <class> class Kernel, class Space, class Problem>
void launch_map(const Call<Space>& call, const Problem& problem, const MapOrder& order,
                const tuning::Map& tuning) {
  constexpr int length = Kernel<Problem>::length;
  const auto place = reinterpret_cast<std::uintptr_t>(problem.out.data) / sizeof(*problem.out.data);
  Itinerary itinerary{order.size(), int(place % length)};
  const Index iterations = order.plan(itinerary, length, tuning);

  // Tiles can only look ahead by whole bands of them, and the cache holds no more than a few leads.
  const Index band = std::max<Index>(itinerary.width, 1) << itinerary.tile_rows_log2;
  const Index wanted = tuning.lead_stints * length;
  const Index lead = band <= 2 * wanted ? ceil_div(wanted, band) * band : 0;
  run_range(call.label(itinerary.width > 0 ? "tiles" : "stints"), call.space(), iterations,
            Kernel<Problem>(problem, itinerary, lead), 2 * light_grain / length);
}

template <class Space, class Problem>
void run_map(const Call<Space>& call, const Problem& problem, const MapOrder& order) {
  if constexpr (is_host_space<Space>) {
    launch_map<HostMapKernel>(call, problem, order, tuning::host_map);
  } else {
    launch_map<PacketMapKernel>(call, problem, order, tuning::gpu_map);
  }
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
