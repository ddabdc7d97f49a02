// Brings points to the type that the engine computes in, so that it is compiled for no other.
#pragma once

#include <type_traits>

#include <metrikos/core/call.hpp>
#include <metrikos/core/descriptors.hpp>

namespace metrikos::detail {

template <class From, class To>
struct PackKernel {
  Matrix<const From> from;
  To* to;

  KOKKOS_FUNCTION void operator()(Index element) const {
    to[element] = To(from(element / from.columns, element % from.columns));
  }
};

/// `points` itself if it holds T, and otherwise a converted copy that lasts as long as the call.
template <class T, class Space, class Element>
Matrix<const T> packed(Call<Space>& call, const Matrix<const Element>& points) {
  if constexpr (std::is_same_v<Element, T>) {
    return points;
  } else {
    const bool row_major = points.is_row_major();
    const Matrix<const Element> from = row_major ? points : points.transposed();
    const Index count = from.rows * from.columns;
    T* const to = call.template temporary<T>(count, "points");
    Kokkos::parallel_for(call.label("pack"), range_policy(call.space(), count),
                         PackKernel<Element, T>{from, to});
    const Matrix<const T> copy{to, from.rows, from.columns, from.columns, 1};
    return row_major ? copy : copy.transposed();
  }
}

}  // namespace metrikos::detail
