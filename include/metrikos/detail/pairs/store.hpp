#pragma once

#include <metrikos/core/descriptors.hpp>
#include <metrikos/detail/pairs/tile.hpp>

namespace metrikos::detail {

/// The consumer that writes distances to a matrix.
template <class Out>
struct Store {
  Matrix<Out> out;

  METRIKOS_INLINE void advance(Index elements) { out.data += elements; }

  /// `distances[slot]` is that from point `i` of x to the point of y in that slot of `columns`.
  template <class Side, class T>
  METRIKOS_INLINE void operator()(Index i, const Span<Side>& columns, const T* distances) const {
    Out* const row = &out(i, columns.first) + columns.thread * out.column_stride;
    if (out.column_stride == 1 && columns.count == Side::points) {
      METRIKOS_VECTORIZE
      for (int slot = 0; slot < Side::slots; ++slot) {
        row[slot * Side::threads] = Out(distances[slot]);
      }
    } else {
      const Index stride = Side::threads * out.column_stride;
      const int live = columns.live_slots();
      METRIKOS_DEVICE_UNROLL()
      for (int slot = 0; slot < (Side::threads == 1 ? live : Side::slots); ++slot) {
        if (slot < live) row[slot * stride] = Out(distances[slot]);
      }
    }
  }
};

}  // namespace metrikos::detail
