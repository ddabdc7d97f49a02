// Sums and counts.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include <metrikos/reducers/arithmetic.hpp>
#include <metrikos/reducers/batch.hpp>
#include <metrikos/reducers/wide.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// A sum in units of 2^exponent, where the terms are the values to the power `Degree`.
template <int Degree>
struct ScaledSum {
  Compensated sum;
  int exponent;

  METRIKOS_INLINE void scale(double factor) {
    for (int i = 0; i < Degree; ++i) sum.scale(factor);
  }

  METRIKOS_INLINE void merge(ScaledSum other) {
    match_units(*this, other);
    sum.add(other.sum);
  }
};

/// A batch of small integers adds up faster, and exactly, in one of these.
template <class Item, class Otherwise>
using batch_sum_t = std::conditional_t<std::is_integral_v<typename Item::Value> &&
                                           sizeof(typename Item::Value) <= 2 && !is_weighted<Item>,
                                       std::int32_t, Otherwise>;

template <class Value>
struct RealSum {
  using State = ScaledSum<1>;
  bool is_mean;

  METRIKOS_INLINE State identity() const { return {{0, 0}, least_unit_exponent}; }

  template <class Batch>
  METRIKOS_INLINE State of(const Batch& batch) const {
    using Sum = batch_sum_t<typename Batch::Item, double>;
    const int exponent = unit_exponent(batch);
    const auto scale = Sum(power_of_two(-exponent));
    return {{double(batch.template sum<Sum>([&](Value v) { return Sum(v) * scale; })), 0},
            exponent};
  }

  METRIKOS_INLINE void merge(State& state, const State& other) const { state.merge(other); }

  METRIKOS_INLINE double finish(const State& state, double count) const {
    const double sum = state.sum.value();
    return times_power_of_two(is_mean ? quotient(sum, count) : sum, state.exponent);
  }
};

/// The total weight of the items whose value passes `test`.
template <class Batch, class Test>
METRIKOS_INLINE ScaledSum<1> weight_where(const Batch& batch, const Test& test) {
  const double sum = batch.template sum<double>(test);
  if (std::fabs(sum) < 0x1p800) return {{sum, 0}, 0};
  return {{batch.template sum<double>(test, 0x1p-400), 0}, 400};
}

/// The sum or the mean of weighted values. The total weight may be out of range although they are
/// not.
template <class Value>
struct WeightedSum {
  struct State {
    ScaledSum<1> products;
    ScaledSum<1> weight;
  };

  bool is_mean;

  METRIKOS_INLINE State identity() const {
    return {{{0, 0}, least_unit_exponent}, {{0, 0}, least_unit_exponent}};
  }

  template <class Batch>
  METRIKOS_INLINE State of(const Batch& batch) const {
    if (!is_mean) return {of_products(batch), {}};
    return {of_products(batch), weight_where(batch, [](Value /*v*/) { return true; })};
  }

  METRIKOS_INLINE void merge(State& state, const State& other) const {
    state.products.merge(other.products);
    state.weight.merge(other.weight);
  }

  METRIKOS_INLINE double finish(const State& state, double /*count*/) const {
    const double sum = state.products.sum.value();
    if (!is_mean) return times_power_of_two(sum, state.products.exponent);
    const double weight = state.weight.sum.value();
    const int exponent = state.products.exponent - state.weight.exponent;
    return exponent == 0 ? quotient(sum, weight) : (Wide(sum, exponent) / weight).rounded();
  }

 private:
  /// A value times its weight may be out of range although the mean is not.
  template <class Batch>
  static METRIKOS_INLINE ScaledSum<1> of_products(const Batch& batch) {
    const auto weight = [](const auto& item) { return item.weigh(1.0); };
    const auto size = [&](const auto& item, int /*j*/) {
      const auto value = double(item.value());
      return value == 0 && std::isfinite(weight(item))
                 ? least_unit_exponent
                 : exponent_bound(value) + exponent_bound(weight(item));
    };
    const int exponent = unit_for(batch.fold(int{least_unit_exponent}, size, Greater{}));
    const auto scaled = [&](const auto& item, int /*j*/) {
      return scaled_product(double(item.value()), weight(item), exponent);
    };
    const double sum = exponent == 0 || exponent == least_unit_exponent
                           ? batch.template sum<double>([](Value v) { return v; })
                           : batch.fold(0.0, scaled, Plus{});
    // An infinity takes the largest unit, since a merge would scale it by 0 to reach one far above.
    return {{sum, 0}, std::isfinite(sum) ? exponent : -least_unit_exponent};
  }

  static KOKKOS_FUNCTION __attribute__((noinline)) double scaled_product(double a, double b,
                                                                         int exponent) {
    return (Wide(a) * b).rounded(exponent);
  }
};

/// Modulo 2^64. `Result` is the 64-bit integer, signed or not.
template <class Result>
struct IntegerSum {
  using State = std::uint64_t;

  METRIKOS_INLINE State identity() const { return 0; }

  template <class Batch>
  METRIKOS_INLINE State of(const Batch& batch) const {
    return State(
        batch.template sum<batch_sum_t<typename Batch::Item, State>>([](auto v) { return v; }));
  }

  METRIKOS_INLINE void merge(State& state, State other) const { state += other; }
  METRIKOS_INLINE Result finish(State state, double /*count*/) const { return Result(state); }
};

/// `Formula`, over 1 for each value that is not zero and 0 for the rest.
template <class Formula>
struct OfNonzero : Formula {
  template <class Batch>
  METRIKOS_INLINE typename Formula::State of(const Batch& batch) const {
    const auto nonzero = [](auto v) { return v != 0; };
    if constexpr (std::is_integral_v<typename Formula::State>) {
      using Count = std::conditional_t<is_weighted<typename Batch::Item>, std::uint64_t, int>;
      return batch.template sum<Count>(nonzero);
    } else {
      return weight_where(batch, nonzero);
    }
  }
};

/// Whether any value is non-zero or, for `All`, whether none is zero.
struct Quantifier {
  using State = int;  // Whether a value has settled the question.
  bool is_all;

  METRIKOS_INLINE State identity() const { return 0; }

  template <class Batch>
  METRIKOS_INLINE State of(const Batch& batch) const {
    return batch.fold(
        0, [&](const auto& item, int /*j*/) { return int((item.value() == 0) == is_all); },
        [](int a, int b) { return a | b; });
  }

  METRIKOS_INLINE void merge(State& state, State other) const { state |= other; }
  METRIKOS_INLINE bool finish(State state, double /*count*/) const {
    return (state != 0) != is_all;
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
