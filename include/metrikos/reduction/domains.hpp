// What a reduction runs over.
#pragma once

#include <array>
#include <cstdint>
#include <type_traits>

#include <metrikos/detail/compat/ieee.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos {

/// Several axes. Negative ones count from the end.
template <int Count>
struct Axes {
  template <
      class... Integers,
      std::enable_if_t<((std::is_integral_v<Integers> || std::is_enum_v<Integers>)&&...), int> = 0>
  explicit Axes(Integers... numbers) : axes{std::int64_t(numbers)...} {
    static_assert(sizeof...(Integers) == Count);
  }

  std::array<std::int64_t, Count> axes;
};

template <
    class... Integers,
    std::enable_if_t<((std::is_integral_v<Integers> || std::is_enum_v<Integers>)&&...), int> = 0>
Axes(Integers...) -> Axes<sizeof...(Integers)>;

using Axis = Axes<1>;

/// Runs along axis 0: number s is rows [offsets(s), offsets(s + 1)).
template <class Offsets>
struct Segments {
  explicit Segments(const Offsets& row_map) : offsets(row_map) {}

  Offsets offsets;
};

/// Row i belongs to group labels(i). A row whose label is no group's is skipped.
template <class Labels>
struct Groups {
  explicit Groups(const Labels& of_rows) : labels(of_rows) {}

  Labels labels;
};

namespace detail {

struct Everything {};

template <class Domain>
inline constexpr bool is_ragged = false;
template <class Offsets>
inline constexpr bool is_ragged<Segments<Offsets>> = true;
template <class Labels>
inline constexpr bool is_ragged<Groups<Labels>> = true;

template <class Domain>
inline constexpr bool is_domain = is_ragged<Domain> || std::is_same_v<Domain, Everything>;
template <int Count>
inline constexpr bool is_domain<Axes<Count>> = true;

/// The rank of the result for an input of rank `Rank`.
template <class Domain, int Rank>
inline constexpr int output_rank = is_ragged<Domain> ? Rank : 0;
template <int Count, int Rank>
inline constexpr int output_rank<Axes<Count>, Rank> = Rank - Count;

}  // namespace detail
}  // namespace metrikos
METRIKOS_IEEE_END
