// The dot products of a square tile of pairs, in the registers of a team.
#pragma once

#include <metrikos/detail/backend/team.hpp>
#include <metrikos/detail/pairs/cascade.hpp>
#include <metrikos/detail/products/operands.hpp>
#include <metrikos/metrics/norms.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// Each side has `Groups` groups of points, which `Down` by `Across` warps take in turn, and
/// `Resident` teams should fit on a multiprocessor. `Stages` steps are in scratch at a time. Sums
/// are set aside every `RunDepth` coordinates, and finished in `Bands`, `RowsAtOnce` by each warp.
template <class AtomType, int Groups, int Down, int Across, int Resident, int Bands, int Stages,
          int RowsAtOnce, int RunDepth = 512>
struct ProductTile {
  using Atom = AtomType;
  using T = typename Atom::Sum;
  static constexpr int groups = Groups;
  static constexpr int points = Groups * Atom::points;
  static constexpr int warps_down = Down;
  static constexpr int warps_across = Across;
  static constexpr int warps = Down * Across;
  static constexpr int team_size = warps * Atom::lanes;
  static constexpr int resident = Resident;
  static constexpr int run_steps = RunDepth / Atom::depth;
  static constexpr int rows_at_once = RowsAtOnce;
  static constexpr int bands = Bands;
  static constexpr int stages = Stages;
  static_assert(Groups % warps == 0 && run_steps % (2 * Stages) == 0);

  /// A warp's share, in groups.
  static constexpr int rows = Groups / Down;
  static constexpr int columns = Groups / Across;
  using Sums = Cells<T, rows, columns * Atom::sums>;

  struct Place {
    unsigned warp;
    unsigned lane;

    METRIKOS_INLINE int row_group(int row) const { return row * Down + int(warp / Across); }
    METRIKOS_INLINE int column_group(int column) const {
      return column * Across + int(warp % Across);
    }
  };
};

template <class Tile>
class TileProduct {
  using Atom = typename Tile::Atom;
  using T = typename Tile::T;
  using Sums = typename Tile::Sums;

 public:
  struct Stage {
    Fragment<T> x[Tile::groups][2][Atom::lanes];
    Fragment<T> y[Tile::groups][2][Atom::lanes];
  };

  struct Scratch {
    alignas(cache_line_bytes) Stage stages[Tile::stages];
  };

  METRIKOS_INLINE TileProduct(const Operand<Atom>& x, const Operand<Atom>& y, Index tile_row,
                              Index tile_column, typename Tile::Place place)
      : place_(place),
        x_(x.fragments + tile_row * x.steps * step_fragments + first_copied()),
        y_(y.fragments + tile_column * y.steps * step_fragments + first_copied()) {}

  /// With `SkipsLow`, a stage holds the high planes of two steps.
  template <bool SkipsLow, class Team>
  METRIKOS_INLINE void sum(const Team& team, int steps, Scratch& scratch, Sums& sums) {
    constexpr int run_stages = Tile::run_steps / (SkipsLow ? 2 : 1);
    int ahead = SkipsLow ? (steps + 1) / 2 : steps;
    METRIKOS_UNROLL
    for (int number = 0; number < Tile::stages; ++number)
      start_loading<SkipsLow>(scratch.stages[number], number < ahead);
    finish_copies<Tile::stages - 1>(team);
    Planes x = x_planes(scratch.stages[0], 0);
    Planes y[Tile::columns];
    METRIKOS_UNROLL
    for (int c = 0; c < Tile::columns; ++c) y[c] = y_planes(scratch.stages[0], c);

    Cascade<Sums, 2> cascade;
    for (int run = 0;; ++run) {
      sums.for_each([&](int r, int c) { sums.at[r][c] = 0; });
      METRIKOS_DEVICE_UNROLL(1)
      for (int number = 0; number < run_stages && ahead > 0; ++number, --ahead) {
        Stage& stage = scratch.stages[unsigned(number) % Tile::stages];
        const Stage& next = scratch.stages[unsigned(number + 1) % Tile::stages];
        METRIKOS_UNROLL
        for (int r = 0; r < Tile::rows; ++r) {
          // The last row's products hide the loads from the next stage.
          const bool is_last = r + 1 == Tile::rows;
          if (is_last) {
            finish_copies<Tile::stages - 2>(team);
            start_loading<SkipsLow>(stage, ahead > Tile::stages);
          }
          const Planes next_x = is_last ? x_planes(next, 0) : x_planes(stage, r + 1);
          METRIKOS_UNROLL
          for (int c = 0; c < Tile::columns; ++c) {
            add_step<Atom, SkipsLow>(x.of, y[c].of, &sums.at[r][c * Atom::sums]);
            if (is_last) y[c] = y_planes(next, c);
          }
          x = next_x;
        }
      }
      const bool is_last = ahead == 0;
      if (run > 0 || !is_last) cascade.carry(IntegerPowerSum<2, 1>{}, sums, run, is_last, sums);
      if (is_last) return;
    }
  }

 private:
  static constexpr int step_fragments = Tile::groups * 2 * Atom::lanes;

  struct Planes {
    Fragment<T> of[2];
  };

  METRIKOS_INLINE unsigned first_copied() const {
    return place_.warp * (step_fragments / Tile::warps) + place_.lane;
  }

  METRIKOS_INLINE Planes x_planes(const Stage& stage, int row) const {
    const auto& group = stage.x[place_.row_group(row)];
    return {{group[0][place_.lane], group[1][place_.lane]}};
  }

  METRIKOS_INLINE Planes y_planes(const Stage& stage, int column) const {
    const auto& group = stage.y[place_.column_group(column)];
    return {{group[0][place_.lane], group[1][place_.lane]}};
  }

  template <bool SkipsLow>
  METRIKOS_INLINE void start_loading(Stage& stage, bool exists) {
    constexpr int plane_stride = SkipsLow ? step_fragments : Atom::lanes;
    if (exists) {
      METRIKOS_UNROLL
      for (int turn = 0; turn < Tile::groups / Tile::warps; ++turn) {
        const unsigned group = place_.warp * (Tile::groups / Tile::warps) + turn;
        METRIKOS_UNROLL
        for (int plane = 0; plane < 2; ++plane) {
          const int offset = turn * 2 * Atom::lanes + plane * plane_stride;
          start_copy<Cache::bypass>(&stage.x[group][plane][place_.lane], x_ + offset);
          start_copy<Cache::bypass>(&stage.y[group][plane][place_.lane], y_ + offset);
        }
      }
    }
    seal_copies();
    x_ += (SkipsLow ? 2 : 1) * step_fragments;
    y_ += (SkipsLow ? 2 : 1) * step_fragments;
  }

  typename Tile::Place place_;
  const Fragment<T>* x_;
  const Fragment<T>* y_;
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
