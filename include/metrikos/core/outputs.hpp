// What Views make of the types that a user's reducer can give.
#pragma once

#include <cstddef>
#include <cstring>
#include <type_traits>

#include <metrikos/core/descriptors.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

template <class T>
inline constexpr bool is_kokkos_array = false;
template <class T, std::size_t Size>
inline constexpr bool is_kokkos_array<Kokkos::Array<T, Size>> = true;

/// Whether a View of rank 0 holds a `T` as it is, and can copy it.
template <class T>
inline constexpr bool suits_a_view =
    !is_kokkos_array<T> && !std::is_pointer_v<T> && std::is_copy_assignable_v<T>;

/// The bytes of a result that does not suit a View.
template <class T>
class Boxed {
 public:
  Boxed() = default;
  METRIKOS_INLINE explicit Boxed(const T& value) { memcpy(bytes_, &value, sizeof(T)); }

  T value() const {
    Uninitialized<T, 1> storage;
    memcpy(static_cast<void*>(storage.data()), bytes_, sizeof(T));
    return *storage.data();
  }

 private:
  unsigned char bytes_[sizeof(T)];
};

/// Older versions of Kokkos point to an Array's first component, and keep the components together
/// only in LayoutRight. In other layouts, a View that they allocate gives all of them one address.
template <class View>
inline constexpr bool splits_arrays =
    is_kokkos_array<element_t<View>>&& rank_of<View> != 0 &&
    !std::is_same_v<typename View::pointer_type, typename View::value_type*> &&
    !std::is_same_v<typename View::array_layout, Kokkos::LayoutRight>;

}  // namespace metrikos::detail
METRIKOS_IEEE_END
