// The metrics that first bring each row to a standard size.
#pragma once

#include <cmath>

#include <metrikos/detail/backend/power.hpp>
#include <metrikos/metrics/norms.hpp>
#include <metrikos/reducers/lanes.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos {

/// 1 - cos of the angle between the rows.
struct Cosine {};

/// Cosine, after taking each row's own mean from it.
struct Correlation {};

/// The root of the Jensen-Shannon divergence, in nats, between the rows divided by their sums.
struct JensenShannon {};

namespace detail {

enum class Normalisation { unit_norm, centred_unit_norm, unit_sum };

struct NoWeights {};

/// `formula`, on rows that are normalised. `Weights` is NoWeights or a Vector.
template <Normalisation Kind, class Formula, class Weights = NoWeights>
struct Normalised {
  static constexpr Normalisation kind = Kind;
  Formula formula;
  Weights weights;
};

template <class Formula>
inline constexpr bool is_normalised = false;
template <Normalisation Kind, class Formula, class Weights>
inline constexpr bool is_normalised<Normalised<Kind, Formula, Weights>> = true;

/// Σg² / 2, which between unit rows is 1 - cos. Its error is absolute, so it needs no rescue.
struct HalfChord : IntegerPowerSum<2, 1> {
  template <class T>
  METRIKOS_INLINE T finish(T state, Index d) const {
    return min_or_nan(state, T(4)) * (d > 0 ? T(0.5) : Float<T>::nan);
  }
};

/// Between rows that sum to 1. A negative share makes it infinite, unless both have it.
struct SharedEntropy : MergedByAdding {
  template <class T>
  METRIKOS_INLINE void step(T& state, T u, T v) const {
    const T high = u < v ? v : u;
    const T low = u < v ? u : v;
    // The shares are 1 ± lean times their mean. Lifting keeps zeros from the quotient and
    // logarithm.
    constexpr T lift = Float<T>::min_normal;
    const T lean = quick_quotient(high - low, high + low + lift);
    const T bits = multiply_add(high, log2_of_normal(1 + lean),
                                rounded_product(low, log2_of_normal(1 - lean + lift)));
    state += ((low < 0) & (low < high)) ? Float<T>::infinity : bits;
  }

  template <class T>
  METRIKOS_INLINE T finish(T state, Index d) const {
    return square_root((state < 0 ? 0 : state) * (d > 0 ? T(ln_2 / 2) : Float<T>::nan));
  }
};

/// Cosine in one pass, for rows that are each used once.
struct AngleSums : MergedByAdding {
  enum { uv, uu, vv };
  using state_type = Sums<3>;

  METRIKOS_INLINE void step(state_type& state, double u, double v) const {
    state = {{multiply_add(u, v, state.of[uv]), multiply_add(u, u, state.of[uu]),
              multiply_add(v, v, state.of[vv])}};
  }

  METRIKOS_INLINE double finish(const state_type& state, Index /*d*/) const {
    return clamp(1 - state.of[uv] / std::sqrt(state.of[uu] * state.of[vv]), 0.0, 2.0);
  }

  METRIKOS_INLINE bool in_range(const state_type& state) const {
    return (state.of[uu] > 0x1p-500) & (state.of[vv] > 0x1p-500) &
           (state.of[uu] + state.of[vv] < 0x1p500);
  }
};

template <>
inline constexpr bool is_symmetric<HalfChord> = true;
template <>
inline constexpr bool is_symmetric<SharedEntropy> = true;
template <>
inline constexpr bool has_long_step<SharedEntropy> = true;
template <>
inline constexpr bool may_need_rescue<AngleSums> = true;

}  // namespace detail
}  // namespace metrikos
METRIKOS_IEEE_END
