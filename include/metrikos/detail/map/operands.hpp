// The arrays of an element-wise call. All count their elements by the same positions, in the
// output's memory order, and each finds its own offsets.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include <metrikos/core/grid.hpp>
#include <metrikos/detail/backend/packet.hpp>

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

  /// Its offsets are the positions.
  METRIKOS_INLINE bool is_dense() const {
    return grid.rank <= 1 && grid.dimensions[0].strides.of[0] == 1;
  }

  METRIKOS_INLINE void prefetch_at(Index position) const {
    if (is_dense() && position < grid.dimensions[0].extent) prefetch(data + position);
  }

  /// A GPU thread's load. Lanes past the stint repeat its first element.
  template <int Lanes>
  METRIKOS_INLINE Bundle<Element, Lanes> load(Stint stint) const {
    using Lot = Bundle<Element, Lanes>;
    if (is_dense() && is_packet<Lanes>(data + stint.first, stint.count))
      return Lot::at(data + stint.first);
    GridCursor cursor(grid, stint.first);
    const T* const first = data + cursor.offset();
    if (cursor.left_in_row() < stint.count) {
      return Lot::from([&](int lane) {
        const Element element = lane < stint.count ? data[cursor.offset()] : *first;
        cursor.advance(1);
        return element;
      });
    }
    // As constants, the usual strides cost no arithmetic.
    const Index stride = cursor.stride();
    if (stride == 0) return Lot::from([element = *first](int /*lane*/) { return element; });
    if (stride == 1 && is_packet<Lanes>(first, stint.count)) return Lot::at(first);
    if (stride == 1 && stint.count == Lanes)
      return Lot::from([&](int lane) { return first[lane]; });
    return Lot::from([&](int lane) { return first[(lane < stint.count ? lane : 0) * stride]; });
  }

  template <int Lanes>
  METRIKOS_INLINE void store(Stint stint, const Packet<Element, Lanes>& lot) const {
    if (is_dense() && is_packet<Lanes>(data + stint.first, stint.count)) {
      *reinterpret_cast<Packet<Element, Lanes>*>(data + stint.first) = lot;
      return;
    }
    GridCursor cursor(grid, stint.first);
    METRIKOS_UNROLL
    for (int lane = 0; lane < Lanes; ++lane) {
      if (lane < stint.count) data[cursor.offset()] = lot.lane[lane];
      cursor.advance(1);
    }
  }

  /// For the host: the stint's elements side by side, or null if they are not.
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

 private:
  template <int Lanes>
  static METRIKOS_INLINE bool is_packet(const T* first, int count) {
    return count == Lanes && reinterpret_cast<std::uintptr_t>(first) % (Lanes * sizeof(T)) == 0;
  }
};

template <class T>
struct ScalarOperand {
  using Element = T;
  T value;

  METRIKOS_INLINE T operator[](int /*i*/) const { return value; }

  template <int Lanes>
  METRIKOS_INLINE ScalarOperand load(Stint /*stint*/) const {
    return *this;
  }

  METRIKOS_INLINE void prefetch_at(Index /*position*/) const {}

  ScalarOperand read(Stint /*stint*/, T* /*buffer*/) const { return *this; }
};

}  // namespace metrikos::detail
