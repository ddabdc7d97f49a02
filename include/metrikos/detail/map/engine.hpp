// The map engine. Each iteration takes a stint of the output: a packet on a GPU, and on the host
// enough for one vectorised loop.
#pragma once

#include <algorithm>

#include <metrikos/detail/map/operands.hpp>
#include <metrikos/ops/promotion.hpp>

namespace metrikos::detail {

/// Which stint each iteration takes. Where an input's layout crosses the output's, neighbouring
/// iterations take a tile of `tile_rows` rows, so that both are read in whole memory sectors.
struct Itinerary {
  Index size;
  Index lead = 0;   // How many positions ahead to prefetch, if any.
  Index width = 0;  // Of a row, if there are tiles.
  Index tiles_across = 0;
  int tile_rows_log2 = 0;
  int tile_stints_log2 = 0;  // In a row of a tile.
  int burst_log2 = 0;        // Of those, so many go to consecutive iterations.

  template <int Length>
  METRIKOS_INLINE Stint stint(Index iteration) const {
    if (width == 0) return clipped(iteration * Length, Length, 0, size);
    const auto take_bits = [&](int bits) {
      const Index taken = iteration & ((1 << bits) - 1);
      iteration >>= bits;
      return taken;
    };
    Index along = take_bits(burst_log2);
    Index row = take_bits(tile_rows_log2);
    along += take_bits(tile_stints_log2 - burst_log2) << burst_log2;
    const Index tile_row = iteration / tiles_across;
    along += (iteration - tile_row * tiles_across) << tile_stints_log2;
    row += tile_row << tile_rows_log2;

    // Stints start at multiples of their length, so that those of a dense array are aligned.
    const Index start = row * width;
    return clipped((start / Length + along) * Length, Length, start,
                   start < size ? start + width : start);
  }

 private:
  static METRIKOS_INLINE Stint clipped(Index first, int length, Index low, Index high) {
    const Index last = first + length < high ? first + length : high;
    first = first < low ? low : first;
    return {first, last > first ? int(last - first) : 0};
  }
};

/// The second operand of a unary operation.
struct NoOperand {};

template <class Op, class Out, class X, class Y>
struct MapProblem {
  using Result = Out;
  static constexpr std::size_t widest =
      std::max({sizeof(Out), sizeof(typename X::Element), sizeof(typename Y::Element)});

  Op op;
  ArrayOperand<Out> out;
  X x;
  Y y;

  template <class Xs, class Ys>
  METRIKOS_INLINE Out at(const Xs& xs, [[maybe_unused]] const Ys& ys, int i) const {
    if constexpr (std::is_same_v<typename Y::Element, NoOperand>) {
      return convert<Out>(evaluate<Out>(op, xs[i]));
    } else {
      return convert<Out>(evaluate<Out>(op, xs[i], ys[i]));
    }
  }
};

template <class Problem>
struct PacketMapKernel {
  static constexpr int length = 16 / int(Problem::widest);
  Problem problem;
  Itinerary itinerary;

  KOKKOS_FUNCTION void operator()(Index iteration) const {
    const Stint stint = itinerary.stint<length>(iteration);
    if (stint.count == 0) return;
    if (itinerary.lead > 0) {  // A thread's own loads are too few to keep memory busy.
      problem.x.prefetch_at(stint.first + itinerary.lead);
      problem.y.prefetch_at(stint.first + itinerary.lead);
    }
    const auto xs = problem.x.template load<length>(stint);
    const auto ys = problem.y.template load<length>(stint);
    Packet<typename Problem::Result, length> results;
    METRIKOS_UNROLL
    for (int i = 0; i < length; ++i) results.lane[i] = problem.at(xs, ys, i);
    problem.out.store(stint, results);
  }
};

template <class Problem>
struct HostMapKernel {
  static constexpr int length = 2048 / int(Problem::widest);
  Problem problem;
  Itinerary itinerary;

  void operator()(Index iteration) const {
    using Out = typename Problem::Result;
    const Stint stint = itinerary.stint<length>(iteration);
    if (stint.count == 0) return;
    typename decltype(problem.x)::Element x_buffer[length];
    typename decltype(problem.y)::Element y_buffer[length];
    Out buffer[length];
    const auto xs = problem.x.read(stint, x_buffer);
    const auto ys = problem.y.read(stint, y_buffer);
    Out* const own = problem.out.in_place(stint);

    Out* const results = own != nullptr ? own : buffer;
    METRIKOS_VECTORIZE
    for (int i = 0; i < stint.count; ++i) results[i] = problem.at(xs, ys, i);
    if (own == nullptr)
      problem.out.for_each(stint, [&](Out& element, int i) { element = buffer[i]; });
  }
};

}  // namespace metrikos::detail
