#pragma once

#include <cstdint>
#include <type_traits>

#include <metrikos/core/descriptors.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// A rank-1 View of integers whose type is a run-time matter, so that it multiplies no kernels.
class IntegerList {
 public:
  template <class T>
  explicit IntegerList(const Vector<const T>& list)
      : data_(list.data),
        stride_(list.stride),
        bytes_(sizeof(T)),
        is_signed_(std::is_signed_v<T>) {}

  /// Unsigned values past Index's range come out as its largest.
  METRIKOS_INLINE Index operator[](Index i) const {
    if (bytes_ == 4) return is_signed_ ? read<std::int32_t>(i) : read<std::uint32_t>(i);
    if (bytes_ == 2) return is_signed_ ? read<std::int16_t>(i) : read<std::uint16_t>(i);
    if (bytes_ == 1) return is_signed_ ? read<std::int8_t>(i) : read<std::uint8_t>(i);
    const Index value = read<std::int64_t>(i);
    return !is_signed_ && value < 0 ? INT64_MAX : value;
  }

 private:
  template <class T>
  METRIKOS_INLINE Index read(Index i) const {
    using Aliased __attribute__((may_alias)) = T;
    return Index(static_cast<const Aliased*>(data_)[i * stride_]);
  }

  const void* data_;
  Index stride_;
  int bytes_;
  bool is_signed_;
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
