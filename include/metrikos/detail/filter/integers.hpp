// The filter on the host. Its vector units multiply twice as many 16-bit integers as floats, and
// add their products exactly.
#pragma once

#include <algorithm>
#include <cmath>

#include <metrikos/detail/filter/pass.hpp>
#include <metrikos/detail/products/host_block.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

using IntegerBlock = HostBlock<std::int32_t>;

/// Each point gets the unit in which its norm is 32000. Then no coordinate overflows 16 bits, and
/// no sum of products 32. An iteration takes `Together` points.
template <int Together, class Word>
struct RoundToIntegers {
  using Real = typename Decoded<Word>::Real;

  Rounding<Word> job;

  void operator()(Index item, const Squad& /*alone*/) const {
    const int width = job.role == Role::query ? IntegerBlock::rows : IntegerBlock::columns;
    for (int first = 0; first < Together; first += width)
      round_group(item * Together + first, width);
  }

 private:
  static constexpr int chunk = 2 * host_chunk;
  static_assert(Together % IntegerBlock::rows == 0 && Together % IntegerBlock::columns == 0);

  struct Point {
    Index row;
    float worth;
    std::int32_t square;
    double residual;
  };

  METRIKOS_HOST_KERNEL void round_group(Index first, int width) const {
    const int words = 2 * job.to.steps;
    Point points[std::max(IntegerBlock::rows, IntegerBlock::columns)];
    for (int own = 0; own < width; ++own) {
      const Index row = job.sample[std::min(first + own, job.sample.size() - 1)];
      points[own] = {row, worth_for(row), 0, 0};
    }
    pack_group(width, words, reinterpret_cast<std::int32_t*>(job.to.fragments) + first * words,
               [&](int own, Index word, int count, std::int32_t* to) {
                 round(points[own], 2 * word, 2 * count, to);
               });
    for (int own = 0; own < width; ++own) {
      const Point& point = points[own];
      job.to.worths[first + own] = point.worth;
      job.describe(first + own, float(point.square) * point.worth * point.worth, point.residual);
    }
  }

  /// Coordinates that are too far out are held in, and then leave a large residual.
  static METRIKOS_HOST_INLINE float held(Real scaled) {
    return float(clamp<Real>(scaled, -65504, 65504));
  }

  METRIKOS_HOST_INLINE float worth_for(Index row) const {
    float square = 0;
    for (Index k = 0; k < job.points.columns; k += host_chunk) {
      const auto count = int(std::min<Index>(job.points.columns - k, host_chunk));
      Real scaled[host_chunk];
      read(row, k, count, scaled);
      square += streamed_sum<float>(count,
                                    [&](int own) { return held(scaled[own]) * held(scaled[own]); });
    }
    return std::max(std::sqrt(square), 0x1p-30F) / 32000;
  }

  /// In the filter's frame, with zeros past the row's end. A value that is not finite becomes NaN.
  METRIKOS_HOST_INLINE void read(Index row, Index first, int count, Real* scaled) const {
    const Real scale = job.scale();
    const auto live = int(std::min<Index>(count, job.points.columns - first));
    std::fill_n(scaled, count, Real(0));
    job.points.for_each(row, first, live, [&](int k, Real value) {
      scaled[k] = (value - job.centre[first + k]) * scale + value * 0;
    });
  }

  METRIKOS_HOST_INLINE void round(Point& point, Index first, int count, std::int32_t* words) const {
    Real scaled[chunk];
    std::int16_t integers[chunk];
    read(point.row, first, count, scaled);
    const float worth = point.worth;
    std::int32_t square = 0;
    for (int k = 0; k < count; ++k) {
      const float rounded = std::rint(held(scaled[k]) * (1 / worth));
      integers[k] = std::int16_t(rounded);
      square += integers[k] * integers[k];
      scaled[k] -= Real(rounded) * worth;
    }
    std::memcpy(words, integers, count * sizeof(std::int16_t));
    point.square += square;
    for (int k = 0; k < count; k += host_chunk)
      point.residual += sum_of_squares<Real>(scaled + k, std::min(count - k, host_chunk));
  }
};

template <class Tile>
struct IntegerFilterKernel : FilterPass {
  struct Scratch {};

  void operator()(const LoneTeam& team) const {
    // A thread's teams follow each other, so it keeps to the lists of its own queries.
    const int runs = ceil_div(tiles_across, run);
    const int run_number = team.league_rank() % runs;
    const Index top = Index{team.league_rank() / runs} * Tile::queries;
    const auto rows = int(std::min<Index>(queries - top, Tile::queries));
    const Index first = Index{run_number} * run * Tile::points;
    const Index end = std::min<Index>(Index{run_number + 1} * run, tiles_across) * Tile::points;
    if (minima != nullptr) return find_minima(top, rows, first, end, run_number);
    for (Index left = first; left < end; left += Tile::points)
      pass(top, rows, left, left + Tile::points);
  }

 private:
  using Floats = Simd<float>;
  using Block = IntegerBlock;

  /// Calls `visit(row, left, sums)` for each block, whose first pair is (top + row, left).
  template <class Visit>
  METRIKOS_HOST_INLINE void for_blocks(Index top, int rows, Index first, Index end,
                                       const float* query_offsets, const Visit& visit) const {
    const int words = 2 * x.steps;
    const auto* const us = reinterpret_cast<const std::int32_t*>(x.fragments) + top * words;
    const auto* const vs = reinterpret_cast<const std::int32_t*>(y.fragments);
    for (Index left = first; left < end; left += Block::columns) {
      for (int row = 0; row < rows; row += Block::rows) {
        Block block(us + row * words, vs + left * words, words);
        Floats sums[Block::rows][2];
        Block::for_each([&](int r, int half) {
          const Index j = left + half * Block::lanes;
          sums[r][half] = as_floats(block.sums[r][half]) * load_simd<Floats>(y.worths + j) *
                              x.worths[top + row + r] +
                          (load_simd<Floats>(y.offsets + j) + query_offsets[row + r]);
        });
        visit(row, left, sums);
      }
    }
  }

  METRIKOS_HOST_KERNEL void find_minima(Index top, int rows, Index first, Index end,
                                        int run_number) const {
    Floats least[Tile::queries][2];
    for (auto& halves : least) halves[0] = halves[1] = in_every_lane(Float<float>::infinity);
    for_blocks(top, rows, first, end, x.offsets + top,
               [&](int row, Index /*left*/, const auto& sums) {
                 Block::for_each([&](int r, int half) {
                   Floats& own = least[row + r][half];
                   own = sums[r][half] < own ? sums[r][half] : own;
                 });
               });
    for (int row = 0; row < rows; ++row)
      std::memcpy(minima + (top + row) * minima_stride + run_number * Block::columns, least[row],
                  sizeof(least[row]));
  }

  METRIKOS_HOST_KERNEL void pass(Index top, int rows, Index first, Index end) const {
    float offsets[Tile::queries];
    for (int row = 0; row < Tile::queries; ++row) {
      const bool is_open = row < rows && lists.count_so_far(top + row) <= lists.capacity;
      offsets[row] = is_open ? x.offsets[top + row] : closed;
    }
    while (rows > 0 && offsets[rows - 1] == closed) --rows;
    for_blocks(top, rows, first, end, offsets, [&](int row, Index left, const auto& sums) {
      SimdWords signs{};
      Block::for_each([&](int r, int half) { signs |= SimdWords(sums[r][half]); });
      if (sign_bits(signs) == 0) return;
      Floats saved[Block::rows][2];  // So that `sums` can stay in registers.
      Block::for_each([&](int r, int half) { saved[r][half] = sums[r][half]; });
      deliver(top + row, left, saved);
    });
  }

  __attribute__((noinline)) void deliver(Index top, Index left, const Floats (*sums)[2]) const {
    for (int r = 0; r < Block::rows; ++r) {
      unsigned passed = sign_bits(SimdWords(sums[r][0])) | sign_bits(SimdWords(sums[r][1]))
                                                               << Block::lanes;
      for (; passed != 0; passed &= passed - 1) {
        const int c = lowest_bit(passed);
        const float sum = sums[r][c / Block::lanes][c % Block::lanes];
        offer(top + r, left + c, interval(top + r, sum, sum));
      }
    }
  }
};

/// It has the members of a FilterTile that are used outside its kernels.
template <int Queries, int Points>
struct IntegerFilterTile {
  using Atom = ThreadAtom<float>;  // For its sizes.
  using Kernel = IntegerFilterKernel<IntegerFilterTile>;
  static constexpr int rounded_together = 3 * IntegerBlock::columns;
  template <class Word>
  using Round = RoundToIntegers<rounded_together, Word>;

  static constexpr int queries = Queries;
  static constexpr int points = Points;
  static constexpr int row_groups = Queries / Atom::points;
  static constexpr int column_groups = Points / Atom::points;
  static constexpr int team_size = 1;
  static constexpr int steps = 1;
  static constexpr int stages = 0;
  static constexpr int resident = 1;
  static constexpr int queued = 1 << 24;
  static constexpr int longest_run = 64;
  static constexpr int threads_per_query = IntegerBlock::columns;
  static constexpr int pairs_per_query = Points / threads_per_query;
  static_assert(Queries % rounded_together == 0 && Points % rounded_together == 0);
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
