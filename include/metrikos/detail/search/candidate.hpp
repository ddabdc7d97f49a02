// A point that may be a query's neighbour. Distances of every type become integers of the same
// order, so that the kernels that select and sort are compiled once.
#pragma once

#include <cstdint>
#include <type_traits>

#include <metrikos/metrics/formula.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

using Key = std::uint64_t;

/// NaN comes last, and -0 is 0.
template <class Distance>
METRIKOS_INLINE Key key_of(Distance distance) {
  if constexpr (std::is_integral_v<Distance>) {
    return distance;
  } else {
    using Bits = typename Float<Distance>::Bits;
    constexpr Bits sign = ~(~Bits{0} >> 1);
    const Bits bits = bits_of(distance);
    return std::isnan(distance) ? ~Bits{0} : distance < 0 ? ~bits : bits | sign;
  }
}

template <class Distance>
METRIKOS_INLINE Distance distance_of(Key key) {
  if constexpr (std::is_integral_v<Distance>) {
    return Distance(key);
  } else {
    using Bits = typename Float<Distance>::Bits;
    constexpr Bits sign = ~(~Bits{0} >> 1);
    return bit_cast<Distance>((key & sign) != 0 ? Bits(key) ^ sign : ~Bits(key));
  }
}

template <class T, class Formula, class = void>
struct SearchedAs {
  using type = T;
};

template <class Word, class Formula>
struct SearchedAs<Word, Formula, std::enable_if_t<!std::is_floating_point_v<Word>>> {
  using type = distance_t<Formula, state_t<Formula, Word>>;
};

/// The type in which a search compares distances, given that of the coordinates.
template <class T, class Formula>
using searched_t = typename SearchedAs<T, Formula>::type;

struct alignas(16) Candidate {
  Key key;
  Index index;

  /// These two are before and after every real one.
  static METRIKOS_INLINE Candidate first() { return {0, -1}; }
  static METRIKOS_INLINE Candidate last() { return {~Key{0}, INT64_MAX}; }

  METRIKOS_INLINE bool operator<(const Candidate& other) const {
    return (key < other.key) | ((key == other.key) & (index < other.index));
  }

  /// The least bound that admits this one.
  METRIKOS_INLINE Candidate next() const { return {key, index + 1}; }
};

struct ByDistance {
  METRIKOS_INLINE bool operator()(const Candidate& a, const Candidate& b) const { return a < b; }
};

struct ByIndex {
  METRIKOS_INLINE bool operator()(const Candidate& a, const Candidate& b) const {
    return a.index < b.index;
  }
};

/// A radius as it was given. A 64-bit integer is `value` plus `excess`.
struct Radius {
  double value;
  std::uint64_t excess = 0;

  template <class Number>
  static METRIKOS_INLINE Radius of(Number number) {
    if constexpr (std::is_integral_v<Number> && sizeof(Number) == 8) {
      const std::uint64_t excess = number >= Number{1} << 53 ? number % 2048 : 0;
      return {double(number - Number(excess)), excess};
    } else {
      return {double(number)};
    }
  }

  /// The bound that admits the distances up to this. NaN admits none.
  template <class Distance>
  METRIKOS_INLINE Candidate bound() const {
    if constexpr (std::is_integral_v<Distance>) {
      if (!(value >= 0)) return Candidate::first();
      return {value < double(~Distance{0}) ? Key(value) + excess : Key(~Distance{0}), INT64_MAX};
    } else {
      const auto nearest =
          std::isnan(value) ? -Float<Distance>::infinity : Distance(value + double(excess));
      return {key_of(nearest),
              nearest - value <= double(excess) || nearest == value ? INT64_MAX : 0};
    }
  }
};

/// A 32-bit key and a 32-bit index as one key, so that an atomic minimum picks the nearest.
METRIKOS_INLINE Key squeezed(const Candidate& candidate) {
  return candidate.key << 32 | Key(candidate.index);
}

METRIKOS_INLINE Candidate unsqueezed(Key key) { return {key >> 32, Index(key & 0xffffffff)}; }

}  // namespace metrikos::detail
METRIKOS_IEEE_END
