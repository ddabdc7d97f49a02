#pragma once

#include <type_traits>

#include <metrikos/metrics/formula.hpp>
#include <metrikos/metrics/hamming.hpp>
#include <metrikos/metrics/norms.hpp>

namespace metrikos {

/// `metric` with each coordinate's term multiplied by its entry in the rank-1 View `weights`.
template <class Metric, class Weights>
struct Weighted {
  Weighted(const Metric& unweighted, const Weights& w) : metric(unweighted), weights(w) {}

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
  METRIKOS_INLINE void step(T& state, T u, T v, Index k) const {
    if constexpr (is_power_sum<Formula>) {
      // Products with a subnormal weight lose digits. NaN asks for a rescue.
      const T weight = weight_at<T>(weights, k);
      const bool is_subnormal = (weight > 0) & (weight < Float<T>::min_normal);
      formula.weighted_step(state, u, v, is_subnormal ? Float<T>::nan : weight);
    } else if constexpr (std::is_same_v<Formula, Chebyshev>) {
      formula.weighted_step(state, u, v, weight_at<T>(weights, k));
    } else {
      static_assert(std::is_same_v<state_t<Formula, T>, T>,
                    "metrikos::Weighted: a metric with its own state type must weight itself, "
                    "with step(state, u, v, k)");
      T term{};
      detail::step(formula, term, u, v, k);
      formula.merge(state, weight_at<T>(weights, k) * term);
    }
  }

  template <class T>
  METRIKOS_INLINE void merge(T& state, T other) const {
    formula.merge(state, other);
  }

  template <class T>
  METRIKOS_INLINE T finish(T state, Index d) const {
    return formula.finish(state, d);
  }

  /// NaN fails: it may be a zero weight times a gap that overflowed.
  template <class T>
  METRIKOS_INLINE bool in_range(T state) const {
    return formula.in_range(state) & (state >= 0);
  }

  METRIKOS_INLINE double degree() const { return formula.degree(); }
  METRIKOS_INLINE double root() const { return formula.root(); }
  METRIKOS_INLINE double weight(Index k) const { return weight_at<double>(weights, k); }
};

/// The share of the total weight that lies on coordinates that differ.
template <class W>
struct WeightedFormula<Hamming, W> {
  Hamming formula;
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
    const T shrunk = weight * T(0x1p-64);
    merge(state, {u != v ? weight : 0, weight, u != v ? shrunk : 0, shrunk});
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
    return state.total <= Float<T>::max ? state.part / state.total
                                        : state.shrunk_part / state.shrunk_total;
  }
};

template <class Formula, class W>
inline constexpr bool is_power_sum<WeightedFormula<Formula, W>> = is_power_sum<Formula>;
template <class Formula, class W>
inline constexpr bool is_symmetric<WeightedFormula<Formula, W>> = is_symmetric<Formula>;
template <class Formula, class W>
inline constexpr bool has_long_step<WeightedFormula<Formula, W>> = has_long_step<Formula>;

}  // namespace detail
}  // namespace metrikos
