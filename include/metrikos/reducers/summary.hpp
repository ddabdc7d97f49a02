#pragma once

#include <cmath>

#include <metrikos/reducers/extremes.hpp>
#include <metrikos/reducers/moments.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos {
namespace detail {
struct Description;
}

/// The count, extremes and first four moments of some values. It starts empty, and can be copied
/// as bytes. With no values, everything but the count is NaN.
class Summary {
 public:
  /// The number of values, or their total weight.
  METRIKOS_INLINE double count() const { return moments_.count.value(); }

  METRIKOS_INLINE double min() const { return unless_empty(min_); }
  METRIKOS_INLINE double max() const { return unless_empty(max_); }

  METRIKOS_INLINE double mean() const {
    if (!std::isfinite(min_) || !std::isfinite(max_)) return min_ + max_;
    return unless_empty(moments_.rounded_mean());
  }

  METRIKOS_INLINE double variance(double ddof = 0) const {
    return unless_empty(moments_.spread(count() - ddof, false));
  }

  METRIKOS_INLINE double stddev(double ddof = 0) const {
    return unless_empty(moments_.spread(count() - ddof, true));
  }

  /// Biased, and NaN for constant data.
  METRIKOS_INLINE double skewness() const {
    const double squares = moments_.squares.value();
    return moments_.higher[0] / squares / std::sqrt(squares / count());
  }

  /// In excess of 3. Biased, and NaN for constant data.
  METRIKOS_INLINE double kurtosis() const {
    const double squares = moments_.squares.value();
    return moments_.higher[1] / squares / (squares / count()) - 3;
  }

  METRIKOS_INLINE void add(double value) {
    using Items = detail::Item<double>[1];
    const Items items{{value}};
    merge(Summary(detail::Batch<Items, Items, detail::Fold::whole, 1>{items, items}));
  }

  METRIKOS_INLINE void merge(const Summary& other) {
    if (other.is_empty()) return;
    min_ = is_empty() ? other.min_ : detail::min_or_nan(min_, other.min_);
    max_ = is_empty() ? other.max_ : detail::max_or_nan(max_, other.max_);
    moments_.merge(other.moments_);
  }

  Summary() = default;

 private:
  friend struct detail::Description;

  template <class Batch, class Value = typename Batch::Item::Value>
  METRIKOS_INLINE explicit Summary(const Batch& batch)
      : moments_(detail::Moments<4>::of(batch)),
        min_(double(detail::Extreme<Value, false>{}.of(batch))),
        max_(double(detail::Extreme<Value, true>{}.of(batch))) {}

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
    return Summary(batch);
  }

  METRIKOS_INLINE void merge(State& state, const State& other) const { state.merge(other); }
  METRIKOS_INLINE Summary finish(const State& state, double /*count*/) const { return state; }
};

}  // namespace detail
}  // namespace metrikos
METRIKOS_IEEE_END
