// Sums of squared gaps as |x|² + |y|² - 2x·y, for the pairs where little cancels. A tile measures
// its few other pairs by subtracting first, or leaves all of itself to the register-tile kernel.
#pragma once

#include <cstdint>

#include <metrikos/detail/backend/words.hpp>
#include <metrikos/detail/pairs/tile.hpp>
#include <metrikos/detail/products/estimate.hpp>
#include <metrikos/detail/products/multiply.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

template <class Tile, class Formula, class Consumer>
struct ProductsKernel {
  using Atom = typename Tile::Atom;
  using T = typename Tile::T;
  static constexpr unsigned sample_stride = 67;
  static constexpr int most_doubts = Tile::points * Tile::points / 32;

  // Products leave the registers a band of rows at a time, so that they are stored in long runs.
  using Columns = Side<Atom::lanes, Tile::points / Atom::lanes, Tile::points / Atom::lanes, 1>;
  static constexpr int bands = Tile::bands;
  static constexpr int band_rows = Tile::points / bands;

  struct Scratch {
    union {
      typename TileProduct<Tile>::Scratch operands;
      // The padding spreads a fragment's rows over the banks.
      alignas(16) T band[band_rows][Tile::points + 8];
    };
    PointSize<T> sizes[2][Tile::points];
    std::uint16_t doubts[most_doubts];  // Pairs, as row * Tile::points + column.
    int doubt_count;
  };

  Matrix<const T> x;
  Matrix<const T> y;
  Operand<Atom> x_operand;
  Operand<Atom> y_operand;
  const int* has_low_parts;
  Formula formula;
  Consumer consumer;
  int doubt_limit;    // A tile with more gives up...
  TileList given_up;  // ...and enters itself here.
  bool mirrors;       // x is y, and each tile above the diagonal fills its twin too.
  int sweep_log2;
  bool has_sample;  // Every `sample_stride`-th tile has an earlier launch...
  bool is_sample;   // ...which may be this one.

  template <class Team>
  METRIKOS_INLINE void operator()(const Team& team) const {
    const unsigned number = team.league_rank() * (is_sample ? sample_stride : 1);
    const Corner corner = corner_of(number);
    if (corner.row >= x.rows || (corner.column < corner.row && (mirrors || consumer.upper_only)))
      return;
    if (!is_sample && has_sample && (number % sample_stride == 0 || given_up.is_everything()))
      return;
    const bool skips_low = is_split<T> && *has_low_parts == 0;
    Scratch& scratch = *team_storage<Scratch>(team);
    const unsigned rank = team.team_rank();
    const Place place{Atom::same_in_warp(rank / Atom::lanes) % Tile::warps, rank % Atom::lanes};

    METRIKOS_DEVICE_UNROLL(1)
    for (unsigned i = rank; i < Tile::points; i += Tile::team_size) {
      start_copy(&scratch.sizes[0][i], x_operand.sizes + corner.row + i);
      start_copy(&scratch.sizes[1][i], y_operand.sizes + corner.column + i);
    }
    if (rank == 0) scratch.doubt_count = 0;

    typename Tile::Sums sums;
    TileProduct<Tile> product(x_operand, y_operand, corner.row / Tile::points,
                              corner.column / Tile::points, place);
    const auto steps = int(ceil_div<unsigned>(x.columns, Atom::depth));
    if (skips_low) {  // NOLINT(bugprone-branch-clone): the two differ for floats.
      product.template sum<is_split<T>>(team, steps, scratch.operands, sums);
    } else {
      product.template sum<false>(team, steps, scratch.operands, sums);
    }
    team.team_barrier();

    const bool has_twin = mirrors && corner.row != corner.column;
    bool is_done = emit<false>(team, corner, place, sums, consumer, scratch);
    if (is_done && mirrors) {  // On the diagonal, this overwrites the upper triangle.
      Consumer twin = consumer;
      twin.upper_only = !has_twin;
      emit<true>(team, Corner{corner.column, corner.row}, place, sums, twin, scratch);
    }
    is_done = is_done && settle_doubts(team, corner, scratch);
    if (!is_done && rank == 0) {
      given_up.add(TileCorner{corner.row, corner.column}, is_sample);
      if (has_twin) given_up.add(TileCorner{corner.column, corner.row}, is_sample);
    }
  }

 private:
  using Place = typename Tile::Place;
  static constexpr int warp_rows = band_rows / Tile::warps;
  static constexpr int rows_at_once = Tile::rows_at_once;
  static_assert(rows_at_once * Columns::slots <= 32);

  struct Corner {  // Registers are scarce here, and 2^31 points are too many for this path anyway.
    int row;
    int column;
  };

  /// Teams go down 2^sweep_log2 tiles before they move across, so that their operands stay in the
  /// cache.
  METRIKOS_INLINE Corner corner_of(unsigned number) const {
    const auto across = unsigned(y_operand.groups) / Tile::groups;
    const unsigned column = number >> sweep_log2;
    const unsigned row = (column / across << sweep_log2) + (number & ((1U << sweep_log2) - 1));
    return {int(row) * Tile::points, int(column % across) * Tile::points};
  }

  /// Hands the consumer the tile, or its transpose. Returns false if it has too many doubts.
  template <bool Transposed, class Team>
  METRIKOS_INLINE bool emit(const Team& team, Corner corner, Place place,
                            const typename Tile::Sums& sums, const Consumer& sink,
                            Scratch& scratch) const {
    METRIKOS_DEVICE_UNROLL(1)
    for (int band = 0; band < bands; ++band) {
      METRIKOS_UNROLL
      for (int known = 0; known < bands; ++known) {  // Registers need constant indices.
        if (known == band) spill<Transposed>(known, place, sums, scratch);
      }
      team.team_barrier();
      const bool has_room = emit_band<Transposed>(band, corner, place, sink, scratch);
      if (team_any<Tile::team_size>(team, !has_room)) return false;
    }
    return true;
  }

  template <bool Transposed>
  static METRIKOS_INLINE void spill(int band, Place place, const typename Tile::Sums& sums,
                                    Scratch& scratch) {
    sums.for_each([&](int r, int slot) {
      const int c = slot / Atom::sums;
      // Warps take groups in turn, so a band is a few rounds of them, or part of one.
      constexpr int round = (Transposed ? Tile::warps_across : Tile::warps_down) * Atom::points;
      const int start = (Transposed ? c : r) * round - band * band_rows;
      if (start + round <= 0 || start >= band_rows) return;
      const int i = place.row_group(r) * Atom::points + Atom::row_of(place.lane, slot % Atom::sums);
      const int j =
          place.column_group(c) * Atom::points + Atom::column_of(place.lane, slot % Atom::sums);
      const int row = (Transposed ? j : i) - band * band_rows;
      if (band_rows % round != 0 && unsigned(row) >= band_rows) return;
      if constexpr (Transposed) {
        scratch.band[row][i] = sums.at[r][slot];
      } else if (slot % 2 == 0) {
        *reinterpret_cast<Packet<T, 2>*>(&scratch.band[row][j]) = {sums.at[r][slot],
                                                                   sums.at[r][slot + 1]};
      }
    });
  }

  template <bool Transposed>
  METRIKOS_INLINE bool emit_band(int band, Corner corner, Place place, const Consumer& sink,
                                 Scratch& scratch) const {
    const auto columns = span_of<Columns>(corner.column, y.rows, place.lane);
    PointSize<T> v[Columns::slots];
    METRIKOS_UNROLL
    for (int c = 0; c < Columns::slots; ++c) v[c] = scratch.sizes[!Transposed][columns.offset(c)];
    const auto pair_at = [&](int row, int c) {
      return Estimate<Formula, T>(scratch.sizes[Transposed][band * band_rows + row], v[c],
                                  scratch.band[row][columns.offset(c)]);
    };

    const int first = int(place.warp) * warp_rows;
    const Index i = corner.row + band * band_rows + first;
    const int live = x.rows - i < warp_rows ? int(x.rows - i) : warp_rows;
    auto writer = sink.rows(i, 1, i + warp_rows - 1, columns);
    METRIKOS_DEVICE_UNROLL(1)
    for (int done = 0; done < live; done += rows_at_once) {
      T distances[rows_at_once][Columns::slots];
      bool all_trusted = true;
      Cells<T, rows_at_once, Columns::slots>::for_each([&](int r, int c) {
        const auto estimate = pair_at(first + done + r, c);
        all_trusted &= estimate.is_trusted;
        distances[r][c] = estimate.distance(formula, x.columns);
      });
      if (writer.is_whole && done + rows_at_once <= live) {
        METRIKOS_UNROLL
        for (const auto& row : distances) writer.put_whole(row);
      } else {
        METRIKOS_UNROLL
        for (int r = 0; r < rows_at_once; ++r) {
          if (done + r < live) writer.put(distances[r]);
        }
      }
      if (Transposed || all_trusted) continue;

      METRIKOS_FORGET_LOADS;  // Keeping what was read above would take too many registers.
      std::uint32_t cells = 0;
      Cells<T, rows_at_once, Columns::slots>::for_each([&](int r, int c) {
        cells |= pair_at(first + done + r, c).is_trusted ? 0U : 1U << (r * Columns::slots + c);
      });
      if (!note_doubts(cells, band * band_rows + first + done, columns, scratch)) return false;
    }
    return true;
  }

  METRIKOS_INLINE bool note_doubts(std::uint32_t cells, int top, const Span<Columns>& columns,
                                   Scratch& scratch) const {
    int next = Kokkos::atomic_fetch_add(&scratch.doubt_count, popcount(cells));
    if (next + popcount(cells) > doubt_limit) return false;
    for (; cells != 0; cells &= cells - 1) {
      const int cell = popcount(~cells & (cells - 1));
      scratch.doubts[next++] = std::uint16_t((top + cell / Columns::slots) * Tile::points +
                                             columns.offset(cell % Columns::slots));
    }
    return true;
  }

  /// Returns false if a pair needs rescue from overflow or underflow.
  template <class Team>
  METRIKOS_INLINE bool settle_doubts(const Team& team, Corner corner,
                                     const Scratch& scratch) const {
    const int count = scratch.doubt_count;
    if (count == 0) return true;
    int lanes = 1;  // For each pair.
    while (lanes < Atom::lanes && lanes * batch < x.columns) lanes *= 2;
    const int lane = team.team_rank() & (lanes - 1);

    bool needs_rescue = false;
    METRIKOS_DEVICE_UNROLL(1)
    for (int first = 0; first < count; first += Tile::team_size / lanes) {
      const int number = first + team.team_rank() / lanes;
      const unsigned doubt = scratch.doubts[number < count ? number : 0];
      const Index i = corner.row + doubt / Tile::points;
      const Index j = corner.column + doubt % Tile::points;
      const bool exists = number < count && i < x.rows && j < y.rows;
      const double sum = Atom::sum_over(lanes, exists ? squared_gaps(i, j, lane, lanes) : 0);
      if (!exists || lane != 0) continue;

      needs_rescue |= sum != 0 && !IntegerPowerSum<2, 1>{}.in_range(T(sum));
      const T distance = formula.finish(T(sum), x.columns);
      consumer.put(i, j, distance);
      if (mirrors) consumer.put(j, i, distance);
    }
    return !team_any<Tile::team_size>(team, needs_rescue);
  }

  static constexpr int batch = 8;

  METRIKOS_INLINE double squared_gaps(Index i, Index j, int lane, int lanes) const {
    const T* u = &x(i, 0) + lane * x.column_stride;
    const T* v = &y(j, 0) + lane * y.column_stride;
    const Index u_step = lanes * x.column_stride;
    const Index v_step = lanes * y.column_stride;
    LongSum<T> sum{};
    METRIKOS_DEVICE_UNROLL(1)
    for (int ahead = int(x.columns) - lane; ahead > 0; ahead -= batch * lanes) {
      T us[batch];
      T vs[batch];
      METRIKOS_UNROLL
      for (int own = 0; own < batch; ++own, u += u_step, v += v_step) {
        us[own] = own * lanes < ahead ? *u : 0;
        vs[own] = own * lanes < ahead ? *v : 0;
      }
      double part = 0;
      METRIKOS_UNROLL
      for (int own = 0; own < batch; ++own) part += visible_square(us[own] - vs[own]);
      sum.add(part);
    }
    return sum.value();
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
