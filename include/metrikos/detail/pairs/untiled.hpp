// A thread for each pair, for the problems in which a tile would have nothing to share.
#pragma once

#include <metrikos/detail/backend/divisor.hpp>
#include <metrikos/detail/pairs/measure.hpp>
#include <metrikos/detail/pairs/store.hpp>

namespace metrikos::detail {

/// For batches of problems that are tiny, or interleaved in memory.
template <class T, class Formula, class Out>
struct BatchPairsKernel {
  static constexpr Index stretch = 8;  // The pairs of an iteration.

  Stack<const T> x;
  Stack<const T> y;
  Stack<Out> out;
  Formula formula;
  bool is_interleaved;  // Positions count through the batch first, and otherwise last.
  Divisor fast_extent;
  Divisor stretches;  // In a row of the output.

  KOKKOS_FUNCTION void operator()(Index position) const {
    const auto [slow, fast] = fast_extent.divide(position);
    const Index batch = is_interleaved ? fast : slow;
    const auto [i, number] = stretches.divide(is_interleaved ? slow : fast);
    const Index first = number * stretch;
    const Vector<const T> u = x[batch].row(i);
    Vector<const T> v = y[batch].row(first);
    const Vector<Out> row = out[batch].row(i);
    METRIKOS_DEVICE_UNROLL(1)
    for (Index j = first; j < first + stretch && j < row.size; ++j, v.data += y.first.row_stride)
      row[j] = as_output<Out>(measure<T>(formula, u, v, u.size));
  }
};

/// Row i of x with row i of y.
template <class T, class Formula, class X, class Y, class Out>
struct RowPairs {
  Matrix<const X> x;
  Matrix<const Y> y;
  Vector<Out> out;
  Formula formula;

  KOKKOS_FUNCTION void operator()(Index i) const {
    out[i] = as_output<Out>(measure<T>(formula, x.row(i), y.row(i), x.columns));
  }
};

}  // namespace metrikos::detail
