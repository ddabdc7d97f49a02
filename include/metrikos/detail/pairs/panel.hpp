#pragma once

#include <metrikos/detail/backend/packet.hpp>
#include <metrikos/detail/pairs/tile.hpp>

namespace metrikos::detail {

/// `Depth` coordinates of the points along one side of a tile, in scratch. They are ordered so
/// that a thread reads one coordinate of `Side::lanes` of its points in a single load.
template <class T, class Side, int Depth>
class Panel {
 public:
  using Lanes = Packet<T, Side::lanes>;

  /// Coordinate `k` of the thread's points in the packet that holds `slot`.
  METRIKOS_INLINE Loaded<Lanes> packet(int k, int thread, int slot) const {
    return packets_[unsigned(slot) / Side::lanes][k][thread];
  }

  METRIKOS_INLINE void set_packet(int k, int thread, int slot, const Lanes& lanes) {
    packets_[unsigned(slot) / Side::lanes][k][thread] = lanes;
  }

  /// Where coordinate `k` of the tile's point number `offset` belongs.
  METRIKOS_INLINE T& place(int k, unsigned offset) {
    const unsigned slot = offset / Side::threads;
    return packets_[slot / Side::lanes][k][offset % Side::threads].lane[slot % Side::lanes];
  }

 private:
  // The spare packet spreads the coordinates of one point over a GPU's memory banks.
  Lanes packets_[Side::slots / Side::lanes][Depth][Side::threads + (Side::threads > 1 ? 1 : 0)];
};

template <class T, class Tile, int Depth>
struct PanelPair {
  Panel<T, typename Tile::Rows, Depth> x;
  Panel<T, typename Tile::Columns, Depth> y;
};

}  // namespace metrikos::detail
