// A host's matrix product, as in BLIS: a block of sums stays in registers, while two groups of
// points stream past it. A *word* is a coordinate, or two 16-bit ones.
#pragma once

#include <algorithm>
#include <type_traits>

#include <metrikos/core/descriptors.hpp>
#include <metrikos/detail/backend/simd.hpp>
#include <metrikos/reducers/lanes.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

template <class Word>
struct HostBlock {
  static constexpr int lanes = simd_lanes<Word>;
  static constexpr int rows = simd_registers * 3 / 8;
  static constexpr int columns = 2 * lanes;

  Simd<Word> sums[rows][2];

  /// Over `words` words of a group of `rows` points and one of `columns`.
  METRIKOS_HOST_INLINE HostBlock(const Word* x, const Word* y, int words) {
    for_each([&](int r, int half) { sums[r][half] = Simd<Word>{}; });
    METRIKOS_HOST_UNROLL(4)
    for (int k = 0; k < words; ++k, x += rows, y += columns) {
      const Simd<Word> v[2]{load_simd<Simd<Word>>(y), load_simd<Simd<Word>>(y + lanes)};
      for_each([&](int r, int half) {
        if constexpr (std::is_integral_v<Word>) {
          add_pair_products(sums[r][half], in_every_lane(x[r]), v[half]);
        } else {
          sums[r][half] += in_every_lane(x[r]) * v[half];
        }
      });
    }
  }

  template <class Visit>
  static METRIKOS_HOST_INLINE void for_each(const Visit& visit) {
    METRIKOS_HOST_UNROLL(12)
    for (int r = 0; r < rows; ++r) {
      visit(r, 0);
      visit(r, 1);
    }
  }
};

/// So many words of a point are prepared at a time.
inline constexpr int host_chunk = 128;

/// The sum of the squares of `count` values, up to a chunk of them.
template <class Sum, class T>
METRIKOS_HOST_INLINE Sum sum_of_squares(const T* values, int count) {
  return streamed_sum<T>(count, [&](int k) { return Sum(values[k]) * Sum(values[k]); });
}

/// Writes a group of `width` points word by word. `fill(point, first, count, to)` gives some words.
template <class Word, class Fill>
void pack_group(int width, Index words, Word* group, const Fill& fill) {
  Word rows[std::max(HostBlock<Word>::rows, HostBlock<Word>::columns)][host_chunk];
  for (Index first = 0; first < words; first += host_chunk) {
    const auto count = int(std::min<Index>(words - first, host_chunk));
    for (int point = 0; point < width; ++point) fill(point, first, count, rows[point]);
    copy_transposed(&rows[0][0], host_chunk, 1, width, count, group + first * width, width);
  }
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
