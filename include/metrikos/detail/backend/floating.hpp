// IEEE formats, and the few operations on them that need a particular instruction.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include <metrikos/detail/compat/kokkos.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// std::numeric_limits as constants, which device code may read.
template <class T>
struct Float {
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

  static constexpr int fraction_bits = std::numeric_limits<T>::digits - 1;
  static constexpr int bias = std::numeric_limits<T>::max_exponent - 1;
  static constexpr T epsilon = std::numeric_limits<T>::epsilon();
  static constexpr T min_normal = std::numeric_limits<T>::min();
  static constexpr T max = std::numeric_limits<T>::max();
  static constexpr T infinity = std::numeric_limits<T>::infinity();
  static constexpr T nan = std::numeric_limits<T>::quiet_NaN();
};

template <class To, class From>
METRIKOS_INLINE To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(static_cast<void*>(&to), &from, sizeof(To));
  return to;
}

template <class T>
METRIKOS_INLINE auto bits_of(T value) {
  return bit_cast<typename Float<T>::Bits>(value);
}

/// `condition ? a : b`. GCC would move a's or b's arithmetic into a branch, and then not vectorise
/// it.
template <class T>
METRIKOS_INLINE T select(bool condition, T a, T b) {
  if constexpr (in_gpu_code) {
    return condition ? a : b;
  } else if constexpr (std::is_floating_point_v<T>) {
    return bit_cast<T>(select(condition, bits_of(a), bits_of(b)));
  } else {
    using Wide = decltype(+a);
    const Wide mask = -Wide(condition);
    return T((a & mask) | (b & ~mask));
  }
}

/// std::trunc, which GCC only vectorises with -fno-trapping-math.
template <class T>
METRIKOS_INLINE T toward_zero(T value) {
  if constexpr (in_gpu_code) return std::trunc(value);
  const T nearest = std::rint(std::fabs(value));
  return std::copysign(nearest - select<T>(nearest > std::fabs(value), 1, 0), value);
}

// The next functions round as IEEE says under any flags. nvcc's --use_fast_math would approximate
// a float's quotient or root. Clang 14 gives a call the command line's flags rather than the
// pragma's, unless its result is converted: hence the wider types, which cost no instruction.

#ifdef __CUDA_ARCH__
METRIKOS_INLINE float fused(float a, float b, float c) { return fmaf(a, b, c); }
METRIKOS_INLINE double fused(double a, double b, double c) { return fma(a, b, c); }
METRIKOS_INLINE float divide(float a, float b) { return __fdiv_rn(a, b); }
METRIKOS_INLINE float square_root(float x) { return __fsqrt_rn(x); }
#else
/// a * b + c with one rounding, on any hardware.
METRIKOS_INLINE float fused(float a, float b, float c) {
  const double wider = __builtin_fmaf(a, b, c);
  return float(wider);
}
METRIKOS_INLINE double fused(double a, double b, double c) {
  const long double wider = __builtin_fma(a, b, c);
  return double(wider);
}
METRIKOS_INLINE float divide(float a, float b) { return a / b; }
METRIKOS_INLINE float square_root(float x) { return __builtin_sqrtf(x); }
#endif
METRIKOS_INLINE double divide(double a, double b) { return a / b; }
METRIKOS_INLINE double square_root(double x) { return std::sqrt(x); }

/// `fused`, which keeps subnormal numbers even in a GPU kernel that flushes them to zero.
template <class T>
METRIKOS_INLINE T fused_unflushed(T a, T b, T c) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, float>) {
    asm("fma.rn.f32 %0, %1, %2, %0;" : "+f"(c) : "f"(a), "f"(b));
    return c;
  }
#endif
  return fused(a, b, c);
}

/// a * b, which no compiler will fuse with a later addition.
template <class T>
METRIKOS_INLINE T rounded_product(T a, T b) {
  return in_gpu_code ? fused(a, b, T(0)) : a * b + T(0);
}

/// a * b + c, with the same bits in every file: fused on a GPU, and on a host if the library's own
/// flags allow that. If c is a product, it must be a `rounded_product`.
template <class T>
METRIKOS_INLINE T multiply_add(T a, T b, T c) {
#if defined(__CUDA_ARCH__) || METRIKOS_HOST_HAS_FMA
  return fused(a, b, c);
#elif defined(__x86_64__) && !defined(__FMA__) && !defined(__FMA4__) && !defined(__AVX512F__)
  return a * b + c;  // This file has no instruction that could fuse it.
#else
  return rounded_product(a, b) + c;
#endif
}

template <class T>
METRIKOS_INLINE bool is_nan([[maybe_unused]] T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::isnan(value);
  } else {
    return false;
  }
}

/// `value`, unless `other` is NaN. Any bits or-ed with a NaN's are a NaN, which spares a host a
/// branch.
template <class T>
METRIKOS_INLINE T nan_if_nan(T value, [[maybe_unused]] T other) {
  if constexpr (in_gpu_code) {
    return is_nan(other) ? other : value;
  } else if constexpr (std::is_floating_point_v<T>) {
    return bit_cast<T>(bits_of(value) | (std::isnan(other) ? ~typename Float<T>::Bits{0} >> 1 : 0));
  } else {
    return value;
  }
}

/// The larger of two numbers, or NaN if either is.
template <class T>
METRIKOS_INLINE T max_or_nan(T a, T b) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if constexpr (std::is_same_v<T, float>) {
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
  }
#endif
  return nan_if_nan(a < b ? b : a, b);
}

template <class T>
METRIKOS_INLINE T min_or_nan(T a, T b) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if constexpr (std::is_same_v<T, float>) {
    asm("min.NaN.f32 %0, %0, %1;" : "+f"(a) : "f"(b));
    return a;
  }
#endif
  return nan_if_nan(b < a ? b : a, b);
}

/// max_or_nan for numbers with clear sign bits, which a host's vector units do faster.
template <class T>
METRIKOS_INLINE T max_magnitude(T a, T b) {
#ifdef __CUDA_ARCH__
  return max_or_nan(a, b);
#else
  // As integers, magnitudes keep their order and NaN comes last.
  using Signed = std::make_signed_t<typename Float<T>::Bits>;
  return bit_cast<T>(
      sizeof(T) == 4 ? (bits_of(a) < bits_of(b) ? bits_of(b) : bits_of(a))
                     : select(bit_cast<Signed>(a) < bit_cast<Signed>(b), bits_of(b), bits_of(a)));
#endif
}

/// The leading 32 bits. They order non-negative numbers, roughly, and put NaN last.
template <class T>
METRIKOS_INLINE std::uint32_t high_word(T value) {
  return std::uint32_t(bits_of(value) >> (8 * sizeof(T) - 32));
}

/// The least number with that high word.
template <class T>
METRIKOS_INLINE T from_high_word(std::uint32_t word) {
  return bit_cast<T>(typename Float<T>::Bits(word) << (8 * sizeof(T) - 32));
}

/// One over the largest power of two up to x, for a normal x below a quarter of the maximum.
template <class T>
METRIKOS_INLINE T reciprocal_power_of_two(T x) {
  return bit_cast<T>(2 * bits_of(T(1)) - (bits_of(x) & bits_of(Float<T>::infinity)));
}

/// a / b, where b and 1 / b are normal and the quotient fits. Leaving out the other cases spares a
/// GPU a branch.
template <class T>
METRIKOS_INLINE T quick_quotient(T a, T b) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, float>) {
    float inverse;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(b));
    return fused(fused(-b, a * inverse, a), inverse, a * inverse);
  }
#endif
  return a / b;
}

/// The square root of 0, of NaN, or of a finite number above min_normal / ε. Leaving out the other
/// cases spares a GPU a branch for each root.
template <class T>
METRIKOS_INLINE T sqrt_in_range(T x) {
#ifdef __CUDA_ARCH__
  T inverse;  // Of the root, to half of T's digits or more.
  if constexpr (std::is_same_v<T, float>) {
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(fmaxf(x, Float<T>::min_normal)));
  } else {
    const T positive = from_high_word<T>(max(high_word(x), high_word(Float<T>::min_normal)));
    asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(positive));
    const T error = std::fma(-x * inverse, inverse, 1.0);
    inverse = std::fma(std::fma(error, 0.375, 0.5), error * inverse, inverse);
  }
  const T root = x * inverse;
  return std::fma(std::fma(-root, root, x), inverse / 2, root);
#else
  return square_root(x);
#endif
}

/// The square root of 0 or a normal number, to an ulp, in one instruction of a GPU.
METRIKOS_INLINE float quick_sqrt(float x) {
#ifdef __CUDA_ARCH__
  asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
#else
  return square_root(x);
#endif
}

/// `a`, unless `b` is a number that is greater. It is one instruction everywhere.
METRIKOS_INLINE float fast_max(float a, float b) {
#ifdef __CUDA_ARCH__
  return std::fmax(a, b);
#else
  return b > a ? b : a;
#endif
}

METRIKOS_INLINE float fast_min(float a, float b) {
#ifdef __CUDA_ARCH__
  return std::fmin(a, b);
#else
  return b < a ? b : a;
#endif
}

/// `value` held within [low, high]. NaN gives one of the two.
template <class T>
METRIKOS_INLINE T clamp(T value, T low, T high) {
#ifdef __CUDA_ARCH__
  return std::fmin(std::fmax(value, low), high);
#else
  value = value > low ? value : low;
  return value < high ? value : high;
#endif
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
