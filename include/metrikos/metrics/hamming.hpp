#pragma once

#include <metrikos/metrics/formula.hpp>

namespace metrikos {

/// The fraction of coordinates that differ. NaN differs from everything.
struct Hamming {
  template <class T>
  METRIKOS_INLINE void step(T& state, T u, T v) const {
    state += T(u != v ? 1 : 0);
  }

  template <class T>
  METRIKOS_INLINE void merge(T& state, T other) const {
    state += other;
  }

  template <class T>
  METRIKOS_INLINE T finish(T state, detail::Index d) const {
    return state / T(d);
  }
};

template <>
inline constexpr bool detail::is_symmetric<Hamming> = true;

}  // namespace metrikos
