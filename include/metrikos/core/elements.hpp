// The types that Views may hold.
#pragma once

#include <cstdint>
#include <type_traits>

#include <metrikos/core/half.hpp>
#include <metrikos/detail/compat/kokkos.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// Kokkos' 16-bit types have the same bits as ours, and are read as those.
template <class T>
using canonical_t = std::conditional_t<is_kokkos_half<T>, Half,
                                       std::conditional_t<is_kokkos_bfloat16<T>, BFloat16, T>>;

template <class View>
using element_t = canonical_t<typename View::non_const_value_type>;

/// A View's data, as `T`: its element_t, const or not.
template <class T, class View>
METRIKOS_INLINE T* data_of(const View& view) {
  return reinterpret_cast<T*>(view.data());
}

template <class T>
inline constexpr bool is_short_float = std::is_same_v<T, Half> || std::is_same_v<T, BFloat16>;

template <class T>
inline constexpr bool is_real =
    is_short_float<T> || std::is_same_v<T, float> || std::is_same_v<T, double>;

template <class T>
inline constexpr bool is_element = is_real<T> || (std::is_integral_v<T> && sizeof(T) <= 8);

/// The built-in type that holds an element's value.
template <class T>
using number_t = std::conditional_t<is_short_float<T>, float, T>;

/// Whether a float cannot hold all of T's values.
template <class T>
inline constexpr bool needs_double = sizeof(T) >= 4 && !std::is_same_v<T, float>;

/// A real parameter that braces accept from any type of number, without narrowing.
struct Parameter {
  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
  METRIKOS_INLINE constexpr Parameter(Number number) : value(double(number)) {}

  double value;
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
