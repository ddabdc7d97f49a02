// Quotients and remainders. On integers, a divisor of 0 gives 0 and the lowest over -1 wraps.
#pragma once

#include <cmath>

#include <metrikos/ops/arithmetic.hpp>
#include <metrikos/ops/promotion.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos {

/// IEEE division, of integers too.
struct Divide : detail::Operation<Divide, detail::Integers::become_real> {
  template <class T>
  static METRIKOS_INLINE T apply(T a, T b) {
    return detail::divide(a, b);
  }
};

/// Divide, but 0 where the divisor is 0.
struct SafeDivide : detail::Operation<SafeDivide, detail::Integers::become_real> {
  template <class T>
  static METRIKOS_INLINE T apply(T a, T b) {
    return detail::select<T>(b == 0, 0, detail::divide(a, detail::select<T>(b == 0, 1, b)));
  }
};

namespace detail {

template <class T>
struct Division {
  T quotient;
  T rest;
};

template <class T>
METRIKOS_INLINE T whole_quotient(T a, T b) {
  if constexpr (sizeof(T) <=
                2) {  // Exact in float, which both vector units and GPUs divide faster.
    const auto quotient = std::int32_t(quick_quotient(float(a), float(b | T(b == 0))));
    return T(select(b == 0, 0, quotient));
  } else {
    if (has_sign<T> && b == T(-1)) return Subtract::apply(T(0), a);
    return b == 0 ? T(0) : T(a / b);
  }
}

// The remainder of two normal floats can be subnormal. A GPU kernel that flushes those to zero must
// still see it, so there these three use its bits.

template <class T>
METRIKOS_INLINE bool is_negative(T number) {
  if constexpr (in_gpu_code && std::is_same_v<T, float>) return bit_cast<std::int32_t>(number) < 0;
  return number < 0;
}

template <class T>
METRIKOS_INLINE bool is_nonzero(T number) {
  if constexpr (in_gpu_code && std::is_same_v<T, float>) return bits_of(number) << 1 != 0;
  return number != 0;
}

template <class T>
METRIKOS_INLINE T plus_divisor(T rest, T divisor) {
  if constexpr (in_gpu_code && std::is_same_v<T, float>)
    return fused_unflushed(1.0F, rest, divisor);
  return Add::apply(rest, divisor);
}

/// For a quotient too large to be exact, or operands that are not finite.
template <class T>
KOKKOS_FUNCTION __attribute__((noinline)) Division<T> long_division(T a, T b) {
  const T rest = T(std::fmod(double(a), double(b)));  // --use_fast_math leaves doubles alone.
  const T ratio = divide(a, b);
  return {b == 0 ? ratio : std::copysign(std::rint(divide(a - rest, b)), ratio), rest};
}

/// The exact quotient, rounded toward zero, and what that leaves. If `Hasty`, both are NaN where a
/// long division is needed.
template <bool Hasty, class T>
METRIKOS_INLINE Division<T> truncated(T a, T b) {
  if constexpr (is_whole<T>) {
    const T quotient = whole_quotient(a, b);
    return {quotient, b == 0 ? T(0) : Subtract::apply(a, Multiply::apply(quotient, b))};
  } else {
    // Rounding can only have made a small quotient 1 too large, and one fused step is exact.
    const T ratio = divide(a, b);
    T times = toward_zero(std::fabs(ratio));
    const bool is_short = (times < 2 / Float<T>::epsilon) & (std::fabs(b) <= Float<T>::max);
    if constexpr (Hasty) {
      times = select(is_short, times, Float<T>::nan);
    } else if (!is_short) {
      return long_division(a, b);
    }
    const T rest = fused_unflushed(-times, std::fabs(b), std::fabs(a));
    const bool is_over = is_negative(rest);
    return {std::copysign(select(is_over, times - 1, times), ratio),
            std::copysign(select(is_over, plus_divisor(rest, std::fabs(b)), rest), a)};
  }
}

/// The exact quotient, rounded down, and what that leaves.
template <bool Hasty, class T>
METRIKOS_INLINE Division<T> floored(T a, T b) {
  Division<T> result = truncated<Hasty>(a, b);
  if constexpr (has_sign<T>) {
    const bool has_rest = is_nonzero(result.rest);
    const bool signs_differ = is_negative(result.rest) != is_negative(b);
    const bool was_rounded_up = has_rest & signs_differ;
    result = {T(result.quotient - select<T>(was_rounded_up, 1, 0)),
              select(was_rounded_up, plus_divisor(result.rest, b), result.rest)};
  }
  if constexpr (!is_whole<T>) result.rest = std::copysign(result.rest, b);
  return result;
}

}  // namespace detail

/// C's `/`: the quotient, rounded toward zero.
struct TruncateDivide : detail::Operation<TruncateDivide, detail::Integers::stay_whole> {
  template <class T>
  static METRIKOS_INLINE T apply(T a, T b) {
    if constexpr (detail::is_whole<T>) {
      return detail::whole_quotient(a, b);
    } else {
      return detail::toward_zero(detail::divide(a, b));
    }
  }
};

/// C's `%` or fmod: the remainder with the sign of `a`.
struct TruncateMod : detail::Operation<TruncateMod, detail::Integers::stay_whole> {
  template <class T, bool Hasty = false>
  static METRIKOS_INLINE T apply(T a, T b) {
    return detail::truncated<Hasty>(a, b).rest;
  }
};

/// Python's `//`: the quotient, rounded down.
struct FloorDivide : detail::Operation<FloorDivide, detail::Integers::stay_whole> {
  template <class T, bool Hasty = false>
  static METRIKOS_INLINE T apply(T a, T b) {
    return detail::floored<Hasty>(a, b).quotient;
  }
};

/// Python's `%`: the remainder with the sign of `b`.
struct FloorMod : detail::Operation<FloorMod, detail::Integers::stay_whole> {
  template <class T, bool Hasty = false>
  static METRIKOS_INLINE T apply(T a, T b) {
    return detail::floored<Hasty>(a, b).rest;
  }
};

namespace detail {

template <class Op>
inline constexpr bool has_hasty_form =
    std::is_same_v<Op, TruncateMod> || std::is_same_v<Op, FloorDivide> ||
    std::is_same_v<Op, FloorMod>;

/// `Op` without its rare branch, so that it can be vectorised. It gives NaN where it needs that.
template <class Op>
struct Hasty : Operation<Hasty<Op>, Integers::stay_whole> {
  template <class T>
  static METRIKOS_INLINE T apply(T a, T b) {
    return Op::template apply<T, true>(a, b);
  }
};

}  // namespace detail
}  // namespace metrikos
METRIKOS_IEEE_END
