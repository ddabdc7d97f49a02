// Real powers without branches or library calls, so that they vectorise.
#pragma once

#include <cmath>
#include <type_traits>

#include <metrikos/detail/backend/floating.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

inline constexpr double ln_2 = 0.693147180559945309417;
inline constexpr double sqrt_half = 0.707106781186547524401;

/// `value`, or its leading 21 bits, which fit within a GPU's instruction.
METRIKOS_INLINE constexpr double rounded_unless(bool keep, double value) {
  const double spread = value * (0x1p32 + 1);
  return keep ? value : spread - (spread - value);
}

// In both series, only the first `Full` coefficients have all their digits.

/// The terms of atanh(s) / s from number `Term` on, times 2 / ln 2, given s².
template <int Term, int Terms, int Full = Terms, class T>
METRIKOS_INLINE T log2_series(T square) {
  constexpr T coefficient = T(rounded_unless(Term < Full, 2 / (ln_2 * (2 * Term + 1))));
  if constexpr (Term + 1 == Terms) {
    return coefficient;
  } else {
    return multiply_add(log2_series<Term + 1, Terms, Full>(square), square, coefficient);
  }
}

template <int Term>
inline constexpr double exp2_coefficient = exp2_coefficient<Term - 1>* ln_2 / Term;
template <>
inline constexpr double exp2_coefficient<0> = 1;

/// The terms of 2^x from number `Term` on, over x^Term.
template <int Term, int Terms, int Full = Terms, class T>
METRIKOS_INLINE T exp2_series(T x) {
  constexpr T coefficient = T(rounded_unless(Term < Full, exp2_coefficient<Term>));
  if constexpr (Term + 1 == Terms) {
    return coefficient;
  } else {
    return multiply_add(exp2_series<Term + 1, Terms, Full>(x), x, coefficient);
  }
}

/// For x in [√½, √2], to about ε.
template <class T>
METRIKOS_INLINE T log2_near_one(T x) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, float>) {
    asm("lg2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
  }
#endif
  const T s = (x - 1) / (x + 1);
  constexpr int terms = sizeof(T) == 4 ? 4 : 10;
  return rounded_product(s, log2_series<0, terms>(s * s));
}

/// For a positive normal x, to about ε or to the last place. It is 0 at 1.
template <class T>
METRIKOS_INLINE T log2_of_normal(T x) {
  constexpr int shift = Float<T>::fraction_bits;
  const auto biased = (bits_of(x) + (bits_of(T(1)) - bits_of(T(sqrt_half)))) >> shift;
  const T mantissa = bit_cast<T>(bits_of(x) + bits_of(T(1)) - (biased << shift));
  return T(int(biased) - Float<T>::bias) + log2_near_one(mantissa);
}

/// For x in [-½, ½], to about ε. Never negative, whatever x.
template <class T>
METRIKOS_INLINE T exp2_near_zero(T x) {
#ifdef __CUDA_ARCH__
  if constexpr (std::is_same_v<T, float>) {
    asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
    return x;
  }
#endif
  constexpr int terms = sizeof(T) == 4 ? 7 : 13;
  return exp2_series<0, terms>(x);
}

/// The function x^(numerator / denominator), for x ≥ 0.
///
/// exp2(p * log2(x)) loses a digit for each ten binades between x and 1. Here p multiplies x's
/// binary exponent exactly, so the relative error is a few ε times max(p, 1) at every scale.
template <class T>
class FixedPower {
 public:
  /// Larger arguments give NaN.
  static constexpr T max_argument = Float<T>::max * Float<T>::epsilon / 2;

  METRIKOS_INLINE FixedPower(double numerator, double denominator) {
    const double quotient = numerator / denominator;
    const double residual = fused(-quotient, denominator, numerator) / denominator;
    whole_ = T(quotient);
    leading_ = bit_cast<T>(bits_of(whole_) >> exponent_width << exponent_width);
    trailing_ = T((quotient - leading_) + residual);
  }

  /// A result near or past the end of the normal range comes out as 0, or not finite.
  METRIKOS_INLINE T operator()(T x) const {
    // x = 2^exponent * mantissa. Scaling up first makes subnormal numbers normal.
    const T scaled = x * (1 / Float<T>::epsilon);
    const Bits one = bits_of(T(1));
    const Bits biased = (bits_of(scaled) + (one - bits_of(T(sqrt_half)))) >> fraction_bits;
    const T mantissa = bit_cast<T>(bits_of(scaled) + one - (biased << fraction_bits));
    const T exponent = bit_cast<T>(bits_of(rounder) + biased) - (rounder + bias + fraction_bits);

    // The result is 2^(integer + fraction). `rounded` holds the biased integer in its low bits.
    const T small =
        multiply_add(whole_, log2_near_one(mantissa), rounded_product(trailing_, exponent));
    const T rounded = clamp<T>(multiply_add(leading_, exponent, small) + (rounder + bias), rounder,
                               rounder + 2 * bias + 1);
    const T fraction = multiply_add(leading_, exponent, (rounder + bias) - rounded) + small;
    const T scale = bit_cast<T>(bits_of(rounded) << fraction_bits);

    const T nan_unless_finite = scaled * 0;
    const T result = multiply_add(exp2_near_zero(fraction), scale, nan_unless_finite);
    return select(x == 0, x, result);
  }

 private:
  using Bits = typename Float<T>::Bits;
  static constexpr int fraction_bits = Float<T>::fraction_bits;
  static constexpr int bias = Float<T>::bias;
  static constexpr int exponent_width = 8 * int(sizeof(T)) - fraction_bits;
  static constexpr T rounder = T(1.5) / Float<T>::epsilon;  // Its last place is worth 1.

  T whole_;
  T leading_;  // Short enough that its product with any exponent is exact.
  T trailing_;
};

/// e^x to about ε, for x ≤ 0. A result that would not be normal may be 0. std::exp would not
/// vectorise on a host, and --use_fast_math would cost a float's its last digits.
template <class T>
METRIKOS_INLINE T exp_of_negative(T x) {
  if constexpr (in_gpu_code && sizeof(T) == 8) return std::exp(x);
  constexpr T rounder = T(1.5) / Float<T>::epsilon + Float<T>::bias;
  constexpr T leading = T(0x1.62e4p-1);  // Of ln 2: its product with any exponent is exact.
  constexpr T trailing = T(0x1.7f7d1cf79abcap-20);
  const T rounded = multiply_add(x, T(1 / ln_2), rounder);
  const T rest =
      multiply_add(rounder - rounded, trailing, multiply_add(rounder - rounded, leading, x));
  constexpr int terms = sizeof(T) == 4 ? 8 : 14;
  const T fraction = rest * T(1 / ln_2);
  const T result = (in_gpu_code ? exp2_near_zero(fraction) : exp2_series<0, terms>(fraction)) *
                   bit_cast<T>(bits_of(rounded) << Float<T>::fraction_bits);
  return select<T>(x < T((1 - Float<T>::bias) * ln_2), 0, result);
}

/// a / b to 40 bits or more, for b near 2.
METRIKOS_INLINE double rough_quotient(double a, double b) {
#ifdef __CUDA_ARCH__
  double inverse;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(b));
  const double estimate = a * inverse;
  return std::fma(std::fma(-b, inverse, 1.0), estimate, estimate);
#else
  return a / b;
#endif
}

/// C's powf, to within an ulp on every back end. It works in double.
METRIKOS_INLINE float float_power(float base, float exponent) {
  const float size = std::fabs(base);
  const std::uint64_t bits = bits_of(double(size));
  const std::uint64_t biased = (bits + (bits_of(1.0) - bits_of(sqrt_half))) >> 52;
  const double mantissa = bit_cast<double>(bits + bits_of(1.0) - (biased << 52));
  constexpr double rounder = 0x1.8p52;
  const double binade = bit_cast<double>(bits_of(rounder) + biased) - (rounder + 1023);
  const double s = rough_quotient(mantissa - 1, mantissa + 1);
  const double logarithm = multiply_add(s, log2_series<0, 6, 2>(s * s), binade);

  const double product = logarithm * exponent;
  const double power = select(std::fabs(product) < 200, product, std::copysign(200.0, product));
  const double rounded = power + (rounder + 1023);
  const double fraction = power - (rounded - (rounder + 1023));
  float result = float(exp2_series<0, 8, 3>(fraction) * bit_cast<double>(bits_of(rounded) << 52));

  // A GPU skips the special cases when it can. A host would lose its SIMD to a branch.
  if (in_gpu_code && base > 0 && base + std::fabs(exponent) < Float<float>::infinity) return result;

  const bool is_edge = (size == 0) | (size == Float<float>::infinity);
  result = select(is_edge, select<float>((size == 0) == (exponent < 0), Float<float>::infinity, 0),
                  result);
  const bool is_integer = std::rint(exponent) == exponent;
  const bool is_odd = is_integer & (2 * std::rint(exponent / 2) != exponent);
  result = select<float>(size == 1, 1, result);
  result = select(is_odd, std::copysign(result, base), result);
  const bool is_power_of_negative = (base < 0) & !is_edge & !is_integer;
  const bool is_exponent_nan = std::isnan(exponent);
  const bool is_undefined = std::isnan(base) | is_exponent_nan | is_power_of_negative;
  return select<float>((base == 1) | (exponent == 0), 1,
                       select(is_undefined, Float<float>::nan, result));
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
