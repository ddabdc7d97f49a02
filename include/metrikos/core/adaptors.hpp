// Other shapes for a View's elements. The results are strided and unmanaged: they copy nothing,
// and are valid while the original's memory is.
#pragma once

#include <cstddef>
#include <utility>

#include <metrikos/core/checks.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos {
namespace detail {

template <class T, int Rank>
struct DynamicExtents {
  using type = typename DynamicExtents<T, Rank - 1>::type*;
};

template <class T>
struct DynamicExtents<T, 0> {
  using type = T;
};

template <int Rank, class View>
auto with_shape(const View& view, const Argument& shape) {
  Kokkos::LayoutStride layout;
  for (int axis = 0; axis < Rank; ++axis) {
    layout.dimension[axis] = std::size_t(shape.extents[axis]);
    layout.stride[axis] = std::size_t(shape.strides[axis]);
  }
  return Kokkos::View<typename DynamicExtents<typename View::value_type, Rank>::type,
                      Kokkos::LayoutStride, typename View::device_type,
                      Kokkos::MemoryTraits<Kokkos::Unmanaged>>(view.data(), layout);
}

/// An axis among `rank`, counted from the front even if it was given from the end.
inline int checked_axis(const Checks& checks, Index axis, int rank) {
  checks.require(-rank <= axis && axis < rank, "axis ", axis, " is not between ", -rank, " and ",
                 rank - 1);
  return int(axis < 0 ? axis + rank : axis);
}

}  // namespace detail

/// `view` with two axes swapped: by default the last two. Negative axes count from the end.
template <class View>
auto transposed(const View& view, int first = -2, int second = -1) {
  constexpr int rank = detail::rank_of<View>;
  static_assert(2 <= rank && rank <= detail::max_rank,
                "metrikos::transposed: pass a View of rank 2 to 4");
  const detail::Checks checks("transposed");
  first = detail::checked_axis(checks, first, rank);
  second = detail::checked_axis(checks, second, rank);

  detail::Argument shape = detail::argument("view", view);
  std::swap(shape.extents[first], shape.extents[second]);
  std::swap(shape.strides[first], shape.strides[second]);
  return detail::with_shape<rank>(view, shape);
}

/// `view` with a new axis of extent 1, which is number `axis` of the result.
template <class View>
auto expanded(const View& view, int axis) {
  constexpr int rank = detail::rank_of<View> + 1;
  static_assert(rank <= detail::max_rank, "metrikos::expanded: pass a View of rank 0 to 3");
  axis = detail::checked_axis(detail::Checks("expanded"), axis, rank);

  detail::Argument shape = detail::argument("view", view);
  for (int moved = rank - 1; moved > axis; --moved) {
    shape.extents[moved] = shape.extents[moved - 1];
    shape.strides[moved] = shape.strides[moved - 1];
  }
  shape.extents[axis] = 1;
  shape.strides[axis] = 1;
  return detail::with_shape<rank>(view, shape);
}

}  // namespace metrikos
METRIKOS_IEEE_END
