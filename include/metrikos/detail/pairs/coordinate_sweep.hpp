#pragma once

#include <cmath>

#include <metrikos/detail/backend/team.hpp>
#include <metrikos/detail/pairs/cascade.hpp>
#include <metrikos/detail/pairs/feed.hpp>
#include <metrikos/detail/pairs/lanes.hpp>
#include <metrikos/detail/pairs/measure.hpp>
#include <metrikos/detail/pairs/panel.hpp>
#include <metrikos/metrics/formula.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// Fills a patch's states by streaming the points' coordinates through scratch, a chunk at a time.
template <class Tile, class T, class Formula>
struct CoordinateSweep {
  static_assert(run_length % (2 * Tile::depth) == 0);

  using State = state_t<Formula, T>;
  using States = PatchValues<Tile, State>;
  using Panels = PanelPair<T, Tile, Tile::depth>;

  struct Scratch {
    Panels chunks[2];  // One is read while the other fills.
  };

  Matrix<const T> x;
  Matrix<const T> y;
  Formula formula;

  template <class Team>
  METRIKOS_INLINE void accumulate(const Team& team, const Patch<Tile>& patch, Scratch& scratch,
                                  Cascade<States>& cascade, States& states) const {
    Feed<T, Rows, Tile::depth, Tile::team_size> x_feed(x, patch.rows, patch.rank);
    Feed<T, Columns, Tile::depth, Tile::team_size> y_feed(y, patch.columns, patch.rank);
    const auto start_loading = [&](int k, int remaining) {
      x_feed.start_next(chunk_at(k, scratch).x, remaining);
      y_feed.start_next(chunk_at(k, scratch).y, remaining);
    };
    // Counts within a run are ints: 64-bit ones would cost a GPU a few percent.
    const auto ahead_of = [&](Index first) {
      return x.columns - first < 2 * run_length ? int(x.columns - first) : 2 * run_length;
    };

    start_loading(0, ahead_of(0));
    for (Index run = 0;; ++run) {
      const int ahead = ahead_of(run * run_length);
      if (is_one_block || ahead == 0)
        patch.for_each([&](int r, int c) { states.at[r][c] = State{}; });
      METRIKOS_DEVICE_UNROLL(1)
      for (int k = 0; k < (ahead < run_length ? ahead : run_length); k += Tile::depth) {
        finish_copies(team);
        start_loading(k + Tile::depth, ahead - k - Tile::depth);
        add_chunk(patch, chunk_at(k, scratch), run * run_length + k,
                  ahead - k < Tile::depth ? ahead - k : Tile::depth, states);
      }
      const bool is_last = ahead <= run_length;
      if (run > 0 || !is_last) cascade.carry(formula, patch, run, is_last, states);
      if (is_last) return;
    }
  }

  /// Whether this thread's share of the tile's coordinates has one so small that its gap to
  /// another could vanish in the state. If none does, a state of 0 is exact.
  METRIKOS_INLINE bool gaps_could_vanish([[maybe_unused]] const Patch<Tile>& patch) const {
    if constexpr (std::is_floating_point_v<T>) {
      return has_faint_coordinate(x, patch.rows, patch.rank) ||
             has_faint_coordinate(y, patch.columns, patch.rank);
    } else {
      return false;
    }
  }

  METRIKOS_INLINE double rescue([[maybe_unused]] Index i, [[maybe_unused]] Index j) const {
    if constexpr (is_unfinished<Formula>) {
      return Float<double>::infinity;
    } else {
      return rescued<T>(formula, x.row(i), y.row(j), x.columns);
    }
  }

 private:
  using Rows = typename Tile::Rows;
  using Columns = typename Tile::Columns;
  using Block = State[Rows::block][Columns::block];

  /// Otherwise the states are in memory, and a run's first chunk does not read them.
  static constexpr bool is_one_block =
      Rows::slots == Rows::block && Columns::slots == Columns::block;

  static METRIKOS_INLINE Panels& chunk_at(int k, Scratch& scratch) {
    return scratch.chunks[unsigned(k) / Tile::depth % 2];
  }

  METRIKOS_INLINE void add_chunk(const Patch<Tile>& patch, const Panels& panels, Index first,
                                 int length, States& states) const {
    const int row_slots = patch.rows.slots();
    const int column_slots = patch.columns.slots();
    // While a host computes, memory delivers the next tile of a dense y, a little for each step.
    constexpr Index bytes = sizeof(T);
    [[maybe_unused]] const Index next_tile =
        ((patch.columns.first + Columns::points) * y.row_stride + first * Columns::points) * bytes;
    for (int column = 0; column < column_slots; column += Columns::block) {
      for (int row = 0; row < row_slots; row += Rows::block) {
        Block block;
        if (!is_one_block && first % run_length == 0) {
          for_block([&](int r, int c) { block[r][c] = State{}; });
        } else {
          for_block([&](int r, int c) { block[r][c] = states.at[row + r][column + c]; });
        }
        const auto add = [&](const auto& y_panel, int k) METRIKOS_INLINE_LAMBDA {
          add_coordinate(patch, panels.x, y_panel, row, column, first, k, block);
        };
        if (Tile::unroll > 1 && length == Tile::depth) {
          const auto& y_panel = panels.y.for_whole_pass(patch.columns.thread);
          METRIKOS_DEVICE_UNROLL(Tile::unroll)
          for (int k = 0; k < Tile::depth; ++k) add(y_panel, k);
        } else {
          METRIKOS_DEVICE_UNROLL(1)
          for (int k = 0; k < length; ++k) {
            add(panels.y, k);
            if constexpr (!is_one_block)
              prefetch_on_host(y.data, next_tile + (column * length + k * Columns::block) * bytes,
                               Columns::block * bytes);
          }
        }
        for_block([&](int r, int c) { states.at[row + r][column + c] = block[r][c]; });
      }
    }
  }

  /// Unrolled, since GCC would turn loops that copy into narrow moves that stall.
  template <class Visit>
  static METRIKOS_INLINE void for_block(const Visit& visit) {
    METRIKOS_UNROLL
    for (int r = 0; r < Rows::block; ++r) {
      METRIKOS_UNROLL
      for (int c = 0; c < Columns::block; ++c) visit(r, c);
    }
  }

  /// Adds coordinate `k` of a chunk to the block whose corner is at slots (row, column).
  template <class XPanel, class YPanel>
  METRIKOS_INLINE void add_coordinate(const Patch<Tile>& patch, const XPanel& x_panel,
                                      const YPanel& y_panel, int row, int column, Index first,
                                      int k, Block& block) const {
    METRIKOS_UNROLL
    for (int c = 0; c < Columns::block; c += Columns::lanes) {
      const auto& v = y_panel.packet(k, patch.columns.thread, column + c);
      METRIKOS_UNROLL
      for (int first_row = 0; first_row < Rows::block; first_row += Rows::lanes) {
        const auto& u = x_panel.packet(k, patch.rows.thread, row + first_row);
        METRIKOS_UNROLL
        for (int r = 0; r < Rows::lanes; ++r)
          step_lanes(formula, &block[first_row + r][c], u.lane[r], v, first + k);
      }
    }
  }

  template <class Side>
  METRIKOS_INLINE bool has_faint_coordinate(const Matrix<const T>& points, const Span<Side>& span,
                                            int rank) const {
    constexpr int along_row = Tile::depth < Tile::team_size ? Tile::depth : Tile::team_size;
    int faint = 0;
    for (int point = rank / along_row; point < span.count; point += Tile::team_size / along_row) {
      METRIKOS_DEVICE_UNROLL(2)
      for (Index k = rank % along_row; k < points.columns; k += along_row) {
        const T value = points(span.first + point, k);
        State of_least_gap{};
        State of_unit_gap{};  // Zero if the coordinate has no weight.
        step(formula, of_least_gap, value * (Float<T>::epsilon / 2), T(0), k);
        step(formula, of_unit_gap, T(1), T(0), k);
        faint |= (value != 0) & !(of_least_gap >= Float<T>::min_normal) & (of_unit_gap != 0);
      }
    }
    return faint != 0;
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
