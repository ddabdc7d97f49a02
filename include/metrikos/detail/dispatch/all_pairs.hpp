// Encodes the points as a formula's fastest form wants them, and runs the pairs engine.
#pragma once

#include <metrikos/detail/dispatch/metric_traits.hpp>
#include <metrikos/detail/dispatch/pairs.hpp>
#include <metrikos/detail/pairs/normalise.hpp>
#include <metrikos/detail/pairs/pack.hpp>
#include <metrikos/detail/pairs/untiled.hpp>
#include <metrikos/metrics/integers.hpp>

namespace metrikos::detail {

/// The degree of the ByteSum that a formula is on bytes, or 0. Tensor cores do the real squares.
template <class Formula>
inline constexpr int byte_degree = std::is_same_v<Formula, IntegerPowerSum<1, 1>> ? 1 : 0;
template <int Degree>
inline constexpr int byte_degree<ExactSum<Degree>> = Degree;

/// Calls `run(x, y, formula)` with both Stacks in the type that the formula given to it takes.
template <class T, class Space, class X, class Y, class Formula, class Run>
void with_encoded(Call<Space>& call, const Stack<const X>& x, const Stack<const Y>& y,
                  const Formula& formula, const Run& run) {
  const auto encoded = [&](const auto& encode, const auto& form) {
    const auto xs = encode(x);
    if constexpr (std::is_same_v<X, Y>) {
      run(xs, x == y ? xs : encode(y), form);
    } else {
      run(xs, encode(y), form);
    }
  };
  const auto as = [&](auto encoding) {
    return [&](const auto& points) { return packed<decltype(encoding)>(call, points); };
  };
  [[maybe_unused]] const auto require_countable = [&](int bits) {
    call.require(x.first.columns < (Index{1} << 31) / bits, "rows of ", x.first.columns,
                 " columns have 2^31 bits or more, which is too many to count");
  };
  constexpr bool are_bools = std::is_same_v<X, bool> && std::is_same_v<Y, bool>;
  constexpr bool are_bytes = sizeof(X) == 1 && sizeof(Y) == 1 && has_sign<X> == has_sign<Y>;

  if constexpr (is_normalised<Formula>) {
    encoded([&](const auto& points) { return normalised<T>(call, points, formula); },
            formula.formula);
  } else if constexpr (std::is_same_v<Formula, Jaccard>) {
    require_countable(1);
    encoded(as(AsWords<1>{}), JaccardOfBits<T>{});
  } else if constexpr (std::is_same_v<Formula, Hamming> && are_bools) {
    require_countable(1);
    encoded(as(AsWords<1>{}), HammingOfBits<T>{{}, T(x.first.columns)});
  } else if constexpr (std::is_same_v<Formula, BitCount<std::uint64_t>>) {
    constexpr int bits = are_bools ? 1 : 8 * int(sizeof(X));
    require_countable(bits);
    encoded(as(AsWords<bits>{}), BitCount<std::uint32_t>{});
  } else {
    if constexpr (are_bytes && byte_degree<Formula> != 0) {
      using Bytes = ByteSum<byte_degree<Formula>>;
      if (x.first.columns <= Bytes::longest_row) return encoded(as(AsWords<8>{}), Bytes{});
    }
    encoded(as(AsNumbers<T>{}), formula);
  }
}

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
    if (pairs <= tuning::most_untiled_pairs || (is_interleaved && x.first.columns <= deepest)) {
      using Kernel = BatchPairsKernel<T, Formula, Out>;
      const Index across = ceil_div<Index>(y.first.rows, Kernel::side);
      const Index each = ceil_div<Index>(x.first.rows, Kernel::side) * across;
      return Kokkos::parallel_for(
          call.label("untiled"), range_policy(call.space(), out.count * each),
          Kernel{x, y, out, formula, is_interleaved, Divisor(is_interleaved ? out.count : each),
                 Divisor(across)});
    }
  }
  // The engine writes along rows, so it fills a column-major matrix as its transpose.
  if (out.first.is_row_major()) {
    run(x, y, formula, out.first);
  } else {
    run(y, x, exchanged(formula), out.first.transposed());
  }
}

}  // namespace metrikos::detail
