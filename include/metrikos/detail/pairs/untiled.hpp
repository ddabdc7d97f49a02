// Kernels without teams, for the problems in which a tile would have nothing to share.
#pragma once

#include <metrikos/detail/backend/divisor.hpp>
#include <metrikos/detail/pairs/measure.hpp>
#include <metrikos/detail/pairs/store.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// For batches of problems that are tiny, or interleaved in memory. An iteration takes a square
/// block of pairs, whose coordinates it reads straight into registers.
template <class T, class Formula, class Out>
struct BatchPairsKernel {
  static constexpr int side = [] {
    if constexpr (is_periodic<Formula> || has_long_step<Formula>) {
      return 1;
    } else {
      return sizeof(state_t<Formula, T>) <= 8 ? 4 : 1;
    }
  }();

  Stack<const T> x;
  Stack<const T> y;
  Stack<Out> out;
  Formula formula;
  bool is_interleaved;  // Positions count through the batch first, and otherwise last.
  Divisor fast_extent;
  Divisor blocks_across;

  KOKKOS_FUNCTION void operator()(Index position) const {
    const auto [slow, fast] = fast_extent.divide(position);
    const Index batch = is_interleaved ? fast : slow;
    const auto [row, column] = blocks_across.divide(is_interleaved ? slow : fast);
    const Matrix<const T> us = rest_of(x[batch], row * side, 0);
    const Matrix<const T> vs = rest_of(y[batch], column * side, 0);
    const Matrix<Out> block = rest_of(out[batch], row * side, column * side);
    if constexpr (side > 1) {
      if (us.columns <= run_length && fill_at_once(us, vs, block)) return;
    }
    METRIKOS_DEVICE_UNROLL(1)
    for (int cell = 0; cell < side * side; ++cell) {
      const int r = cell / side;
      const int c = cell % side;
      if (r < block.rows && c < block.columns)
        block(r, c) = as_output<Out>(measure<T>(formula, us.row(r), vs.row(c), us.columns));
    }
  }

 private:
  template <class Element>
  static METRIKOS_INLINE Matrix<Element> rest_of(const Matrix<Element>& whole, Index i, Index j) {
    return {whole.data + i * whole.row_stride + j * whole.column_stride, whole.rows - i,
            whole.columns - j, whole.row_stride, whole.column_stride};
  }

  /// Returns false if a pair may need rescue.
  METRIKOS_INLINE bool fill_at_once(const Matrix<const T>& us, const Matrix<const T>& vs,
                                    const Matrix<Out>& block) const {
    const int rows = block.rows < side ? int(block.rows) : side;
    const int columns = block.columns < side ? int(block.columns) : side;
    Cells<state_t<Formula, T>, side, side> states{};
    METRIKOS_DEVICE_UNROLL(4)
    for (int k = 0; k < int(us.columns); ++k) {
      states.for_each([&](int r, int c) {
        step(formula, states.at[r][c], us(r < rows ? r : 0, k), vs(c < columns ? c : 0, k), k);
      });
    }
    bool all_in_range = true;
    states.for_each([&](int r, int c) {
      if constexpr (may_need_rescue<Formula>) all_in_range &= formula.in_range(states.at[r][c]);
      const Out distance = as_output<Out>(formula.finish(states.at[r][c], us.columns));
      if (r < rows && c < columns) store_once(&block(r, c), distance);
    });
    return all_in_range;
  }
};

/// For so few rows of x that a tile would be nearly empty. An iteration takes a row of y.
template <class T, class Formula, class Consumer>
struct FewRowsKernel {
  Matrix<const T> x;
  Matrix<const T> y;
  Formula formula;
  Consumer consumer;

  KOKKOS_FUNCTION void operator()(Index j) const {
    constexpr int together = 4;
    const int rows = int(x.rows);
    METRIKOS_DEVICE_UNROLL(1)
    for (int first = 0; first < rows; first += together) {
      if constexpr (can_measure_together<Formula>) {
        distance_t<Formula, state_t<Formula, T>> distances[together];
        const auto point = [&](int own) { return x.row(Lesser{}(first + own, rows - 1)); };
        if (measure_together<T>(formula, y.row(j), point, x.columns, distances)) {
          METRIKOS_UNROLL
          for (int own = 0; own < together; ++own) {
            if (first + own < rows) consumer.put(first + own, j, distances[own]);
          }
          continue;
        }
      }
      METRIKOS_DEVICE_UNROLL(1)
      for (int i = first; i < Lesser{}(first + together, rows); ++i)
        consumer.put(i, j, measure<T>(formula, x.row(i), y.row(j), x.columns));
    }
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
METRIKOS_IEEE_END
