// Norms with a real power, and weights of any size.
#pragma once

#include <cmath>
#include <type_traits>

#include <metrikos/reducers/norms.hpp>
#include <metrikos/reducers/wide.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// A sum of Wide terms, in units of 2^exponent.
struct PowerTotal {
  Compensated sum;
  double exponent;

  static METRIKOS_INLINE PowerTotal of(Wide term) { return {{term.mantissa, 0}, term.order()}; }

  METRIKOS_INLINE void merge(PowerTotal other) {
    if (exponent != other.exponent) {
      const double larger = Greater{}(exponent, other.exponent);
      sum.scale(factor(exponent, larger));
      other.sum.scale(factor(other.exponent, larger));
      exponent = larger;
    }
    sum.add(other.sum);
  }

 private:
  /// It is never 0, which would turn an infinity to NaN.
  static METRIKOS_INLINE double factor(double from, double to) {
    return power_of_two(int(Greater{}(from - to, -1000.0)));
  }
};

/// Σw|x|^p, by RealNorm wherever that can lose no term that matters.
template <class Real, bool BelowOne>
class WeightedRealNorm {
 public:
  using State = PowerTotal;

  METRIKOS_INLINE explicit WeightedRealNorm(double p) : p_(p), plain_(p) {}

  METRIKOS_INLINE State identity() const { return State::of(0); }

  template <class Batch>
  METRIKOS_INLINE State of(const Batch& batch) const {
    // RealNorm's powers are relative to the largest, and these are far above any that underflow.
    constexpr double least_power = std::is_same_v<Real, float> && !BelowOne ? 0x1p-64 : 0x1p-500;
    const double heaviest = largest_frequency(batch);
    if (heaviest < 0x1p200) {
      RelativeSum plain = plain_.of(batch);
      if (plain.sum.high >= Greater{}(heaviest * least_power, 0x1p-400) &&
          (!BelowOne || plain.largest > 0x1p-400))
        return State::of(raised(plain.largest, p_) * plain.sum.high);
    }
    State total = identity();
    batch.for_each([&](const auto& item, int /*j*/) {
      if (item.value() != 0 || !(double(item.weight) > 0))
        total = with_term(total, double(item.value()), double(item.weight), p_);
    });
    return total;
  }

  METRIKOS_INLINE void merge(State& state, const State& other) const { state.merge(other); }

  METRIKOS_INLINE double finish(const State& state, double /*count*/) const {
    return raised(Wide(state.sum.value(), state.exponent), 1, p_).rounded();
  }

 private:
  static KOKKOS_FUNCTION __attribute__((noinline)) State with_term(State total, double value,
                                                                   double weight, double power) {
    total.merge(
        State::of(raised(std::fabs(value), power) * (weight < 0 ? Float<double>::nan : weight)));
    return total;
  }

  double p_;
  RealNorm<Real, BelowOne> plain_;
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
