// The arrays of an element-wise call. All count their elements by the same positions, in the
// output's memory order, and each finds its own offsets.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include <metrikos/core/grid.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// Some consecutive positions.
struct Stint {
  Index first;
  int count;
};

/// Steps through consecutive positions, and divides only when it leaves a plane.
class GridCursor {
 public:
  METRIKOS_INLINE GridCursor(const Grid<1>& grid, Index position) : grid_(grid) { seek(position); }

  METRIKOS_INLINE Index offset() const { return offset_; }
  METRIKOS_INLINE Index left_in_row() const { return left_in_row_; }
  METRIKOS_INLINE Index stride() const { return grid_.dimensions[0].strides.of[0]; }

  /// By no more than is left in the row.
  METRIKOS_INLINE void advance(Index count) {
    offset_ += count * stride();
    left_in_row_ -= count;
    if (left_in_row_ > 0) return;
    const Index width = grid_.dimensions[0].extent;
    left_in_row_ = width;
    ++row_;
    offset_ =
        grid_.rank <= 2 ? row_ * grid_.dimensions[1].strides.of[0] : grid_.at(row_ * width).of[0];
  }

 private:
  METRIKOS_INLINE void seek(Index position) {
    const Index width = grid_.dimensions[0].extent;
    row_ = grid_.rank <= 1 ? 0 : position / width;
    const Index column = position - row_ * width;
    left_in_row_ = width - column;
    offset_ = grid_.rank <= 2 ? column * stride() + row_ * grid_.dimensions[1].strides.of[0]
                              : grid_.at(position).of[0];
  }

  const Grid<1>& grid_;
  Index row_;
  Index left_in_row_;
  Index offset_;
};

template <class T>
struct ArrayOperand {
  using Element = std::remove_const_t<T>;
  T* data;
  Grid<1> grid;

  /// How many positions at a time are evenly spaced in memory.
  Index even_run() const { return grid.dimensions[0].extent; }

  /// The stint's elements side by side, or null if they are not.
  T* in_place(Stint stint) const {
    const GridCursor cursor(grid, stint.first);
    return cursor.stride() == 1 && cursor.left_in_row() >= stint.count ? data + cursor.offset()
                                                                       : nullptr;
  }

  /// Calls `visit(element, i)` for the stint's elements.
  template <class Visit>
  void for_each(Stint stint, const Visit& visit) const {
    GridCursor cursor(grid, stint.first);
    for (int done = 0; done < stint.count;) {
      const int count = int(std::min<Index>(cursor.left_in_row(), stint.count - done));
      T* const first = data + cursor.offset();
      const Index stride = cursor.stride();
      for (int i = 0; i < count; ++i) visit(first[i * stride], done + i);
      cursor.advance(count);
      done += count;
    }
  }

  /// The stint's elements side by side: in `buffer` if need be.
  const Element* read(Stint stint, Element* buffer) const {
    if (const T* const own = in_place(stint)) return own;
    for_each(stint, [&](const Element& element, int i) { buffer[i] = element; });
    return buffer;
  }
};

template <class T>
struct ScalarOperand {
  using Element = T;
  T value;

  METRIKOS_INLINE T operator[](int /*i*/) const { return value; }

  Index even_run() const { return INT64_MAX; }
  ScalarOperand read(Stint /*stint*/, T* /*buffer*/) const { return *this; }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
