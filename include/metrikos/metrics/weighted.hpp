#pragma once

#include <type_traits>

#include <metrikos/core/folds.hpp>
#include <metrikos/metrics/counts.hpp>
#include <metrikos/metrics/formula.hpp>
#include <metrikos/metrics/norms.hpp>
#include <metrikos/metrics/ratios.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos {

/// `metric` with each coordinate's term multiplied by its entry in the rank-1 View `weights`.
template <class Metric, class Weights>
struct Weighted {
  METRIKOS_INLINE Weighted(const Metric& unweighted, const Weights& w)
      : metric(unweighted), weights(w) {}

  Metric metric;
  Weights weights;
};

namespace detail {

/// Weights cannot be read in order to throw, so a negative one becomes NaN.
template <class T, class W>
METRIKOS_INLINE T weight_at(const Vector<const W>& weights, Index k) {
  const T weight = T(weights[k]);
  return weight < 0 ? Float<T>::nan : weight;
}

template <class Formula, class W>
struct WeightedFormula {
  Formula formula;
  Vector<const W> weights;

  template <class T>
  using state_for = state_t<Formula, T>;

  template <class T>
  METRIKOS_INLINE void step(state_for<T>& state, T u, T v, Index k) const {
    if constexpr (is_power_sum<Formula>) {
      // Products with a subnormal weight lose digits. NaN asks for a rescue.
      const T weight = weight_at<T>(weights, k);
      const bool is_subnormal = (weight > 0) & (weight < Float<T>::min_normal);
      formula.weighted_step(state, u, v, is_subnormal ? Float<T>::nan : weight);
    } else if constexpr (std::is_same_v<Formula, Chebyshev> ||
                         std::is_same_v<Formula, BrayCurtis>) {
      formula.weighted_step(state, u, v, weight_at<T>(weights, k));
    } else {
      static_assert(std::is_same_v<state_t<Formula, T>, T>,
                    "metrikos::Weighted: a metric with its own state type must weight itself, "
                    "with step(state, u, v, k)");
      T term{};
      detail::step(formula, term, u, v, k);
      formula.merge(state, rounded_product(weight_at<T>(weights, k), term));
    }
  }

  template <class State>
  METRIKOS_INLINE void merge(State& state, const State& other) const {
    formula.merge(state, other);
  }

  template <class State>
  METRIKOS_INLINE auto finish(const State& state, Index d) const {
    return formula.finish(state, d);
  }

  /// NaN fails: it may be a zero weight times a gap that overflowed.
  template <class State>
  METRIKOS_INLINE bool in_range(const State& state) const {
    if constexpr (is_power_sum<Formula>) {
      return formula.in_range(state) & (state >= 0);
    } else {
      const auto least = Lesser{}(state.part, state.total);
      return formula.in_range(state) & (least >= least_precise<decltype(state.total)>);
    }
  }

  METRIKOS_INLINE double degree() const { return formula.degree(); }
  METRIKOS_INLINE double root() const { return formula.root(); }
  METRIKOS_INLINE double weight(Index k) const { return weight_at<double>(weights, k); }
};

/// Of the weight on coordinates that count, the share on those that differ.
template <class Counter, class W>
struct WeightedShare {
  Counter formula;
  Vector<const W> weights;

  template <class T>
  struct Share {
    T part;
    T total;
    T shrunk_part;  // The same sums on a smaller scale, in case the total overflows.
    T shrunk_total;
  };

  template <class T>
  using state_for = Share<T>;

  template <class T>
  METRIKOS_INLINE void step(Share<T>& state, T u, T v, Index k) const {
    const T weight = weight_at<T>(weights, k);
    const T part = Counter::differ(u, v) ? weight : 0;
    const T total = Counter::count(u, v) ? weight : weight * 0;
    merge(state,
          {part, total, rounded_product(part, T(0x1p-64)), rounded_product(total, T(0x1p-64))});
  }

  template <class T>
  METRIKOS_INLINE void merge(Share<T>& state, const Share<T>& other) const {
    state.part += other.part;
    state.total += other.total;
    state.shrunk_part += other.shrunk_part;
    state.shrunk_total += other.shrunk_total;
  }

  template <class T>
  METRIKOS_INLINE T finish(const Share<T>& state, Index /*d*/) const {
    const bool fits = state.total <= Float<T>::max;
    const bool is_empty = std::is_same_v<Counter, Jaccard> && state.total == 0;
    return divide(fits ? state.part : state.shrunk_part,
                  select<T>(is_empty, 1, fits ? state.total : state.shrunk_total));
  }
};

template <class Counter, class W>
inline constexpr bool is_symmetric<WeightedShare<Counter, W>> = true;
template <class Counter, class W>
inline constexpr bool sees_only_gaps<WeightedShare<Counter, W>> = sees_only_gaps<Counter>;
template <class Formula, class W>
inline constexpr bool sees_only_gaps<WeightedFormula<Formula, W>> = sees_only_gaps<Formula>;
template <class W>
inline constexpr bool may_need_rescue<WeightedFormula<BrayCurtis, W>> = true;
template <class Formula, class W>
inline constexpr bool is_power_sum<WeightedFormula<Formula, W>> = is_power_sum<Formula>;
template <class Formula, class W>
inline constexpr bool is_symmetric<WeightedFormula<Formula, W>> = is_symmetric<Formula>;
template <class Formula, class W>
inline constexpr bool has_long_step<WeightedFormula<Formula, W>> = has_long_step<Formula>;

}  // namespace detail
}  // namespace metrikos
METRIKOS_IEEE_END
