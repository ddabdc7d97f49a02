// Fills matrices of distances, one or a batch.
#pragma once

#include <metrikos/detail/dispatch/metric_traits.hpp>
#include <metrikos/detail/dispatch/pairs.hpp>
#include <metrikos/detail/pairs/untiled.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// Fills each matrix of `out`. `Batching` is OneBatch if there is only the one.
template <class Batching, class Space, class T, class Formula, class Out>
void fill_matrices(Call<Space>& call, const Stack<const T>& x, const Stack<const T>& y,
                   const Formula& formula, const Stack<Out>& out) {
  const auto run = [&](const auto& rows, const auto& columns, const auto& form,
                       const Matrix<Out>& first) {
    Batching batches{};
    if constexpr (std::is_same_v<Batching, Batches>)
      batches = {out.count, rows.stride, columns.stride, out.stride};
    run_pairs(call, rows.first, columns.first, form, Store<Out>{first}, batches);
  };

  if constexpr (std::is_same_v<Batching, Batches>) {
    const Index pairs = x.first.rows * y.first.rows;
    const bool is_interleaved =
        out.count > 1 && out.stride < std::max(out.first.row_stride, out.first.column_stride);
    const bool fills_warps = !is_host_space<Space> && out.count >= 32;
    const Index deepest = fills_warps ? run_length : tuning::deepest_untiled_pair;
    const Index most_pairs = tuning::most_untiled_pairs(x.first.columns, is_host_space<Space>);
    if (pairs <= most_pairs || (is_interleaved && x.first.columns <= deepest)) {
      using Kernel = BatchPairsKernel<T, Formula, Out>;
      const Index across = ceil_div<Index>(y.first.rows, Kernel::side);
      const Index each = ceil_div<Index>(x.first.rows, Kernel::side) * across;
      using Registers = Kokkos::LaunchBounds<128, 4>;  // Enough to keep many loads in flight.
      return run_range<Registers>(
          call.label("untiled"), call.space(), out.count * each,
          Kernel{x, y, out, formula, is_interleaved, Divisor(is_interleaved ? out.count : each),
                 Divisor(across)},
          light_grain / (x.first.columns + 4));
    }
  }
  // The engine writes along rows, so it fills a column-major matrix as its transpose. Very short
  // rows would leave its tiles empty, and then it goes the other way.
  const Matrix<Out> rows = out.first.is_row_major() ? out.first : out.first.transposed();
  const bool is_narrow = std::is_same_v<Batching, OneBatch> &&
                         rows.columns <= tuning::most_narrow_columns(has_long_step<Formula>) &&
                         rows.rows >= tuning::least_thin_columns;
  if (out.first.is_row_major() != is_narrow) {
    run(x, y, formula, out.first);
  } else {
    run(y, x, exchanged(formula), out.first.transposed());
  }
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
