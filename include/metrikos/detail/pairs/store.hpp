#pragma once

#include <type_traits>

#include <metrikos/core/condensed.hpp>
#include <metrikos/core/descriptors.hpp>
#include <metrikos/detail/backend/simd.hpp>
#include <metrikos/detail/pairs/tile.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// A distance as an element of the output. Whole ones saturate.
template <class Out, class Distance>
METRIKOS_INLINE Out as_output(Distance distance) {
  if constexpr (std::is_integral_v<Out>) {
    constexpr std::uint64_t highest =
        ~std::uint64_t{0} >> (64 - 8 * sizeof(Out) + std::is_signed_v<Out>);
    return Out(distance < highest ? distance : highest);
  } else {
    return Out(distance);
  }
}

/// Writes one thread's share of evenly spaced rows.
template <class Out, class Side>
struct RowWriter {
  Out* row;
  Index step;  // To the next row. That of a triangle keeps shrinking.
  Index shrinkage;
  Index slot_stride;
  int live_slots;
  int diagonal;  // Columns up to this far past the thread's first are dropped.
  int diagonal_step;
  bool is_whole;  // Every slot is written, in a contiguous row.

  /// `distances[slot]` is that to the point of y in that slot.
  template <class Distance>
  METRIKOS_INLINE void put(const Distance* distances) {
    if (Side::threads == 1 && slot_stride == 1) {
      constexpr int rows_ahead = 4;
      prefetch_on_host(row, rows_ahead * step * Index(sizeof(Out)),
                       live_slots * Index(sizeof(Out)));
    }
    if (is_whole) return put_whole(distances);
    if constexpr (Side::threads == 1 && !in_gpu_code) {
      for (int slot = diagonal < 0 ? 0 : diagonal + 1; slot < live_slots; ++slot)
        row[slot * slot_stride] = as_output<Out>(distances[slot]);
    } else {
      METRIKOS_DEVICE_UNROLL()
      for (int slot = 0; slot < Side::slots; ++slot) {
        if (diagonal < slot * Side::threads && slot < live_slots)
          row[slot * slot_stride] = as_output<Out>(distances[slot]);
      }
    }
    diagonal += diagonal_step;
    advance();
  }

  template <class Distance>
  METRIKOS_INLINE void put_whole(const Distance* distances) {
    METRIKOS_VECTORIZE
    for (int slot = 0; slot < Side::slots; ++slot)
      store_once(row + slot * Side::threads, as_output<Out>(distances[slot]));
    advance();
  }

 private:
  METRIKOS_INLINE void advance() {
    row += step;
    step -= shrinkage;
  }
};

/// The consumer that writes distances to a matrix, or to its condensed upper triangle.
template <class Out>
struct Store {
  Matrix<Out> out;
  bool upper_only = false;  // It drops the pairs with j ≤ i.
  bool is_condensed = false;

  static Store condensed(const Vector<Out>& list, Index n) {
    return {{list.data, n, n, 0, list.stride}, true, true};
  }

  METRIKOS_INLINE void advance(Index elements) { out.data += elements; }

  /// For rows `first`, `first + apart` and so on, up to `last`.
  template <class Side>
  METRIKOS_INLINE RowWriter<Out, Side> rows(Index first, int apart, Index last,
                                            const Span<Side>& columns) const {
    const Index j = columns.first + columns.thread;
    const bool is_cut = upper_only && columns.first <= last;
    RowWriter<Out, Side> writer{out.data + first * out.row_stride + j * out.column_stride,
                                apart * out.row_stride,
                                0,
                                Side::threads * out.column_stride,
                                columns.live_slots(),
                                is_cut ? int(first - j) : -1,
                                is_cut ? apart : 0,
                                out.column_stride == 1 && columns.count == Side::points && !is_cut};
    if (is_condensed) {
      writer.row += condensed_row_start(out.rows, first) * out.column_stride;
      writer.step = (apart * (out.rows - 2 - first) - apart * (apart - 1) / 2) * out.column_stride;
      writer.shrinkage = apart * apart * out.column_stride;
    }
    return writer;
  }

  template <class Distance>
  METRIKOS_INLINE void put(Index i, Index j, Distance distance) const {
    if (upper_only && j <= i) return;
    out(i, j + (is_condensed ? condensed_row_start(out.rows, i) : 0)) = as_output<Out>(distance);
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
