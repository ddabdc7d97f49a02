// Norms and LogSumExp: sums of terms that would leave the range unless taken relative to a scale.
#pragma once

#include <cmath>

#include <metrikos/detail/backend/power.hpp>
#include <metrikos/reducers/arithmetic.hpp>
#include <metrikos/reducers/extremes.hpp>
#include <metrikos/reducers/sums.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// p = 1 or 2.
template <class Value, int Degree>
struct IntegerNorm {
  using State = ScaledSum<Degree>;

  METRIKOS_INLINE State identity() const { return {{0, 0}, least_unit_exponent}; }

  template <class Batch>
  METRIKOS_INLINE State of(const Batch& batch) const {
    const int exponent = unit_of(batch);
    const auto term = [scale = power_of_two(-exponent)](const auto& item, int /*j*/) {
      const double scaled = double(item.value()) * scale;
      // With a tiny weight, the square alone could overflow.
      return Degree == 1 ? item.weigh(std::fabs(scaled)) : item.weigh(scaled) * scaled;
    };
    return {{batch.fold(0.0, term, Plus{}) * nan_if_negative_weight(batch), 0}, exponent};
  }

  METRIKOS_INLINE void merge(State& state, const State& other) const { state.merge(other); }

  METRIKOS_INLINE double finish(const State& state, double /*count*/) const {
    const double sum = state.sum.value();
    return times_power_of_two(Degree == 1 ? sum : std::sqrt(sum), state.exponent);
  }

 private:
  template <class Batch>
  static METRIKOS_INLINE int unit_of(const Batch& batch) {
    if constexpr (!is_weighted<typename Batch::Item>) {
      return unit_exponent(batch);
    } else if constexpr (Degree == 1) {
      // A term overflows only if the norm does, so only tiny ones need a unit.
      const auto magnitude = [](const auto& item, int /*j*/) {
        return high_word(std::fabs(item.weigh(double(item.value()))));
      };
      return batch.fold(0U, magnitude, Greater{}) < high_word(0x1p-600) ? -200 : 0;
    } else {
      // The unit is for each value times the root of its weight, as far as a norm can fit.
      const auto size = [](const auto& item, int /*j*/) {
        return 2 * exponent_bound(double(item.value())) + exponent_bound(double(item.weight));
      };
      return unit_for(Lesser{}(Greater{}(batch.fold(-2000, size, Greater{}) / 2, -1000), 1000));
    }
  }
};

template <class Batch>
METRIKOS_INLINE double largest_magnitude(const Batch& batch) {
  using Value = typename Batch::Item::Value;
  using Real = std::conditional_t<needs_double<Value>, double, float>;
  return batch.fold(
      Real(0), [](const auto& item, int /*j*/) { return std::fabs(Real(item.value())); },
      [](Real a, Real b) { return max_magnitude(a, b); });
}

/// p = infinity.
struct MaxNorm {
  using State = double;

  METRIKOS_INLINE State identity() const { return 0; }

  template <class Batch>
  METRIKOS_INLINE State of(const Batch& batch) const {
    return largest_magnitude(batch) * nan_if_negative_weight(batch);
  }

  METRIKOS_INLINE void merge(State& state, State other) const {
    state = max_magnitude(state, other);
  }
  METRIKOS_INLINE double finish(State state, double /*count*/) const { return state; }
};

/// A sum of terms, each divided by the term of the `largest` value.
struct RelativeSum {
  double largest;
  Compensated sum;

  /// `ratio(a, b)` is the term of a over that of b.
  template <class Ratio>
  METRIKOS_INLINE void merge(RelativeSum other, const Ratio& ratio) {
    const double top = max_or_nan(largest, other.largest);
    const double factor =
        largest == other.largest ? 1 : ratio(min_or_nan(largest, other.largest), top);
    sum.scale(largest == top ? 1 : factor);
    other.sum.scale(other.largest == top ? 1 : factor);
    sum.add(other.sum);
    largest = top;
  }
};

/// Any other p. Above 1, the powers are taken in `Real`.
template <class Real, bool BelowOne>
class RealNorm {
 public:
  using State = RelativeSum;

  METRIKOS_INLINE explicit RealNorm(double p) : p_(p), raise_(p, 1) {}

  METRIKOS_INLINE State identity() const { return {0, {0, 0}}; }

  template <class Batch>
  METRIKOS_INLINE State of(const Batch& batch) const {
    const double largest = largest_magnitude(batch);
    if (largest == 0 || !std::isfinite(largest)) return {largest, {0, 0}};
    const double sum = batch.template sum<double>([&](auto v) {
      return BelowOne ? ratio(std::fabs(double(v)), largest)
                      : raise_(divide(std::fabs(Real(v)), Real(largest)));
    });
    return {largest, {sum, 0}};
  }

  METRIKOS_INLINE void merge(State& state, const State& other) const {
    state.merge(other, [&](double a, double b) { return ratio(a, b); });
  }

  METRIKOS_INLINE double finish(const State& state, double /*count*/) const {
    if (!std::isfinite(state.largest)) return state.largest;
    const double factor = std::pow(state.sum.value(), 1 / p_);
    if (std::isfinite(factor)) return state.largest * factor;
    const double half_way = std::pow(state.sum.value(), 0.5 / p_);  // The result may still fit.
    return state.largest * half_way * half_way;
  }

 private:
  /// Below 1, a / b could underflow although its power matters.
  METRIKOS_INLINE double ratio(double a, double b) const {
    return BelowOne ? std::pow(a, p_) / std::pow(b, p_) : std::pow(a / b, p_);
  }

  double p_;
  FixedPower<Real> raise_;
};

/// The exponentials of the values are taken in `Real`.
template <class Real>
struct ExponentialSum {
  using State = RelativeSum;

  METRIKOS_INLINE State identity() const { return {-Float<double>::infinity, {0, 0}}; }

  template <class Batch>
  METRIKOS_INLINE State of(const Batch& batch) const {
    // As logarithms, weights can be of any size, and negative ones give NaN.
    const auto exponent = [](const auto& item, int /*j*/) {
      if constexpr (is_weighted<typename Batch::Item>) {
        // --use_fast_math would cost a float's logarithm its last digits.
        using Precise = std::conditional_t<in_gpu_code, double, Real>;
        return Real(item.value()) + Real(std::log(Precise(item.weight)));
      } else {
        return Real(item.value());
      }
    };
    const Real largest = batch.fold(-Float<Real>::infinity, exponent,
                                    [](Real a, Real b) { return max_or_nan(a, b); });
    const auto term = [&](const auto& item, int j) {
      return double(exp_of_negative(exponent(item, j) - largest));
    };
    return {largest, {select(std::isfinite(largest), batch.fold(0.0, term, Plus{}), 0.0), 0}};
  }

  METRIKOS_INLINE void merge(State& state, const State& other) const {
    state.merge(other, [](double a, double b) { return exp_of_negative(a - b); });
  }

  METRIKOS_INLINE double finish(const State& state, double /*count*/) const {
    return state.largest + (std::isfinite(state.largest) ? std::log(state.sum.value()) : 0);
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
