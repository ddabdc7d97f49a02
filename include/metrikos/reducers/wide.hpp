// Numbers with a double's digits and an exponent that cannot overflow.
#pragma once

#include <cmath>

#include <metrikos/detail/backend/floating.hpp>
#include <metrikos/detail/backend/power.hpp>
#include <metrikos/reducers/arithmetic.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// mantissa * 2^exponent. The mantissa is from 1 to 4 in size, unless it is 0 or not finite, and
/// the exponent is whole.
struct Wide {
  double mantissa;
  double exponent;

  Wide() = default;

  /// `value`, given in units of 2^unit. It has no branches, so that it vectorises.
  METRIKOS_INLINE Wide(double value, double unit = 0) {
    const bool is_subnormal = std::fabs(value) < Float<double>::min_normal;
    split(value * select(is_subnormal, 0x1p64, 1.0), unit - select(is_subnormal, 64.0, 0.0));
  }

  /// The same, for a value that is not subnormal.
  static METRIKOS_INLINE Wide normal(double value, double unit = 0) {
    Wide wide;
    wide.split(value, unit);
    return wide;
  }

  /// The nearest double, in units of 2^unit. It takes two steps, of which only the last can round.
  METRIKOS_INLINE double rounded(double unit = 0) const {
    const double shift = exponent - unit;
    const double first = clamp(shift, -1000.0, 1000.0);
    return mantissa * two_to(first) * two_to(clamp(shift - first, -1000.0, 1000.0));
  }

  /// An exponent to choose units by: that of 0 gives way to any other.
  METRIKOS_INLINE double order() const {
    return mantissa == 0 ? -Float<double>::max : std::isfinite(mantissa) ? exponent : 0;
  }

  friend METRIKOS_INLINE Wide operator*(Wide a, Wide b) {
    return normal(a.mantissa * b.mantissa, a.exponent + b.exponent);
  }

  friend METRIKOS_INLINE Wide operator/(Wide a, Wide b) {
    return normal(a.mantissa / b.mantissa, a.exponent - b.exponent);
  }

  friend KOKKOS_FUNCTION __attribute__((noinline)) Wide operator+(Wide a, Wide b) {
    const double unit = larger_unit(a, b);
    return normal(a.rounded(unit) + b.rounded(unit), unit);
  }

  friend METRIKOS_INLINE Wide operator-(Wide a, Wide b) {
    b.mantissa = -b.mantissa;
    return a + b;
  }

 private:
  /// This plus a whole number holds that number's biased exponent in its low bits.
  static constexpr double biaser = 0x1p52 + 1023;

  static METRIKOS_INLINE double two_to(double whole) {
    return bit_cast<double>(bits_of(whole + biaser) << 52);
  }

  METRIKOS_INLINE void split(double value, double unit) {
    const double binade = bit_cast<double>(bits_of(value) & bits_of(Float<double>::infinity));
    const double usable = select(binade < 0x1p1022, binade, 0x1p1022);
    mantissa = value * reciprocal_power_of_two(usable);
    exponent = (bit_cast<double>(bits_of(usable) >> 52 | bits_of(0x1p52)) - biaser) + unit;
  }

  static METRIKOS_INLINE double larger_unit(Wide a, Wide b) {
    return a.order() < b.order() ? b.exponent : a.exponent;
  }
};

/// `sum` times 2^shift.
METRIKOS_INLINE Compensated rescaled(const Compensated& sum, int shift) {
  return {times_power_of_two(sum.high, shift), times_power_of_two(sum.low, shift)};
}

METRIKOS_INLINE Wide square_root(Wide x) {
  const double half = std::rint(x.exponent / 2);
  return Wide::normal(std::sqrt(x.rounded(2 * half)), half);
}

/// base^(numerator / denominator), for a base that is not negative and a finite power. If the base
/// is 0 or not finite, the power must be positive.
KOKKOS_FUNCTION __attribute__((noinline)) inline Wide raised(Wide base, double numerator,
                                                             double denominator = 1) {
  if (base.mantissa == 0 || !std::isfinite(base.mantissa)) return base.mantissa;
  double power = clamp(numerator / denominator, -1e305, 1e305);
  // Far from 1, pow would leave the range, or magnify the rounding of a quotient.
  const double binades = std::fabs(base.exponent) + 2;
  if (binades < 1000 && binades * std::fabs(power) < (denominator == 1 ? 1000 : 8))
    return Wide::normal(std::pow(base.rounded(), power));

  while (base.mantissa > 2 * sqrt_half) {  // Near 1, the two factors below do not cancel.
    base.mantissa /= 2;
    base.exponent += 1;
  }

  // The exponent's share is found exactly, so that no digits are lost far from 1.
  const double whole = std::rint(base.exponent * power);
  const double product = rounded_product(base.exponent, numerator);
  const double fraction =
      (fused(-whole, denominator, product) + fused(base.exponent, numerator, -product)) /
      denominator;

  int squarings = 0;
  for (; std::fabs(power * (base.mantissa - 1)) > 512; power /= 2) ++squarings;
  Wide rest = std::pow(base.mantissa, power);
  for (; squarings > 0; --squarings) rest = rest * rest;
  return rest * Wide(exp2_near_zero(clamp(fraction, -0.51, 0.51)), whole);
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
