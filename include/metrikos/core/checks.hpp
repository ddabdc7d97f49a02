// Argument checks. They read only the shapes and addresses of Views, never their values.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <sstream>
#include <stdexcept>
#include <string>

#include <metrikos/core/descriptors.hpp>
#include <metrikos/detail/compat/kokkos.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

inline constexpr int max_rank = 4;

/// The memory that a View argument covers, and the name by which messages call it.
struct Argument {
  const char* name;
  std::uintptr_t address;
  Index element_bytes;
  int rank;
  std::array<Index, max_rank> extents;
  std::array<Index, max_rank> strides;

  bool is_empty() const { return std::count(extents.begin(), extents.begin() + rank, 0) > 0; }
};

template <class View>
Argument argument(const char* name, const View& view) {
  Argument result{name,
                  reinterpret_cast<std::uintptr_t>(view.data()),
                  sizeof(typename View::value_type),
                  rank_of<View>,
                  {},
                  {}};
  if constexpr (rank_of<View> != 0) {
    for (int axis = 0; axis < result.rank; ++axis) {
      result.extents[axis] = Index(view.extent(axis));
      result.strides[axis] = Index(view.stride(axis));
    }
  }
  return result;
}

/// Whether `View` is a Kokkos::View, and of rank `Rank`.
template <class View, int Rank>
METRIKOS_INLINE constexpr bool is_view_of_rank() {
  if constexpr (Kokkos::is_view<View>::value) {
    return rank_of<View> == Rank;
  } else {
    return false;
  }
}

template <class Space, class... Views>
inline constexpr bool can_access_all = (can_access<Space, typename Views::memory_space> && ...);

/// For functions that kernels call: it throws on the host, and aborts on a GPU.
METRIKOS_INLINE void require_anywhere(bool condition, const char* message) {
#ifdef __CUDA_ARCH__
  if (!condition) Kokkos::abort(message);
#else
  if (!condition) throw std::invalid_argument(message);
#endif
}

/// Throws std::invalid_argument, with messages that begin "metrikos::<function>: ".
class Checks {
 public:
  explicit Checks(const char* function) : function_(function) {}

  const char* function() const { return function_; }

  /// The parts of the message are only formatted on failure.
  template <class... Parts>
  void require(bool condition, const Parts&... parts) const {
    if (!condition) {
      std::ostringstream message;
      (message << ... << parts);
      fail(message.str());
    }
  }

  /// A View with elements has memory.
  void input(const Argument& view) const;

  /// Likewise, and no two of its indices name one element.
  void output(const Argument& view) const;

  /// The two share no byte. Interleaved Views, such as two columns of a matrix, pass.
  void disjoint(const Argument& output, const Argument& other) const;

  /// `view` with the shape of `target`, by NumPy's rules: it repeats along axes of extent 1, and
  /// along those that it lacks in front.
  Argument broadcast(const Argument& view, const Argument& target) const;

 private:
  [[noreturn]] void fail(const std::string& message) const;

  const char* function_;
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
