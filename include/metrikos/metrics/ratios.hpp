// The metrics that divide gaps by the size of the coordinates.
#pragma once

#include <cmath>

#include <metrikos/metrics/formula.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos {
namespace detail {

template <class T>
struct Ratio {
  T part;
  T total;

  METRIKOS_INLINE void operator+=(const Ratio& other) {
    part += other.part;
    total += other.total;
  }
};

/// Nothing out of nothing is 0, so that equal points are.
struct RatioOfSums : MergedByAdding {
  template <class T>
  using state_for = Ratio<T>;

  template <class T>
  METRIKOS_INLINE T finish(const Ratio<T>& state, Index /*d*/) const {
    return divide(state.part, select<T>(state.part == 0, 1, state.total));
  }
};

}  // namespace detail

/// Σ |g| / (|u| + |v|), without the coordinates where both are 0.
struct Canberra : detail::MergedByAdding {
  template <class T>
  METRIKOS_INLINE void step(T& state, T u, T v) const {
    using Limits = detail::Float<T>;
    const T scale = std::fabs(u) + std::fabs(v) > 1 ? Limits::epsilon : 1 / Limits::epsilon;
    const T size = std::fabs(scale * u) + std::fabs(scale * v);
    state += detail::quick_quotient(std::fabs(scale * u - scale * v), size > 0 ? size : 1);
  }

  template <class T>
  METRIKOS_INLINE T finish(T state, detail::Index /*d*/) const {
    return state;
  }
};

/// Σ|u - v| / Σ|u + v|
struct BrayCurtis : detail::RatioOfSums {
  template <class T>
  METRIKOS_INLINE void step(state_for<T>& state, T u, T v) const {
    state += {std::fabs(u - v), std::fabs(u + v)};
  }

  template <class T>
  METRIKOS_INLINE void weighted_step(state_for<T>& state, T u, T v, T weight) const {
    state = {detail::multiply_add(weight, std::fabs(u - v), state.part),
             detail::multiply_add(weight, std::fabs(u + v), state.total)};
  }

  template <class T>
  METRIKOS_INLINE bool in_range(const state_for<T>& state) const {
    return state.part + state.total <= detail::Float<T>::max;
  }

  METRIKOS_INLINE double weight(detail::Index /*k*/) const { return 1; }
};

template <>
inline constexpr bool detail::is_symmetric<Canberra> = true;
template <>
inline constexpr bool detail::has_long_step<Canberra> = true;
template <>
inline constexpr bool detail::is_symmetric<BrayCurtis> = true;
template <>
inline constexpr bool detail::may_need_rescue<BrayCurtis> = true;

}  // namespace metrikos
METRIKOS_IEEE_END
