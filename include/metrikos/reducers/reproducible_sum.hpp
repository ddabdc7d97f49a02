#pragma once

#include <cmath>

#include <metrikos/reducers/arithmetic.hpp>
#include <metrikos/reducers/wide.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// A sum in which nothing that is kept is rounded, after Demmel and Nguyen's binned summation.
///
/// Each value is cut into slices at fixed powers of two, 48 bits apart. The state holds the exact
/// sums of the slices in the three highest bins that any value reaches, and carries nothing between
/// them. So the same slices are dropped whichever value comes first.
struct BinnedSum {
  static constexpr int bins = 3;
  static constexpr int bin_bits = 48;
  static constexpr int lowest_top = -21;  // Its third bin reaches below the least subnormal.

  struct State {
    Compensated sums[bins];  // Whole numbers, from the highest bin down.
    double unbounded;        // The sum of the infinities and NaNs.
    int top;                 // The first sum is in units of 2^(bin_bits * top).
  };

  METRIKOS_INLINE State identity() const { return {{}, 0, lowest_top}; }

  template <class Batch>
  METRIKOS_INLINE State of(const Batch& batch) const {
    static_assert(Batch::most_items <= 64);
    const auto term = [](const auto& item) { return item.weigh(double(item.value())); };
    const std::uint32_t largest = batch.fold(
        0U, [&](const auto& item, int /*j*/) { return high_word(std::fabs(term(item))); },
        Greater{});

    State state = identity();
    if constexpr (is_weighted<typename Batch::Item>) {
      // Above the lower limit, a product that underflows has no slice in any bin that is kept.
      if (largest < high_word(0x1p-800) || largest >= high_word(Float<double>::infinity)) {
        batch.for_each([&](const auto& item, int /*j*/) {
          if (item.value() != 0 || term(item) != 0)
            state = with_product(state, double(item.value()), double(item.weight));
        });
        return state;
      }
    } else if (largest >= high_word(Float<double>::infinity)) {
      const auto unbounded = [&](const auto& item, int /*j*/) {
        return std::isfinite(term(item)) ? 0 : term(item);
      };
      state.unbounded = batch.fold(0.0, unbounded, Plus{});
      return state;
    }

    state.top = top_for(int(largest >> 20) - 1023);
    const double scale = power_of_two(-bin_bits * state.top);
    Slices sums = batch.fold(
        Slices{}, [&](const auto& item, int /*j*/) { return sliced(term(item) * scale); }, Plus{});
    for (int bin = 0; bin < bins; ++bin) state.sums[bin].high = sums.of[bin];
    return state;
  }

  METRIKOS_INLINE void merge(State& state, State other) const {
    if (state.top != other.top) {
      raise_top(state, other.top);
      raise_top(other, state.top);
    }
    state.unbounded += other.unbounded;
    for (int bin = 0; bin < bins; ++bin) {
      Compensated& sum = state.sums[bin];
      sum.add(other.sums[bin]);
      // The nearest double and the remainder: one form for one total, with room to stay exact.
      Compensated canonical{sum.high, 0};
      canonical.add(sum.low);
      sum = canonical;
    }
  }

  METRIKOS_INLINE double finish(const State& state, double /*count*/) const {
    if (state.unbounded != 0)
      return std::isnan(state.unbounded) ? Float<double>::nan : state.unbounded;
    Compensated total{0, 0};
    for (int bin = 0; bin < bins; ++bin) {
      Compensated sum = state.sums[bin];
      sum.scale(power_of_two(-bin_bits * bin));
      total.add(sum);
    }
    return std::ldexp(total.value(), bin_bits * state.top);
  }

 private:
  using Slices = Sums<bins>;

  /// The top slices are at most 2^47: 64 of them add exactly, and a higher bin would round to 0.
  static METRIKOS_INLINE int top_for(int largest_exponent) {
    return Greater{}((largest_exponent + 1 + 22 * bin_bits) / bin_bits - 22, int{lowest_top});
  }

  /// The product rounds as a double's would, so it has the same slices as in any other batch.
  static KOKKOS_FUNCTION __attribute__((noinline)) State with_product(State state, double value,
                                                                      double weight) {
    const BinnedSum formula{};
    const Wide term = Wide(value) * weight;
    State own = formula.identity();
    if (std::isfinite(term.mantissa)) {
      own.top = top_for(int(term.exponent));
      const Slices slices = sliced(term.rounded(bin_bits * own.top));
      for (int bin = 0; bin < bins; ++bin) own.sums[bin].high = slices.of[bin];
    } else {
      own.unbounded = term.mantissa;
    }
    formula.merge(state, own);
    return state;
  }

  static METRIKOS_INLINE Slices sliced(double rest) {
    constexpr double rounder = 0x1.8p52;
    Slices slices;
    METRIKOS_UNROLL
    for (double& slice : slices.of) {
      slice = (rest + rounder) - rounder;
      rest = (rest - slice) * power_of_two(bin_bits);
    }
    return slices;
  }

  static METRIKOS_INLINE void raise_top(State& state, int top) {
    for (int shift = 0; shift < bins && state.top + shift < top; ++shift) {
      for (int bin = bins - 1; bin > 0; --bin) state.sums[bin] = state.sums[bin - 1];
      state.sums[0] = {0, 0};
    }
    state.top = Greater{}(state.top, top);
  }
};

template <>
inline constexpr bool needs_small_batches<BinnedSum> = true;

}  // namespace metrikos::detail
METRIKOS_IEEE_END
