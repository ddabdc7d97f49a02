// Copies between a square matrix and its condensed upper triangle, a tile at a time.
//
// A GPU is slow to write a memory sector that two teams share. So a team also loads a halo beyond
// its tile, and shifts each line that it writes to the next multiple of the halo's size.
#pragma once

#include <cstdint>

#include <metrikos/core/condensed.hpp>
#include <metrikos/core/descriptors.hpp>
#include <metrikos/detail/backend/simd.hpp>
#include <metrikos/detail/backend/team.hpp>
#include <metrikos/ops/promotion.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// Of the two element types, the one that is const is the source's.
template <class InSquare, class InList, int Side, int TeamSize>
struct TriangleKernel {
  static constexpr bool expands = std::is_const_v<InList>;
  using From = std::remove_const_t<std::conditional_t<expands, InList, InSquare>>;
  static constexpr int halo = sizeof(From) == 8 ? 4 : 8;

  static_assert(Side % halo == 0);

  struct Scratch {
    From at[Side + halo][Side + halo + 1];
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
    if (!is_long && 2 * line + 1 == tiles) return;
    const Index top = Index(is_long ? line : tiles - 1 - line) * Side;
    const Index left = Index(is_long ? line + place : place - 1) * Side;
    const Tile tile{top, left, square.rows, unsigned(team.team_rank()) % TeamSize};
    auto& held = team_storage<Scratch>(team)->at;

    // A line's elements are counted from the tile's edge.
    const auto square_row = [&](int r) {
      return Vector<InSquare>{&square(top + r, left), 0, square.column_stride};
    };
    const auto list_row = [&](int r) {
      return Vector<InList>{&list[condensed_row_start(square.rows, top + r) + left], 0,
                            list.stride};
    };
    const auto load = [&](const From& element, int r, int c) { start_copy(&held[r][c], &element); };
    const auto store = [&](auto& element, int r, int c) {
      element = convert<std::decay_t<decltype(element)>>(held[r][c]);
    };

    if constexpr (expands) {
      for_lines<true, false>(tile, Side + halo, list_row, load);
      finish_copies(team);
      for_lines<true, true>(tile, Side, square_row, store);
      for_lines<false, true>(
          tile, Side,
          [&](int c) {
            return Vector<InSquare>{&square(left + c, top), 0, square.column_stride};
          },
          store);
      for (int r = int(tile.rank); top == left && r < Side && top + r < tile.n; r += TeamSize)
        square(top + r, top + r) = InSquare(0);
    } else {
      if (square.is_row_major()) {
        for_lines<true, false>(tile, Side, square_row, load);
      } else {
        for_lines<false, false>(
            tile, Side + halo,
            [&](int c) {
              return Vector<InSquare>{&square(top, left + c), 0, square.row_stride};
            },
            load);
      }
      finish_copies(team);
      for_lines<true, true>(tile, Side, list_row, store);
    }
  }

 private:
  struct Tile {
    Index top;
    Index left;
    Index n;
    unsigned rank;
  };

  /// Calls `visit(element, r, c)` for the pairs i < j in `count` of the tile's rows or columns.
  template <bool Rows, bool Writes, class LineAt, class Visit>
  static METRIKOS_INLINE void for_lines(const Tile& tile, int count, const LineAt& line_at,
                                        const Visit& visit) {
    constexpr int lanes = TeamSize < 16 ? TeamSize : 16;
    constexpr int far = 2 * (Side + halo);
    const int lead = tile.left - tile.top < far ? int(tile.left - tile.top) : far;
    const int columns = tile.n - tile.left < far ? int(tile.n - tile.left) : far;
    const int lines = Rows ? columns + lead - 1 : columns;
    const bool is_first = Rows ? lead == 0 : tile.top == 0;

    METRIKOS_DEVICE_UNROLL(1)
    for (int line = int(tile.rank / lanes); line < (count < lines ? count : lines);
         line += TeamSize / lanes) {
      const auto elements = line_at(line);
      const int shift =
          Writes ? int(-(reinterpret_cast<std::uintptr_t>(elements.data) / sizeof(*elements.data)) %
                       halo)
                 : halo;
      const int begin = Writes && !is_first ? shift : 0;
      const int low = Rows ? line + 1 - lead : 0;
      const int high = Rows ? columns : line + lead;
      const int end = Side + shift < high ? Side + shift : high;
      const auto visit_at = [&](int along) {
        visit(elements[along], Rows ? line : along, Rows ? along : line);
      };
      if constexpr (TeamSize == 1) {
        constexpr Index bytes = sizeof(*elements.data);
        if (line + 4 < lines) prefetch_on_host(line_at(line + 4).data, 0, (Side + halo) * bytes);
        METRIKOS_VECTORIZE
        for (int along = low < begin ? begin : low; along < end; ++along) visit_at(along);
      } else {
        METRIKOS_DEVICE_UNROLL()
        for (int turn = 0; turn < Side + halo; turn += lanes) {
          const int along = begin + turn + int(tile.rank % lanes);
          if (low <= along && along < end) visit_at(along);
        }
      }
    }
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
