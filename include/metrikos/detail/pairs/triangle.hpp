// Copies between a square matrix and its condensed upper triangle, a tile at a time.
#pragma once

#include <metrikos/core/condensed.hpp>
#include <metrikos/core/descriptors.hpp>
#include <metrikos/detail/backend/team.hpp>
#include <metrikos/ops/promotion.hpp>

namespace metrikos::detail {

/// Of the two element types, the one that is const is the source's.
template <class InSquare, class InList, int Side, int TeamSize>
struct TriangleKernel {
  static constexpr bool expands = std::is_const_v<InList>;
  static constexpr int scratch_level = TeamSize == 1 ? 1 : 0;
  using From = std::remove_const_t<std::conditional_t<expands, InList, InSquare>>;

  struct Scratch {
    From at[Side][Side + 1];
  };

  Matrix<InSquare> square;
  Vector<InList> list;
  unsigned tiles;  // Along a side.

  /// Each long row of tiles shares a line of teams with a short one.
  Index teams() const { return Index(tiles + 1) / 2 * (tiles + 1); }

  template <class Team>
  METRIKOS_INLINE void operator()(const Team& team) const {
    const unsigned line = unsigned(team.league_rank()) / (tiles + 1);
    const unsigned place = unsigned(team.league_rank()) % (tiles + 1);
    const bool is_long = line + place < tiles;
    const unsigned row = is_long ? line : tiles - 1 - line;
    if (!is_long && row == line) return;
    const Tile tile{Index(row) * Side, Index(is_long ? line + place : place - 1) * Side,
                    square.rows, unsigned(team.team_rank())};
    auto& held = team_storage<Scratch, scratch_level>(team)->at;

    if constexpr (expands) {
      along<true>(tile,
                  [&](int r, int c, Index i, Index j) { start_copy(&held[r][c], &entry(i, j)); });
      finish_copies(team);
      const auto value = [&](int r, int c) { return convert<InSquare>(held[r][c]); };
      along<true>(tile, [&](int r, int c, Index i, Index j) { square(i, j) = value(r, c); });
      along<false>(tile, [&](int r, int c, Index i, Index j) { square(j, i) = value(r, c); });
      for (Index i = tile.top + tile.rank;
           tile.top == tile.left && i < tile.top + Side && i < tile.n; i += TeamSize)
        square(i, i) = InSquare(0);
    } else {
      const auto load = [&](int r, int c, Index i, Index j) {
        start_copy(&held[r][c], &square(i, j));
      };
      if (square.is_row_major()) {
        along<true>(tile, load);
      } else {
        along<false>(tile, load);
      }
      finish_copies(team);
      along<true>(
          tile, [&](int r, int c, Index i, Index j) { entry(i, j) = convert<InList>(held[r][c]); });
    }
  }

 private:
  struct Tile {
    Index top;
    Index left;
    Index n;
    unsigned rank;
  };

  METRIKOS_INLINE InList& entry(Index i, Index j) const {
    return list[condensed_row_start(square.rows, i) + j];
  }

  /// Visits the tile's pairs i < j, with neighbouring threads along its rows or down its columns.
  template <bool Rows, class Visit>
  static METRIKOS_INLINE void along(const Tile& tile, const Visit& visit) {
    constexpr int lanes = TeamSize < 32 ? TeamSize : 32;
    METRIKOS_DEVICE_UNROLL()
    for (int round = 0; round < Side; round += TeamSize / lanes) {
      METRIKOS_DEVICE_UNROLL()
      for (int turn = 0; turn < Side; turn += lanes) {
        const int slow = round + int(tile.rank % TeamSize / lanes);
        const int fast = turn + int(tile.rank % lanes);
        const int r = Rows ? slow : fast;
        const int c = Rows ? fast : slow;
        if (tile.top + r < tile.left + c && tile.left + c < tile.n)
          visit(r, c, tile.top + r, tile.left + c);
      }
    }
  }
};

}  // namespace metrikos::detail
