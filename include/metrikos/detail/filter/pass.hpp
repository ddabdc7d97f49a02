// What the filter's kernels share.
#pragma once

#include <metrikos/detail/filter/points.hpp>
#include <metrikos/detail/search/lists.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// What a filtered list holds in place of a distance. The upper bound decides the order.
struct Interval {
  float lower;
  float upper;

  METRIKOS_INLINE Key key() const { return key_of(upper) << 32 | bits_of(lower); }

  static METRIKOS_INLINE Interval of(Key key) {
    return {bit_cast<float>(std::uint32_t(key)), distance_of<float>(key >> 32)};
  }
};

/// A team takes one tile of queries, and a run of tiles of points.
struct FilterPass {
  /// The offset of a query that wants nothing more.
  static constexpr float closed = 0x1p126F;

  RoundedPoints x;
  RoundedPoints y;
  Index queries;
  int tiles_down;
  int tiles_across;
  int run;  // A team's tiles.

  /// If this is not null, each thread writes there the least sum that it has for each query.
  float* minima;
  Index minima_stride;

  /// Otherwise the pairs with negative sums go to the lists.
  Lists lists;
  const float* bounds;
  const FilterUnits* units;

  /// For a pair of query i whose sum lies between these two, without the point's slack.
  METRIKOS_INLINE Interval interval(Index i, float least, float greatest) const {
    const float lost = units->gamma * bounds[i];
    return {2 * least + bounds[i] - lost, 2 * greatest + bounds[i] + lost + 2 * x.slacks[i]};
  }

  METRIKOS_INLINE void offer(Index i, Index j, Interval own) const {
    lists.append(i, {Interval{own.lower, own.upper + 2 * y.slacks[j]}.key(), j});
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
