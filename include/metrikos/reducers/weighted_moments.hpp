// Central moments with weights of any size.
//
// A light value far from the heavy ones may hold all of the spread, or none that matters, so no one
// unit suits both the values and their deviations. Where the plain formulas could lose a term, the
// moments are merged as Wide numbers, and the deviations get a unit of their own.
#pragma once

#include <cmath>
#include <cstdint>

#include <metrikos/reducers/moments.hpp>
#include <metrikos/reducers/wide.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// The parts of some Moments, without their units.
template <int Order>
struct WideMoments {
  const Moments<Order>& moments;

  METRIKOS_INLINE Wide count() const { return {moments.count.value(), double(unit_of_sum(0))}; }
  METRIKOS_INLINE Wide mean_high() const { return {moments.mean.high, double(moments.exponent)}; }
  METRIKOS_INLINE Wide mean_low() const { return {moments.mean.low, double(moments.exponent)}; }
  METRIKOS_INLINE Wide squares() const { return {moments.squares.value(), double(unit_of_sum(2))}; }

  METRIKOS_INLINE Kokkos::Array<Wide, 2> higher() const {
    return {{Wide(moments.higher[0], unit_of_sum(3)), Wide(moments.higher[1], unit_of_sum(4))}};
  }

  /// The exponent of the unit of Σw·deviation^power.
  METRIKOS_INLINE int unit_of_sum(int power) const {
    return moments.weight_exponent + power * (moments.exponent + moments.spread_shift);
  }

  /// The value whose parts these are, less the mean.
  METRIKOS_INLINE Wide deviation_of(Wide high, int excess) const {
    return ((high - mean_high()) + (excess - moments.mean_excess)) - mean_low();
  }

  /// `sum` over the total weight less `ddof`. NaN unless both of those are positive.
  METRIKOS_INLINE Wide averaged(Wide sum, double ddof) const {
    const Wide divisor = count() - ddof;
    return moments.count.high > 0 && divisor.mantissa > 0 ? sum / divisor : Float<double>::nan;
  }
};

METRIKOS_INLINE std::int16_t unit_for_order(double order) {
  return std::int16_t(unit_for(int(Greater{}(order, -1100.0))));
}

/// Neither side is empty.
template <int Order>
KOKKOS_FUNCTION __attribute__((noinline)) Moments<Order> merged_widely(Moments<Order> a,
                                                                       Moments<Order> b) {
  using View = WideMoments<Order>;
  const bool is_lighter = (View{a}.count() - View{b}.count()).mantissa < 0;
  const Moments<Order>& heavy = is_lighter ? b : a;
  const Moments<Order>& light = is_lighter ? a : b;
  const View own{heavy};
  const View other{light};
  Moments<Order> result{};
  const View both{result};

  result.weight_exponent = unit_for_order(own.count().order());
  result.count = rescaled(heavy.count, heavy.weight_exponent - result.weight_exponent);
  result.count.add(rescaled(light.count, light.weight_exponent - result.weight_exponent));
  const Wide count = both.count();
  const Wide share = other.count() / count;
  const Wide delta =
      ((other.mean_high() - own.mean_high()) + (light.mean_excess - heavy.mean_excess)) +
      (other.mean_low() - own.mean_low());
  const Wide between = delta * delta * (own.count() * share);

  const Wide step = delta * share;
  result.exponent =
      unit_for_order(Greater{}(Greater{}(own.mean_high().order(), own.mean_low().order()),
                               Greater{}(Wide(heavy.mean_excess).order(), step.order())));
  result.mean_excess = result.exponent == 0 ? heavy.mean_excess : std::int16_t{0};
  result.mean =
      moved(rescaled(heavy.mean, heavy.exponent - result.exponent), step.rounded(result.exponent));

  const Wide variance = (own.squares() + other.squares() + between) / count;
  double spread_order = variance.order() / 2;
  [[maybe_unused]] Kokkos::Array<Wide, 2> higher{};
  if constexpr (Order == 4) {
    higher = own.higher();
    merge_higher_moments(higher, other.higher(), own.squares(), other.squares(),
                         own.count() / count, share, delta, between);
    // The kurtosis can pass 2^2000, so the squares must be as far below 1 as these are above.
    const Wide fourth = higher[1] / count;
    if (fourth.mantissa != 0) spread_order = (variance.order() + fourth.order()) / 6;
  }
  // An odd shift is never 0, which would pass these off as plain moments.
  result.spread_shift =
      std::int16_t(((variance.mantissa == 0 ? 0 : int(spread_order)) - result.exponent) | 1);

  const int unit = both.unit_of_sum(2);
  Compensated added = rescaled(light.squares, other.unit_of_sum(2) - unit);
  added.high += between.rounded(unit);
  result.squares = rescaled(heavy.squares, own.unit_of_sum(2) - unit);
  result.squares.add(added);
  if constexpr (Order == 4) {
    result.higher = {higher[0].rounded(both.unit_of_sum(3)),
                     higher[1].rounded(both.unit_of_sum(4))};
  }
  return result;
}

template <int Order>
METRIKOS_INLINE void merge_weighted(Moments<Order>& moments, const Moments<Order>& other) {
  if (other.count.high == 0) return;
  if (moments.count.high == 0) {
    moments = other;
  } else if (moments.weight_exponent == other.weight_exponent &&
             (moments.spread_shift | other.spread_shift) == 0) {
    moments.merge(other, other.weight_exponent);
  } else {
    moments = merged_widely(moments, other);
  }
}

template <int Order, class Value>
KOKKOS_FUNCTION __attribute__((noinline)) Moments<Order> with_item(Moments<Order> moments,
                                                                   Value value, double weight) {
  using Items = Item<Value, double>[1];
  const Items items{{value, weight}};
  const auto own = Moments<Order>::of(Batch<Items, Items, Fold::whole, 1>{items, items});
  return moments.count.high == 0 ? own : merged_widely(moments, own);
}

template <int Order, class Batch>
METRIKOS_INLINE Moments<Order> weighted_moments(const Batch& batch) {
  Moments<Order> moments = Moments<Order>::of(batch);
  // Whatever underflowed is far too small to matter to a variance above this.
  if (!(moments.squares.high < 0x1p-250 * moments.count.high)) return moments;
  const auto differs = [first = heaviest_value(batch)](const auto& item, int /*j*/) {
    return int(item.value() != first);
  };
  if (batch.fold(0, differs, Greater{}) == 0) return moments;

  moments = {};
  batch.for_each([&](const auto& item, int /*j*/) {
    moments = with_item(moments, item.value(), double(item.weight));
  });
  return moments;
}

template <int Order>
KOKKOS_FUNCTION __attribute__((noinline)) double wide_spread(Moments<Order> moments, double ddof,
                                                             bool take_root) {
  const WideMoments<Order> wide{moments};
  const Wide variance = wide.averaged(wide.squares(), ddof);
  return (take_root ? square_root(variance) : variance).rounded();
}

/// The variance, or its root.
template <int Order>
METRIKOS_INLINE double weighted_spread(const Moments<Order>& moments, double ddof, bool take_root) {
  if (!moments.has_one_unit()) return wide_spread(moments, ddof, take_root);
  return moments.spread(moments.count.value(), ddof, take_root);
}

struct WeightedSecondMoments : SecondMoments {
  template <class Batch>
  METRIKOS_INLINE State of(const Batch& batch) const {
    return weighted_moments<2>(batch);
  }

  METRIKOS_INLINE void merge(State& state, const State& other) const {
    merge_weighted(state, other);
  }
};

struct WeightedSpread : WeightedSecondMoments {
  double ddof;
  bool take_root;

  METRIKOS_INLINE double finish(const State& state, double /*count*/) const {
    return weighted_spread(state, ddof, take_root);
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
