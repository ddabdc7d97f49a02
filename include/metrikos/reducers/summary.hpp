#pragma once

#include <cmath>

#include <metrikos/reducers/extremes.hpp>
#include <metrikos/reducers/moments.hpp>
#include <metrikos/reducers/weighted_moments.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos {
namespace detail {
struct Description;
struct WeightedDescription;
}  // namespace detail

/// The count, extremes and first four moments of some values. It starts empty, and can be copied
/// as bytes. With no values, everything but the count is NaN.
class Summary {
 public:
  /// The number of values, or their total weight.
  METRIKOS_INLINE double count() const {
    return detail::times_power_of_two(moments_.count.value(), moments_.weight_exponent);
  }

  METRIKOS_INLINE double min() const { return unless_empty(min_); }
  METRIKOS_INLINE double max() const { return unless_empty(max_); }

  METRIKOS_INLINE double mean() const {
    if (!std::isfinite(min_) || !std::isfinite(max_)) return min_ + max_;
    return unless_empty(moments_.rounded_mean());
  }

  METRIKOS_INLINE double variance(double ddof = 0) const {
    return detail::weighted_spread(moments_, ddof, false);
  }

  METRIKOS_INLINE double stddev(double ddof = 0) const {
    return detail::weighted_spread(moments_, ddof, true);
  }

  /// Biased, and NaN for constant data.
  METRIKOS_INLINE double skewness() const {
    const double squares = squares_or_nan();
    return moments_.higher[0] / squares / std::sqrt(squares / moments_.count.value());
  }

  /// In excess of 3. Biased, and NaN for constant data.
  METRIKOS_INLINE double kurtosis() const {
    const double squares = squares_or_nan();
    return moments_.higher[1] / squares / (squares / moments_.count.value()) - 3;
  }

  METRIKOS_INLINE void add(double value) {
    using Items = detail::Item<double>[1];
    const Items items{{value}};
    const detail::Batch<Items, Items, detail::Fold::whole, 1> batch{items, items};
    merge(Summary(batch, detail::Moments<4>::of(batch)));
  }

  METRIKOS_INLINE void merge(const Summary& other) {
    if (other.is_empty()) return;
    merge_extremes(other);
    detail::merge_weighted(moments_, other.moments_);
  }

  Summary() = default;

 private:
  friend struct detail::Description;
  friend struct detail::WeightedDescription;

  template <class Batch, class Value = typename Batch::Item::Value>
  METRIKOS_INLINE Summary(const Batch& batch, const detail::Moments<4>& moments)
      : moments_(moments),
        min_(double(detail::Extreme<Value, false>{}.of(batch))),
        max_(double(detail::Extreme<Value, true>{}.of(batch))) {}

  METRIKOS_INLINE void merge_extremes(const Summary& other) {
    min_ = is_empty() ? other.min_ : detail::min_or_nan(min_, other.min_);
    max_ = is_empty() ? other.max_ : detail::max_or_nan(max_, other.max_);
  }

  /// Dividing by NaN raises no exception, as dividing by 0 would.
  METRIKOS_INLINE double squares_or_nan() const {
    const double squares = moments_.squares.value();
    return detail::select(squares == 0, detail::Float<double>::nan, squares);
  }

  METRIKOS_INLINE bool is_empty() const { return moments_.count.high == 0; }

  METRIKOS_INLINE double unless_empty(double value) const {
    return is_empty() ? detail::Float<double>::nan : value;
  }

  detail::Moments<4> moments_{};
  double min_ = 0;
  double max_ = 0;
};

namespace detail {

struct Description {
  using State = Summary;

  METRIKOS_INLINE State identity() const { return {}; }

  template <class Batch>
  METRIKOS_INLINE State of(const Batch& batch) const {
    return Summary(batch, Moments<4>::of(batch));
  }

  METRIKOS_INLINE void merge(State& state, const State& other) const {
    if (other.is_empty()) return;
    state.merge_extremes(other);
    state.moments_.merge(other.moments_);
  }

  METRIKOS_INLINE Summary finish(const State& state, double /*count*/) const { return state; }
};

struct WeightedDescription : Description {
  template <class Batch>
  METRIKOS_INLINE State of(const Batch& batch) const {
    return Summary(batch, weighted_moments<4>(batch));
  }

  METRIKOS_INLINE void merge(State& state, const State& other) const { state.merge(other); }
};

}  // namespace detail
}  // namespace metrikos
METRIKOS_IEEE_END
