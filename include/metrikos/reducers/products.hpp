// Products, which no partial result takes out of range.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include <metrikos/reducers/batch.hpp>
#include <metrikos/reducers/wide.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// Modulo 2^64. `Result` is the 64-bit integer, signed or not.
template <class Result>
struct IntegerProduct {
  using State = std::uint64_t;

  METRIKOS_INLINE State identity() const { return 1; }

  template <class Batch>
  METRIKOS_INLINE State of(const Batch& batch) const {
    return batch.fold(
        identity(), [](const auto& item, int /*j*/) { return State(item.value()); },
        [](State a, State b) { return a * b; });
  }

  METRIKOS_INLINE void merge(State& state, State other) const { state *= other; }
  METRIKOS_INLINE Result finish(State state, double /*count*/) const { return Result(state); }
};

/// Mantissas multiply and exponents add. A weight is a power.
struct RealProduct {
  using State = Wide;

  METRIKOS_INLINE State identity() const { return 1; }

  template <class Batch>
  METRIKOS_INLINE State of(const Batch& batch) const {
    // Only a double's mantissa can pass 2, so the product of a batch's mantissas fits.
    static_assert(Batch::most_items <= (sizeof(typename Batch::Item) < 8 ? 1000 : 500));
    const auto parts = [](const auto& item, int /*j*/) METRIKOS_INLINE_LAMBDA {
      Wide factor = factor_of(item);
      return Sums<2>{{factor.mantissa, factor.exponent}};
    };
    const auto times = [](Sums<2> a, Sums<2> b) METRIKOS_INLINE_LAMBDA {
      return Sums<2>{{a.of[0] * b.of[0], a.of[1] + b.of[1]}};
    };
    Sums<2> product = batch.fold(Sums<2>{{1, 0}}, parts, times);
    return Wide::normal(product.of[0], product.of[1]);
  }

  METRIKOS_INLINE void merge(State& state, const State& other) const { state = state * other; }
  METRIKOS_INLINE double finish(const State& state, double /*count*/) const {
    return state.rounded();
  }

 private:
  template <class Item>
  static METRIKOS_INLINE Wide factor_of(const Item& item) {
    if constexpr (is_weighted<Item>) {
      return power_of(double(item.value()), double(item.weight));
    } else if constexpr (std::is_same_v<typename Item::Value, double>) {
      return item.value();
    } else {
      return Wide::normal(double(item.value()));
    }
  }

  static KOKKOS_FUNCTION __attribute__((noinline)) Wide power_of(double value, double weight) {
    if (std::isnan(weight)) return weight;
    const double power = std::pow(value, weight);
    const bool is_out_of_range =
        std::fabs(power) < Float<double>::min_normal || std::fabs(power) > Float<double>::max;
    if (!is_out_of_range) return Wide::normal(power);
    if (value == 0 || !std::isfinite(value) || !std::isfinite(weight)) return power;
    Wide wide = raised(std::fabs(value), weight);
    wide.mantissa = std::copysign(wide.mantissa, power);
    return wide;
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
