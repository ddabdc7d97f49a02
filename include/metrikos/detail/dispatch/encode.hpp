// Encodes the points as a formula's fastest form wants them.
#pragma once

#include <metrikos/detail/pairs/normalise.hpp>
#include <metrikos/detail/pairs/pack.hpp>
#include <metrikos/metrics/counts.hpp>
#include <metrikos/metrics/integers.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// The degree of the ByteSum that a formula is on bytes, or 0. Tensor cores do the real squares.
template <class Formula>
inline constexpr int byte_degree = std::is_same_v<Formula, IntegerPowerSum<1, 1>> ? 1 : 0;
template <int Degree>
inline constexpr int byte_degree<ExactSum<Degree>> = Degree;

/// Calls `run(x, y, formula)` with both Stacks in the type that the formula given to it takes.
template <class T, RowSums Sums = RowSums::shared, class Space, class X, class Y, class Formula,
          class Run>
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
    encoded([&](const auto& points) { return normalised<T, Sums>(call, points, formula); },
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

}  // namespace metrikos::detail
METRIKOS_IEEE_END
