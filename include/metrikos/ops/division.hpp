// Quotients and remainders. On integers, a divisor of 0 gives 0 and the lowest over -1 wraps.
#pragma once

#include <cmath>

#include <metrikos/ops/arithmetic.hpp>
#include <metrikos/ops/promotion.hpp>

namespace metrikos {

/// IEEE division, of integers too.
struct Divide : detail::Operation<Divide, detail::Integers::become_real> {
  template <class T>
  static METRIKOS_INLINE T apply(T a, T b) {
    return a / b;
  }
};

/// Divide, but 0 where the divisor is 0.
struct SafeDivide : detail::Operation<SafeDivide, detail::Integers::become_real> {
  template <class T>
  static METRIKOS_INLINE T apply(T a, T b) {
    return (b == 0 ? 0 : a) / (b == 0 ? 1 : b);
  }
};

/// C's `/`: the quotient, rounded toward zero.
struct TruncateDivide : detail::Operation<TruncateDivide, detail::Integers::stay_whole> {
  template <class T>
  static METRIKOS_INLINE T apply(T a, T b) {
    if constexpr (!detail::is_whole<T>) {
      return std::trunc(a / b);
    } else if constexpr (sizeof(T) <= 2) {  // Exact in float, which vector units can divide.
      return T(std::int32_t(SafeDivide::apply(float(a), float(b))));
    } else {
      if (detail::has_sign<T> && b == T(-1)) return Subtract::apply(T(0), a);
      return b == 0 ? T(0) : a / b;
    }
  }
};

/// C's `%` or fmod: the remainder with the sign of `a`.
struct TruncateMod : detail::Operation<TruncateMod, detail::Integers::stay_whole> {
  template <class T>
  static METRIKOS_INLINE T apply(T a, T b) {
    if constexpr (detail::is_whole<T>) {
      return b == 0 ? T(0) : Subtract::apply(a, Multiply::apply(TruncateDivide::apply(a, b), b));
    } else {
      // A small quotient is at most 1 too large, and then one fused step is exact. fmod is a loop.
      const T times = std::trunc(std::fabs(a / b));
      if (!(times < 1 / detail::Float<T>::epsilon && std::isfinite(b))) return std::fmod(a, b);
      const T rest = std::fma(-times, std::fabs(b), std::fabs(a));
      return std::copysign(rest < 0 ? rest + std::fabs(b) : rest, a);
    }
  }
};

namespace detail {

/// Whether truncating a quotient, which left `rest`, rounded it up.
template <class T>
METRIKOS_INLINE bool was_rounded_up([[maybe_unused]] T rest, [[maybe_unused]] T divisor) {
  if constexpr (has_sign<T>) {
    return (rest != 0) & ((rest < 0) != (divisor < 0));
  } else {
    return false;
  }
}

/// Flooring a / b would be wrong where rounding has carried it up to a whole number.
template <class T>
METRIKOS_INLINE T floored_quotient(T a, T b, T rest) {
  if (b == 0) return a / b;
  const T quotient = (a - rest) / b - (was_rounded_up(rest, b) ? 1 : 0);
  const T below = std::floor(quotient);
  const T nearest = quotient - below > T(0.5) ? below + 1 : below;
  return nearest != 0 ? nearest : std::signbit(a) == std::signbit(b) ? T(0) : -T(0);
}

}  // namespace detail

/// Python's `//`: the quotient, rounded down.
struct FloorDivide : detail::Operation<FloorDivide, detail::Integers::stay_whole> {
  template <class T>
  static METRIKOS_INLINE T apply(T a, T b) {
    const T rest = TruncateMod::apply(a, b);
    if constexpr (detail::is_whole<T>) {
      return T(TruncateDivide::apply(a, b) - T(detail::was_rounded_up(rest, b)));
    } else {
      return detail::floored_quotient(a, b, rest);
    }
  }
};

/// Python's `%`: the remainder with the sign of `b`.
struct FloorMod : detail::Operation<FloorMod, detail::Integers::stay_whole> {
  template <class T>
  static METRIKOS_INLINE T apply(T a, T b) {
    T rest = TruncateMod::apply(a, b);
    if (detail::was_rounded_up(rest, b)) rest += b;
    if constexpr (!detail::is_whole<T>) rest = std::copysign(rest, b);
    return rest;
  }
};

}  // namespace metrikos
