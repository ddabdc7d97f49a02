// The two 16-bit floating types. They are for storage: arithmetic on them happens in float.
#pragma once

#include <cstdint>
#include <type_traits>

#include <metrikos/detail/backend/half_conversions.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos {
namespace detail {

template <class Format>
class ShortFloat {
 public:
  ShortFloat() = default;

  /// Rounds once, to nearest even.
  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
  METRIKOS_INLINE ShortFloat(Number value)
      : bits_(Format::narrow(std::is_same_v<Number, float> ? float(value)
                                                           : narrowing_proxy(double(value)))) {}

  METRIKOS_INLINE operator float() const { return Format::widen(bits_); }

 private:
  std::uint16_t bits_;
};

}  // namespace detail

using Half = detail::ShortFloat<detail::Binary16>;
using BFloat16 = detail::ShortFloat<detail::Brain16>;

}  // namespace metrikos
METRIKOS_IEEE_END
