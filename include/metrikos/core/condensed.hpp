// The pairs i < j of n points as one list: (0,1), (0,2), ..., (1,2), ..., as in SciPy.
#pragma once

#include <cstdint>

#include <metrikos/detail/compat/kokkos.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos {
namespace detail {

/// Pair (i, j) is at this plus j.
METRIKOS_INLINE constexpr std::int64_t condensed_row_start(std::int64_t n, std::int64_t i) {
  return std::int64_t(std::uint64_t(i) * std::uint64_t(2 * n - 3 - i) / 2) - 1;
}

}  // namespace detail

/// The number of pairs among n points, for n up to 2^32.
METRIKOS_INLINE constexpr std::int64_t condensed_size(std::int64_t n) {
  return n < 2 ? 0 : std::int64_t(std::uint64_t(n) * std::uint64_t(n - 1) / 2);
}

/// Where the pair of points i and j is, in either order. It is -1 if they are the same point.
METRIKOS_INLINE constexpr std::int64_t condensed_index(std::int64_t n, std::int64_t i,
                                                       std::int64_t j) {
  return i == j ? -1 : detail::condensed_row_start(n, i < j ? i : j) + (i < j ? j : i);
}

}  // namespace metrikos
METRIKOS_IEEE_END
