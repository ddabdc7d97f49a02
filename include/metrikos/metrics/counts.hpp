// The metrics that count coordinates or bits.
#pragma once

#include <cstdint>

#include <metrikos/detail/backend/words.hpp>
#include <metrikos/metrics/formula.hpp>
#include <metrikos/metrics/ratios.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos {

/// The fraction of coordinates that differ. NaN differs from everything.
struct Hamming : detail::MergedByAdding {
  template <class T>
  static METRIKOS_INLINE bool differ(T u, T v) {
    return u != v;
  }

  template <class T>
  static METRIKOS_INLINE bool count(T /*u*/, T /*v*/) {
    return true;
  }

  template <class T>
  METRIKOS_INLINE void step(T& state, T u, T v) const {
    state += T(differ(u, v) ? 1 : 0);
  }

  template <class T>
  METRIKOS_INLINE T finish(T state, detail::Index d) const {
    return detail::divide(state, T(d));
  }
};

/// Of the coordinates that are not zero in either point, the fraction that are zero in the other.
struct Jaccard : detail::RatioOfSums {
  template <class T>
  static METRIKOS_INLINE bool differ(T u, T v) {
    return (u != 0) != (v != 0);
  }

  template <class T>
  static METRIKOS_INLINE bool count(T u, T v) {
    return (u != 0) | (v != 0);
  }

  template <class T>
  METRIKOS_INLINE void step(state_for<T>& state, T u, T v) const {
    state += {T(differ(u, v) ? 1 : 0), T(count(u, v) ? 1 : 0)};
  }
};

/// The number of bits that differ, between rows of unsigned words.
struct BitHamming {};

namespace detail {

template <class Count>
struct BitCount : MergedByAdding {
  using state_type = Count;

  template <class Word>
  METRIKOS_INLINE void step(Count& state, Word u, Word v) const {
    state += popcount(std::uint32_t(u ^ v));
    if constexpr (sizeof(Word) == 8) state += popcount(std::uint32_t((u ^ v) >> 32));
  }

  METRIKOS_INLINE Count finish(Count state, Index /*d*/) const { return state; }
};

// These two take rows with one bit for each coordinate, and fewer than 2^31 of those.

template <class T>
struct HammingOfBits : BitCount<std::uint32_t> {
  T coordinates;

  METRIKOS_INLINE T finish(std::uint32_t state, Index /*words*/) const {
    return divide(T(state), coordinates);
  }
};

template <class T>
struct JaccardOfBits : MergedByAdding {
  using state_type = Ratio<std::uint32_t>;

  /// Counting bits is slow, and a block of pairs shares the counts of single points.
  METRIKOS_INLINE void step(state_type& state, std::uint32_t u, std::uint32_t v) const {
    state += {std::uint32_t(popcount(u & v)), std::uint32_t(popcount(u) + popcount(v))};
  }

  METRIKOS_INLINE T finish(state_type state, Index /*words*/) const {
    const std::uint32_t either = state.total - state.part;
    return quick_quotient(T(either - state.part), T(either > 0 ? either : 1));
  }
};

template <>
inline constexpr bool is_symmetric<Hamming> = true;
template <>
inline constexpr bool sees_only_gaps<Hamming> = true;
template <>
inline constexpr bool is_symmetric<Jaccard> = true;
template <class Count>
inline constexpr bool is_symmetric<BitCount<Count>> = true;
template <class T>
inline constexpr bool is_symmetric<HammingOfBits<T>> = true;
template <class T>
inline constexpr bool is_symmetric<JaccardOfBits<T>> = true;

}  // namespace detail
}  // namespace metrikos
METRIKOS_IEEE_END
