// Sums, products, powers and roundings. On integers they wrap.
#pragma once

#include <cmath>

#include <metrikos/detail/backend/power.hpp>
#include <metrikos/ops/promotion.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos {
namespace detail {

/// `value` in a type whose arithmetic is never undefined: for integers, an unsigned one that C++
/// does not promote to int.
template <class T>
METRIKOS_INLINE auto wrapping(T value) {
  if constexpr (is_whole<T>) {
    return unsigned_t<(sizeof(T) < 4 ? 4 : sizeof(T))>(value);
  } else {
    return value;
  }
}

}  // namespace detail

struct Add : detail::Operation<Add, detail::Integers::follow_output> {
  template <class T>
  static METRIKOS_INLINE T apply(T a, T b) {
    return T(detail::wrapping(a) + detail::wrapping(b));
  }
};

struct Subtract : detail::Operation<Subtract, detail::Integers::follow_output> {
  template <class T>
  static METRIKOS_INLINE T apply(T a, T b) {
    return T(detail::wrapping(a) - detail::wrapping(b));
  }
};

struct Multiply : detail::Operation<Multiply, detail::Integers::follow_output> {
  template <class T>
  static METRIKOS_INLINE T apply(T a, T b) {
    return T(detail::wrapping(a) * detail::wrapping(b));
  }
};

struct SquaredDifference : detail::Operation<SquaredDifference, detail::Integers::follow_output> {
  template <class T>
  static METRIKOS_INLINE T apply(T a, T b) {
    return Multiply::apply(Subtract::apply(a, b), Subtract::apply(a, b));
  }
};

/// Exact for integers, where a negative exponent gives the truncated quotient, and 0 for a base of
/// 0.
struct Power : detail::Operation<Power, detail::Integers::follow_output> {
  static METRIKOS_INLINE float apply(float base, float exponent) {
    return detail::float_power(base, exponent);
  }
  static METRIKOS_INLINE double apply(double base, double exponent) {
    return std::pow(base, exponent);
  }

  template <class T>
  static METRIKOS_INLINE T apply(T base, T exponent) {
    if constexpr (detail::has_sign<T>) {
      if (exponent < 0) return base == 1 || base == -1 ? (exponent % 2 == 0 ? T(1) : base) : T(0);
    }
    auto result = detail::wrapping(T(1));
    auto square = detail::wrapping(base);
    auto bits = detail::wrapping(exponent);
    const auto take_bit = [&] {
      result *= bits % 2 == 1 ? square : 1;
      square *= square;
      bits /= 2;
    };
    if constexpr (sizeof(T) <= 2 && !detail::in_gpu_code) {  // A fixed count can be vectorised.
      METRIKOS_UNROLL
      for (unsigned bit = 0; bit < 8 * sizeof(T); ++bit) take_bit();
    } else {
      while (bits != 0) take_bit();
    }
    return T(result);
  }
};

struct Floor : detail::Operation<Floor, detail::Integers::ignore_output> {
  template <class T>
  static METRIKOS_INLINE T apply(T a) {
    if constexpr (detail::is_whole<T>) {
      return a;
    } else {
      const T nearest = std::rint(a);  // GCC vectorises std::floor only with -fno-trapping-math.
      return detail::in_gpu_code ? std::floor(a) : nearest - detail::select<T>(nearest > a, 1, 0);
    }
  }
};

struct Truncate : detail::Operation<Truncate, detail::Integers::ignore_output> {
  template <class T>
  static METRIKOS_INLINE T apply(T a) {
    if constexpr (!detail::is_whole<T>) a = detail::toward_zero(a);
    return a;
  }
};

}  // namespace metrikos
METRIKOS_IEEE_END
