// The geometry of the pairs engine. A team owns a tile of pairs; each of its threads owns a patch
// of that tile, and works on one block of the patch at a time, in registers.
//
// On a GPU a team has many threads and a patch is a single block. On the host a team is one thread,
// whose patch is the whole tile, and a block's columns are SIMD lanes.
#pragma once

#include <metrikos/core/descriptors.hpp>
#include <metrikos/detail/pairs/cascade.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// One side of a tile: `Threads` threads with `Slots` points each, `Block` of them in registers at
/// once, read from scratch `Lanes` at a time.
template <int Threads, int Slots, int Block, int Lanes>
struct Side {
  static_assert(Slots % Block == 0 && Block % Lanes == 0);
  static constexpr int threads = Threads;
  static constexpr int slots = Slots;
  static constexpr int block = Block;
  static constexpr int lanes = Lanes;
  static constexpr int points = Threads * Slots;
};

/// `Depth` coordinates are staged at a time. `Resident` teams should fit on a GPU multiprocessor.
template <class RowSide, class ColumnSide, int Depth, int Resident = 1, int Unroll = 1>
struct Tile {
  using Rows = RowSide;
  using Columns = ColumnSide;
  static constexpr int depth = Depth;
  static constexpr int resident = Resident;
  static constexpr int unroll = Unroll;
  static constexpr int team_size = Rows::threads * Columns::threads;

  struct Place {
    unsigned row;
    unsigned column;
  };

  /// Four consecutive threads form a square. NVIDIA's scratch serves wide loads twice as fast when
  /// each address is shared within such a group. A row of a whole warp stays in line, for its
  /// stores.
  static METRIKOS_INLINE Place place_of(unsigned rank) {
    if constexpr (Rows::threads % 2 == 0 && Columns::threads % 2 == 0 && Columns::threads < 32) {
      const unsigned square = rank / 4;
      constexpr unsigned across = Columns::threads / 2;
      return {2 * (square / across) + rank / 2 % 2, 2 * (square % across) + rank % 2};
    } else {
      return {rank / Columns::threads, rank % Columns::threads};
    }
  }
};

/// One thread's share of the points along one side of a tile. Neighbouring threads hold
/// neighbouring points, so that their stores coalesce whatever the output's alignment.
template <class Side>
struct Span {
  Index first;  // The tile's first point.
  int count;    // The tile's points that exist.
  int thread;

  METRIKOS_INLINE int offset(int slot) const { return thread + slot * Side::threads; }

  /// Slots past the end repeat the last point: a formula only ever sees real pairs.
  METRIKOS_INLINE Index clamped(int tile_offset) const {
    return first + (tile_offset < count ? tile_offset : count - 1);
  }

  /// This thread's slots that hold a point of their own.
  METRIKOS_INLINE int live_slots() const { return ceil_div(count - thread, Side::threads); }

  /// The slots to compute: whole blocks, and a constant if they are all in registers.
  METRIKOS_INLINE int slots() const {
    if constexpr (Side::slots == Side::block) {
      return Side::slots;
    } else {
      return ceil_div(count, Side::threads * Side::block) * Side::block;
    }
  }
};

/// A thread's span of the tile that starts at point `first` of so many.
template <class Side>
METRIKOS_INLINE Span<Side> span_of(Index first, Index points, unsigned thread) {
  const int count = points - first < Side::points ? int(points - first) : Side::points;
  return {first, count, int(thread % Side::threads)};
}

template <class Tile>
struct Patch {
  Span<typename Tile::Rows> rows;
  Span<typename Tile::Columns> columns;
  int rank;  // Within the team.

  /// Calls `visit(row slot, column slot)` for the slots to compute.
  template <class Visit>
  METRIKOS_INLINE void for_each(const Visit& visit) const {
    const int row_slots = rows.slots();
    const int column_slots = columns.slots();
    METRIKOS_DEVICE_UNROLL()
    for (int r = 0; r < row_slots; ++r) {
      METRIKOS_VECTORIZE
      for (int c = 0; c < column_slots; ++c) visit(r, c);
    }
  }
};

/// One value for each pair of a patch.
template <class Tile, class Value>
using PatchValues = Cells<Value, Tile::Rows::slots, Tile::Columns::slots>;

/// A tile's first points of x and of y.
struct TileCorner {
  Index row;
  Index column;
};

/// Tiles that one kernel leaves to the next, in no particular order. If a first sample of the tiles
/// leaves too many, the list stands for all.
struct TileList {
  TileCorner* corners;
  int* count;
  int* count_in_sample;
  int most_in_sample;

  METRIKOS_INLINE bool is_everything() const { return *count_in_sample > most_in_sample; }

  METRIKOS_INLINE void add(TileCorner corner, bool is_sample) const {
    corners[Kokkos::atomic_fetch_add(count, 1)] = corner;
    if (is_sample) Kokkos::atomic_fetch_add(count_in_sample, 1);
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
