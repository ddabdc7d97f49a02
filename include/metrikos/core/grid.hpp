// A multi-dimensional index space that several arrays share, each with its own strides.
#pragma once

#include <algorithm>

#include <metrikos/core/checks.hpp>
#include <metrikos/core/descriptors.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// One offset or stride, in elements, for each of `N` arrays.
template <int N>
struct Offsets {
  Index of[N];

  METRIKOS_INLINE Offsets plus(Index times, const Offsets& step) const {
    Offsets sum;
    METRIKOS_UNROLL
    for (int i = 0; i < N; ++i) sum.of[i] = of[i] + times * step.of[i];
    return sum;
  }

  METRIKOS_INLINE Offsets times(Index factor) const { return Offsets{}.plus(factor, *this); }

  bool operator==(const Offsets& other) const { return std::equal(of, of + N, other.of); }
};

template <int N>
struct Dimension {
  Index extent = 1;
  Offsets<N> strides{};
};

/// Positions count through the first dimension fastest.
template <int N>
struct Grid {
  int rank = 0;
  Dimension<N> dimensions[max_rank]{};

  /// Adds a dimension, in the order of the first array's strides. Those that it does not move
  /// along come last.
  void insert(const Dimension<N>& added) {
    if (added.extent == 1) return;
    const auto key = [](const Dimension<N>& d) { return std::uint64_t(d.strides.of[0]) - 1; };
    int place = rank++;
    for (; place > 0 && key(dimensions[place - 1]) > key(added); --place) {
      dimensions[place] = dimensions[place - 1];
    }
    dimensions[place] = added;
  }

  Dimension<N> remove(int place) {
    const Dimension<N> removed = dimensions[place];
    for (int i = place; i + 1 < max_rank; ++i) dimensions[i] = dimensions[i + 1];
    dimensions[max_rank - 1] = {};
    if (rank > 0) --rank;
    return removed;
  }

  /// Joins the neighbouring dimensions that every array walks as one.
  void coalesce() {
    for (int i = rank - 2; i >= 0; --i) {
      Dimension<N>& inner = dimensions[i];
      if (inner.strides.times(inner.extent) == dimensions[i + 1].strides) {
        inner.extent *= remove(i + 1).extent;
      }
    }
  }

  Index size() const {
    Index product = 1;
    for (const Dimension<N>& dimension : dimensions) product *= dimension.extent;
    return product;
  }

  METRIKOS_INLINE Offsets<N> at(Index position) const {
    if (rank <= 1) return dimensions[0].strides.times(position);
    Offsets<N> offsets{};
    METRIKOS_DEVICE_UNROLL(1)
    for (int i = 0; i < rank; ++i) {
      const Index outer = i + 1 < rank ? position / dimensions[i].extent : 0;
      offsets = offsets.plus(position - outer * dimensions[i].extent, dimensions[i].strides);
      position = outer;
    }
    return offsets;
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
