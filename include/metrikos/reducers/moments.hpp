// Central moments: two passes over each batch, and the formulas of Chan and Pébay between batches.
#pragma once

#include <cmath>
#include <cstdint>

#include <metrikos/reducers/arithmetic.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// A value to measure the batch's others from. Its weight keeps it near their mean, so little
/// cancels.
template <class Batch>
METRIKOS_INLINE auto heaviest_value(const Batch& batch) {
  using Item = typename Batch::Item;
  if constexpr (is_masked<Item>) {
    Item heaviest{};
    batch.for_each([&](const Item& item, int /*j*/) {
      if (heaviest.weight < item.weight) heaviest = item;
    });
    return heaviest.value();
  } else {
    return batch.items[0].value();
  }
}

/// Merges the sums of cubes and of fourth powers. The other side's mean is `delta` higher, which
/// adds `between` to the squares, and the shares are those of the total weight.
template <class Number>
METRIKOS_INLINE void merge_higher_moments(Kokkos::Array<Number, 2>& higher,
                                          const Kokkos::Array<Number, 2>& other_higher,
                                          Number squares, Number other_squares, Number own_share,
                                          Number share, Number delta, Number between) {
  const Number own = own_share * other_squares;
  const Number theirs = share * squares;
  higher[1] = higher[1] + (other_higher[1] + between * delta * delta * (1 - 3 * own_share * share) +
                           6 * delta * delta * (own_share * own + share * theirs) +
                           4 * delta * (own_share * other_higher[0] - share * higher[0]));
  higher[0] = higher[0] + (other_higher[0] + between * delta * (own_share - share) +
                           3 * delta * (own - theirs));
}

/// `mean` plus `step`. Folding the low part in first keeps it from holding on to an outlier's
/// magnitude.
METRIKOS_INLINE Compensated moved(const Compensated& mean, double step) {
  Compensated result{mean.high, 0};
  result.add(mean.low);
  result.add(step);
  return result;
}

/// The moments up to `Order`, 2 or 4, of values in units of 2^exponent. All zeros means no values.
template <int Order>
struct Moments {
  Compensated count;
  Compensated mean;  // A rounded mean would swamp the merges of data far from 0.
  Compensated squares;
  std::int16_t exponent;
  std::int16_t mean_excess;      // The mean's exact third part, which only 64-bit integers need.
  std::int16_t weight_exponent;  // Weights are in units of 2^this.
  std::int16_t spread_shift;     // Deviations are in units of 2^(exponent + this).
  Kokkos::Array<double, Order - 2> higher;  // The sums of cubes and of fourth powers.

  template <class Batch>
  static METRIKOS_INLINE Moments of(const Batch& batch) {
    using Value = typename Batch::Item::Value;
    Moments result{};
    const double heaviest = largest_frequency(batch);
    const int weight_exponent = unit_for(exponent_bound(heaviest));
    const double weight_scale = power_of_two(-weight_exponent);
    const double count = nan_if_nan(batch.count(weight_scale), heaviest);
    if (is_masked<typename Batch::Item> && count == 0) return result;

    const int exponent = unit_exponent(batch);
    result.exponent = std::int16_t(exponent);
    result.weight_exponent = std::int16_t(weight_exponent);
    const auto scaled = [scale = power_of_two(-exponent)](Value v) {
      if constexpr (std::is_same_v<Value, double>) v *= scale;
      return v;
    };
    // Measuring from one of the values makes equal ones exactly 0.
    const Value origin = scaled(heaviest_value(batch));
    const auto shifted = [&](Value v) { return difference(scaled(v), origin); };
    const double total = batch.template sum<double>(shifted, weight_scale);
    const double offset = is_weighted<typename Batch::Item> ? total / count : total * (1 / count);

    result.count.high = count;
    result.mean = {double(origin - excess_bits(origin)), offset};
    result.mean_excess = std::int16_t(excess_bits(origin));
    if constexpr (Order == 2) {
      result.squares.high = batch.template sum<double>(
          [&](Value v) {
            const double d = shifted(v) - offset;
            return d * d;
          },
          weight_scale);
    } else {
      const auto powers = [&](const auto& item, int /*j*/) {
        const double d = shifted(item.value()) - offset;
        const double square = item.weigh(d * d, weight_scale);
        return Sums<3>{{square, square * d, square * (d * d)}};
      };
      Sums<3> sums = batch.fold(Sums<3>{}, powers, Plus{});
      result.squares.high = sums.of[0];
      result.higher = {sums.of[1], sums.of[2]};
    }
    return result;
  }

  /// Both sides have that weight exponent and no spread shift. merge_weighted takes any others.
  METRIKOS_INLINE void merge(Moments other, std::int16_t shared_weight_exponent = 0) {
    // As constants, these take none of a GPU's registers.
    weight_exponent = other.weight_exponent = shared_weight_exponent;
    spread_shift = other.spread_shift = 0;
    // The heavier side's mean moves least, and so picks up the least error.
    if (count.high < other.count.high) {
      Moments lighter = *this;
      *this = other;
      other = lighter;
    }
    if (other.count.high == 0) return;
    match_units(*this, other);

    const double own_count = count.high + count.low;
    count.add(other.count);
    const double inverse = 1 / (count.high + count.low);
    const double share = (other.count.high + other.count.low) * inverse;
    const double delta = ((other.mean.high - mean.high) + (other.mean_excess - mean_excess)) +
                         (other.mean.low - mean.low);
    const double between = delta * delta * (own_count * share);

    if constexpr (Order == 4) {
      merge_higher_moments(higher, other.higher, squares.high, other.squares.high,
                           own_count * inverse, share, delta, between);
    }
    other.squares.high += between;
    squares.add(other.squares);
    mean = moved(mean, delta * share);
  }

  METRIKOS_INLINE void scale(double factor) {
    mean_excess = std::int16_t(mean_excess * factor);  // The factor is 1, or below 2^-199.
    mean.scale(factor);
    squares.scale(factor * factor);
    if constexpr (Order == 4) {
      higher[0] *= factor * factor * factor;
      higher[1] *= factor * factor * factor * factor;
    }
  }

  METRIKOS_INLINE bool has_one_unit() const { return (weight_exponent | spread_shift) == 0; }

  METRIKOS_INLINE double rounded_mean() const {
    return times_power_of_two(mean.high + (mean.low + mean_excess), exponent);
  }

  /// `value` less the mean, in units of 2^exponent.
  template <class Value>
  METRIKOS_INLINE double deviation_of(Value value) const {
    const Value excess = excess_bits(value);
    const double high = double(value - excess) * power_of_two(-exponent);
    return ((high - mean.high) + (double(excess) - mean_excess)) - mean.low;
  }

  /// The variance or its root, given `has_one_unit()`. NaN unless `total` and the divisor are
  /// positive.
  METRIKOS_INLINE double spread(double total, double ddof, bool take_root) const {
    const double divisor = total > 0 ? total - ddof : 0;
    const double variance = divisor > 0 ? quotient(squares.value(), divisor) : Float<double>::nan;
    return take_root ? times_power_of_two(std::sqrt(variance), exponent)
                     : times_power_of_two(variance, 2 * exponent);
  }
};

/// Leaves the moments as they are.
struct SecondMoments {
  using State = Moments<2>;

  METRIKOS_INLINE State identity() const { return {}; }

  template <class Batch>
  METRIKOS_INLINE State of(const Batch& batch) const {
    return State::of(batch);
  }

  METRIKOS_INLINE void merge(State& state, const State& other) const { state.merge(other); }
  METRIKOS_INLINE State finish(const State& state, double /*count*/) const { return state; }
};

/// The variance, or the standard deviation.
struct Spread : SecondMoments {
  double ddof;
  bool take_root;

  METRIKOS_INLINE double finish(const State& state, double count) const {
    return state.spread(count, ddof, take_root);
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
