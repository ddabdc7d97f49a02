// What keeps long reductions accurate and in range. They all work in double.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include <metrikos/detail/backend/floating.hpp>
#include <metrikos/reducers/batch.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// A sum that keeps what rounding took from it, so that its error does not grow with its length.
struct Compensated {
  double high;
  double low;

  METRIKOS_INLINE void add(double term) {
    const double sum = high + term;
    const double term_part = sum - high;
    low += (high - (sum - term_part)) + (term - term_part);
    high = sum;
  }

  METRIKOS_INLINE void add(const Compensated& other) {
    low += other.low;
    add(other.high);
  }

  METRIKOS_INLINE void scale(double factor) {
    high *= factor;
    low *= factor;
  }

  /// An infinity leaves NaN in `low`.
  METRIKOS_INLINE double value() const { return std::isnan(low) ? high : high + low; }
};

/// A sum of any number of terms of type T, to T's last place.
template <class T>
struct LongSum : Compensated {};

template <>
struct LongSum<float> {
  double sum;

  METRIKOS_INLINE void add(double term) { sum += term; }
  METRIKOS_INLINE double value() const { return sum; }
};

/// 2^exponent, or 0 below the normal range.
METRIKOS_INLINE double power_of_two(int exponent) {
  return exponent < -1022 ? 0 : from_high_word<double>(std::uint32_t(exponent + 1023) << 20);
}

METRIKOS_INLINE double times_power_of_two(double value, int exponent) {
  return exponent == 0 ? value : std::ldexp(value, exponent);
}

/// |value| is below 2^(this + 1).
METRIKOS_INLINE int exponent_bound(double value) {
  return int(high_word(std::fabs(value)) >> 20) - 1023;
}

/// The unit of a state that holds nothing: it gives way to any other.
inline constexpr int least_unit_exponent = -2400;

/// Numbers are worked on in units of 2^this, which bring the largest within 2^±100, so that even
/// fourth powers are safe. It is 0 for ordinary ones.
METRIKOS_INLINE int unit_for(int largest_exponent) {
  return (largest_exponent + 100 - least_unit_exponent) / 200 * 200 + least_unit_exponent;
}

/// Types narrower than double need no unit.
template <class Batch>
METRIKOS_INLINE int unit_exponent(const Batch& batch) {
  if constexpr (std::is_same_v<typename Batch::Item::Value, double>) {
    const auto magnitude = [](const auto& item, int /*j*/) {
      return high_word(std::fabs(item.value()));
    };
    return unit_for(exponent_bound(from_high_word<double>(batch.fold(0U, magnitude, Greater{}))));
  } else {
    return 0;
  }
}

/// Brings two states to the larger of their units. Each has `exponent` and `scale(factor)`.
template <class State>
METRIKOS_INLINE void match_units(State& a, State& b) {
  if (a.exponent == b.exponent) return;
  const int exponent = Greater{}(a.exponent, b.exponent);
  a.scale(power_of_two(a.exponent - exponent));
  b.scale(power_of_two(b.exponent - exponent));
  a.exponent = b.exponent = decltype(a.exponent)(exponent);
}

/// a / b to the last place. Where b is the same for many a, only its reciprocal costs a division.
METRIKOS_INLINE double quotient(double a, double b) {
#ifdef __CUDA_ARCH__
  const double inverse = 1 / b;
  const double estimate = a * inverse;
  const double refined = std::fma(std::fma(-estimate, b, a), inverse, estimate);
  return std::isfinite(refined) ? refined : a / b;
#else
  return a / b;
#endif
}

/// a - b, with one rounding even for 64-bit integers that a double cannot hold.
template <class Value>
METRIKOS_INLINE double difference(Value a, Value b) {
  if constexpr (std::is_integral_v<Value> && sizeof(Value) == 8) {
    const auto magnitude = double(std::uint64_t(Greater{}(a, b)) - std::uint64_t(Lesser{}(a, b)));
    return a < b ? -magnitude : magnitude;
  } else {
    return double(a) - double(b);
  }
}

/// What to take from `value` so that a double holds it exactly.
template <class Value>
METRIKOS_INLINE Value excess_bits([[maybe_unused]] Value value) {
  if constexpr (std::is_integral_v<Value> && sizeof(Value) == 8) {
    return value % 2048;
  } else {
    return 0;
  }
}

/// About the largest weight, or NaN if any is negative or NaN. It is 1 without weights.
template <class Batch>
METRIKOS_INLINE double largest_frequency([[maybe_unused]] const Batch& batch) {
  if constexpr (is_weighted<typename Batch::Item>) {
    const auto word = [](const auto& item, int /*j*/) { return high_word(double(item.weight)); };
    const std::uint32_t largest = batch.fold(0U, word, Greater{});  // A sign bit puts it above NaN.
    return from_high_word<double>(Lesser{}(largest, high_word(Float<double>::nan)));
  } else {
    return 1;
  }
}

/// NaN if the batch has a negative or NaN weight, and otherwise 1: a factor for what needs
/// frequencies.
template <class Batch>
METRIKOS_INLINE double nan_if_negative_weight(const Batch& batch) {
  return nan_if_nan(1.0, largest_frequency(batch));
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
