#pragma once

#include <metrikos/detail/backend/packet.hpp>
#include <metrikos/detail/pairs/tile.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// `Depth` coordinates of the points along one side of a tile, in scratch. They are ordered so
/// that a thread reads one coordinate of `Side::lanes` of its points in a single load.
template <class T, class Side, int Depth, bool IsRowMajor = (Side::slots == 1)>
class Panel {
 public:
  using Lanes = Packet<T, Side::lanes>;

  /// Coordinate `k` of the thread's points in the packet that holds `slot`.
  METRIKOS_INLINE Loaded<Lanes> packet(int k, int thread, int slot) const {
    return packets_[unsigned(slot) / Side::lanes][k][thread];
  }

  METRIKOS_INLINE const Panel& for_whole_pass(int /*thread*/) const { return *this; }

  /// Where coordinate `k` of the tile's point number `offset` belongs.
  METRIKOS_INLINE T& place(int k, unsigned offset) {
    const unsigned slot = offset / Side::threads;
    return packets_[slot / Side::lanes][k][offset % Side::threads].lane[slot % Side::lanes];
  }

 private:
  // The spare packet spreads the coordinates of one point over a GPU's memory banks.
  Lanes packets_[Side::slots / Side::lanes][Depth][Side::threads + (Side::threads > 1 ? 1 : 0)];
};

/// A thread with a single point reads several of its coordinates in one load instead.
template <class T, class Side, int Depth>
class Panel<T, Side, Depth, true> {
  static constexpr unsigned lanes = 16 / sizeof(T);

  struct Row {
    Packet<T, lanes> packets[Depth / lanes + 1];  // One is spare, for the banks.

    METRIKOS_INLINE Packet<T, 1> packet(int k, int /*thread*/, int /*slot*/) const {
      return {{packets[k / lanes].lane[k % lanes]}};
    }
  };

 public:
  METRIKOS_INLINE Packet<T, 1> packet(int k, int thread, int slot) const {
    return rows_[thread].packet(k, thread, slot);
  }

  /// A copy in registers, for a loop over all the coordinates that is unrolled.
  METRIKOS_INLINE Row for_whole_pass(int thread) const {
    Row row;
    METRIKOS_UNROLL
    for (unsigned number = 0; number < Depth / lanes; ++number)
      row.packets[number] = rows_[thread].packets[number];
    return row;
  }

  METRIKOS_INLINE T& place(int k, unsigned offset) {
    return rows_[offset].packets[k / lanes].lane[k % lanes];
  }

 private:
  Row rows_[Side::threads];
};

template <class T, class Tile, int Depth>
struct PanelPair {
  Panel<T, typename Tile::Rows, Depth> x;
  Panel<T, typename Tile::Columns, Depth> y;
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
