// Sines and arctangents that are accurate under any flags. --use_fast_math would replace a float's
// sine with one that loses all its digits near a zero.
#pragma once

#include <cmath>
#include <cstdint>

#include <metrikos/detail/backend/floating.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

inline constexpr double half_pi = 1.57079632679489661923;

template <class T>
struct SineAndCosine {
  T sine;
  T cosine;
};

/// The Taylor series of the sine over x, or of the cosine, from the term in x^Power on, given x².
template <int Power>
METRIKOS_INLINE float alternating_series(float square) {
  if constexpr (Power >= 9) {
    return 1;
  } else {
    constexpr float ratio = -1.0F / ((Power + 1) * (Power + 2));
    return multiply_add(square * ratio, alternating_series<Power + 2>(square), 1.0F);
  }
}

/// Of (a - b) / 2. The angle is brought near a multiple of π/2 in double, so nothing cancels.
METRIKOS_INLINE SineAndCosine<float> of_half_gap(float a, float b) {
  double angle = (double(a) - double(b)) / 2;
  if (!(std::fabs(angle) < 0x1p30)) angle = std::fmod(angle, 4 * half_pi);

  constexpr double rounder = 0x1.8p52;
  const double rounded = multiply_add(angle, 1 / half_pi, rounder);
  const auto quarters = std::uint32_t(bits_of(rounded));
  const auto rest = float(multiply_add(rounder - rounded, half_pi, angle));

  const float sine = rounded_product(rest, alternating_series<1>(rest * rest));
  const float cosine = alternating_series<0>(rest * rest);
  const SineAndCosine<float> turned =
      quarters % 2 == 0 ? SineAndCosine<float>{sine, cosine} : SineAndCosine<float>{cosine, -sine};
  return quarters % 4 < 2 ? turned : SineAndCosine<float>{-turned.sine, -turned.cosine};
}

/// The same for doubles. What rounding takes from their gap matters near a multiple of π/2.
METRIKOS_INLINE SineAndCosine<double> of_half_gap(double a, double b) {
  const double high = a / 2;
  const double low = b / 2;
  const double angle = high - low;
  const double low_part = high - angle;
  const double lost = (high - (angle + low_part)) + (low_part - low);

  const SineAndCosine<double> most{std::sin(angle), std::cos(angle)};
  SineAndCosine<double> rest{lost, 1};
  if (std::fabs(lost) > 0x1p-30) rest = {std::sin(lost), std::cos(lost)};
  return {multiply_add(most.cosine, rest.sine, rounded_product(most.sine, rest.cosine)),
          multiply_add(-most.sine, rest.sine, rounded_product(most.cosine, rest.cosine))};
}

METRIKOS_INLINE float cosine_of(float angle) { return of_half_gap(angle, -angle).cosine; }
METRIKOS_INLINE double cosine_of(double angle) { return std::cos(angle); }

/// std::atan2, for sides that are not negative. That would divide as the flags say.
template <class T>
METRIKOS_INLINE T angle_of(T opposite, T adjacent) {
  const bool is_steep = adjacent < opposite;
  const T angle = std::atan(divide(is_steep ? adjacent : opposite, is_steep ? opposite : adjacent));
  return is_steep ? multiply_add(angle, T(-1), T(half_pi)) : angle;
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
