// Views reduced to a pointer, extents and strides, so that no kernel is templated on a layout.
#pragma once

#include <cstdint>
#include <type_traits>

#include <metrikos/core/elements.hpp>
#include <metrikos/detail/compat/kokkos.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

using Index = std::int64_t;

template <class T>
struct Vector {
  T* data;
  Index size;
  Index stride;

  METRIKOS_INLINE T& operator[](Index i) const { return data[i * stride]; }
};

template <class T>
struct Matrix {
  T* data;
  Index rows;
  Index columns;
  Index row_stride;
  Index column_stride;

  METRIKOS_INLINE T& operator()(Index i, Index j) const {
    return data[i * row_stride + j * column_stride];
  }

  METRIKOS_INLINE Vector<T> row(Index i) const {
    return {data + i * row_stride, columns, column_stride};
  }

  METRIKOS_INLINE Matrix transposed() const {
    return {data, columns, rows, column_stride, row_stride};
  }

  bool operator==(const Matrix& other) const {
    return data == other.data && rows == other.rows && columns == other.columns &&
           row_stride == other.row_stride && column_stride == other.column_stride;
  }

  /// Whether a walk along a row stays closer in memory than a walk down a column.
  METRIKOS_INLINE bool is_row_major() const {
    return rows == 1 || (columns > 1 && column_stride <= row_stride);
  }
};

template <class T>
Matrix<T> rows_of(const Matrix<T>& whole, Index first, Index count) {
  return {whole.data + first * whole.row_stride, count, whole.columns, whole.row_stride,
          whole.column_stride};
}

/// `count` matrices of one shape.
template <class T>
struct Stack {
  Matrix<T> first;
  Index count = 1;
  Index stride = 0;

  METRIKOS_INLINE Matrix<T> operator[](Index batch) const {
    Matrix<T> matrix = first;
    matrix.data += batch * stride;
    return matrix;
  }

  bool operator==(const Stack& other) const {
    return first == other.first && count == other.count && stride == other.stride;
  }
};

template <class T, class View>
METRIKOS_INLINE Vector<T> vector_of(const View& view) {
  return {data_of<T>(view), Index(view.extent(0)), Index(view.stride(0))};
}

template <class T, class View>
Matrix<T> matrix_of(const View& view) {
  return {data_of<T>(view), Index(view.extent(0)), Index(view.extent(1)), Index(view.stride(0)),
          Index(view.stride(1))};
}

/// A View of rank 1 is a single column.
template <class View>
auto columns_of(const View& view) {
  using T = element_t<View>;
  if constexpr (rank_of<View> == 1) {
    return Matrix<T>{data_of<T>(view), Index(view.extent(0)), 1, Index(view.stride(0)), 1};
  } else {
    return matrix_of<T>(view);
  }
}

/// The matrices along the first axis of a View of rank 3, or the one that a View of rank 2 is.
template <class T, class View>
Stack<T> stack_of(const View& view) {
  if constexpr (rank_of<View> == 2) {
    return {matrix_of<T>(view)};
  } else {
    return {{data_of<T>(view), Index(view.extent(1)), Index(view.extent(2)), Index(view.stride(1)),
             Index(view.stride(2))},
            Index(view.extent(0)),
            Index(view.stride(0))};
  }
}

/// Room for values of a trivially copyable type, which need have no default constructor.
template <class T, int Count>
union Uninitialized {
  METRIKOS_INLINE Uninitialized() {}
  METRIKOS_INLINE T* data() { return values; }

  T values[Count];
};

template <class Integer>
METRIKOS_INLINE constexpr Integer ceil_div(Integer a, Integer b) {
  return (a + b - 1) / b;
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
