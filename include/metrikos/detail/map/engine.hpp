// The map engine. Each iteration takes a stint of the output: a packet on a GPU, and on the host
// enough for one vectorised loop.
#pragma once

#include <algorithm>

#include <metrikos/detail/backend/divisor.hpp>
#include <metrikos/detail/map/operands.hpp>
#include <metrikos/ops/promotion.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// Which stint each iteration takes. Where an input's layout crosses the output's, neighbouring
/// iterations take a tile of `tile_rows` rows, so that both are read in whole memory sectors.
struct Itinerary {
  Index size;
  int skew = 0;     // The positions that the first stint lacks, so that the others are aligned.
  Index width = 0;  // Of a row, if there are tiles.
  Divisor tiles_across{};
  int tile_rows_log2 = 0;
  int tile_stints_log2 = 0;  // In a row of a tile.
  int burst_log2 = 0;        // Of those, so many go to consecutive iterations.

  template <int Length>
  METRIKOS_INLINE Stint stint(Index iteration) const {
    if (width == 0) return clipped(iteration * Length - skew, Length, 0, size);
    const auto take_bits = [&](int bits) {
      const Index taken = iteration & ((1 << bits) - 1);
      iteration >>= bits;
      return taken;
    };
    Index along = take_bits(burst_log2);
    Index row = take_bits(tile_rows_log2);
    along += take_bits(tile_stints_log2 - burst_log2) << burst_log2;
    const auto [tile_row, tile_column] = tiles_across.divide(iteration);
    along += tile_column << tile_stints_log2;
    row += tile_row << tile_rows_log2;

    // Stints start at multiples of their length, so that those of a dense array are aligned.
    const Index start = row * width;
    return clipped((Index(std::uint64_t(start) / Length) + along) * Length, Length, start,
                   start < size ? start + width : start);
  }

 private:
  static METRIKOS_INLINE Stint clipped(Index first, int length, Index low, Index high) {
    if (low <= first && first + length <= high) return {first, length};
    const Index last = first + length < high ? first + length : high;
    first = first < low ? low : first;
    return {first, last > first ? int(last - first) : 0};
  }
};

/// The second operand of a unary operation.
struct NoOperand {};

/// Lane i of the result, from some lanes of each operand.
template <class Op, class Out, bool IsUnary>
struct LaneFunction {
  Op op;

  template <class Xs, class Ys>
  METRIKOS_INLINE Out operator()(const Xs& xs, [[maybe_unused]] const Ys& ys, int i) const {
    if constexpr (IsUnary) {
      return convert<Out>(evaluate<Out>(op, xs[i]));
    } else {
      return convert<Out>(evaluate<Out>(op, xs[i], ys[i]));
    }
  }
};

template <class Op, class Out, class X, class Y>
struct MapProblem {
  using Result = Out;
  static constexpr std::size_t widest =
      std::max({sizeof(Out), sizeof(typename X::Element), sizeof(typename Y::Element)});

  LaneFunction<Op, Out, std::is_same_v<typename Y::Element, NoOperand>> function;
  ArrayOperand<Out> out;
  X x;
  Y y;
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
