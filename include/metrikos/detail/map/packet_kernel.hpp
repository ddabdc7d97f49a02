// The GPU's element-wise kernel: a thread takes one packet of the output. Bytes leave it only about
// 250 instructions, so all arrays share one split of its position into a row and a column.
#pragma once

#include <algorithm>
#include <cstdint>

#include <metrikos/detail/backend/packet.hpp>
#include <metrikos/detail/map/engine.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// Where a stint starts, among rows along which every array has a single stride.
struct Place {
  Index row;
  Index column;
};

template <class T, int Lanes>
class PacketOperand {
 public:
  using Element = std::remove_const_t<T>;
  using Lot = Bundle<Element, Lanes>;

  /// Each load prefetches for the one that comes `lead` positions later.
  PacketOperand(const ArrayOperand<T>& array, Index width, Index lead)
      : data_(array.data), grid_(array.grid), width_(width) {
    const bool has_own_rows = grid_.dimensions[0].extent == width && grid_.rank > 1;
    row_stride_ = has_own_rows ? grid_.dimensions[1].strides.of[0] : width * stride();
    is_matrix_ = grid_.rank <= (has_own_rows ? 2 : 1);
    is_dense_ = grid_.rank <= 1 && stride() == 1;
    const bool repeats = grid_.rank > 0 && grid_.dimensions[grid_.rank - 1].strides.of[0] == 0;
    if (0 < lead && lead < grid_.size() && !repeats) {
      lead_offset_ = grid_.at(lead).of[0];
      prefetch_below_ = grid_.at(grid_.size() - 1).of[0] - lead_offset_;
    }
  }

  bool is_matrix() const { return is_matrix_; }

  /// Whether every whole stint is one aligned packet, if they start `skew` before a multiple of
  /// Lanes.
  bool is_flat(int skew) const {
    return is_dense_ && (reinterpret_cast<std::uintptr_t>(data_) / sizeof(T) - skew) % Lanes == 0;
  }

  METRIKOS_INLINE Lot load_flat(Index first) const {
    prefetch_for(first);
    return Lot::at(data_ + first);
  }

  /// For a matrix, and a whole stint with a margin on either side of it in its row.
  METRIKOS_INLINE Lot load_inside(Place place) const {
    const Index row_offset = place.row * row_stride_;
    if (stride() == 1) {
      const T* const first = data_ + row_offset + place.column;
      prefetch_for(row_offset + place.column);
      return is_aligned(first) ? Lot::at(first) : Lot::near(first);
    }
    if (stride() != 0) return load_strided(data_ + offset_of(place));
    if (place.column < Lanes + 4) prefetch_for(row_offset);  // Prefetches do not merge as loads do.
    return Lot::filled(data_[row_offset]);
  }

  /// For any stint. Lanes past it repeat its first element.
  METRIKOS_INLINE Lot load(const Stint& stint, Place place) const {
    if (stint.count < Lanes) return gather(stint);
    const bool is_even = place.column + Lanes <= width_;
    if (grid_.rank > 1 && !is_even) return is_matrix_ ? load_wrapping(place) : gather(stint);
    const Index offset = offset_of(stint, place);
    if (stride() != 1 || !is_aligned(data_ + offset)) return load_strided(data_ + offset);
    prefetch_for(offset);
    return Lot::at(data_ + offset);
  }

  METRIKOS_INLINE void store(const Stint& stint, Place place,
                             const Packet<Element, Lanes>& lot) const {
    if (is_dense_ && stint.count == Lanes && is_aligned(data_ + stint.first)) {
      *reinterpret_cast<Packet<Element, Lanes>*>(data_ + stint.first) = lot;
    } else if (stint.count == Lanes && (grid_.rank <= 1 || place.column + Lanes <= width_)) {
      T* const first = data_ + offset_of(stint, place);
      if (stride() == 1 && is_aligned(first)) {
        *reinterpret_cast<Packet<Element, Lanes>*>(first) = lot;
      } else {
        METRIKOS_UNROLL
        for (int lane = 0; lane < Lanes; ++lane) first[lane * stride()] = lot.lane[lane];
      }
    } else {
      const Packet<Element, Lanes> addressable = lot;
      for_each(stint, [&](T& element, int lane) { element = addressable.lane[lane]; });
    }
  }

 private:
  METRIKOS_INLINE Index stride() const { return grid_.dimensions[0].strides.of[0]; }

  METRIKOS_INLINE Index offset_of(const Stint& stint, Place place) const {
    return is_matrix_ ? offset_of(place) : grid_.at(stint.first).of[0];
  }

  METRIKOS_INLINE Index offset_of(Place place) const {
    return place.row * row_stride_ + place.column * stride();
  }

  static METRIKOS_INLINE bool is_aligned(const T* first) {
    return reinterpret_cast<std::uintptr_t>(first) % (Lanes * sizeof(T)) == 0;
  }

  METRIKOS_INLINE void prefetch_for(Index offset) const {
    if (offset < prefetch_below_) prefetch(data_ + offset + lead_offset_);
  }

  METRIKOS_INLINE Lot load_strided(const T* first) const {
    return Lot::from([&](int lane) { return first[lane * stride()]; });
  }

  /// Across the ends of a matrix's rows, without a branch: narrow rows always come here.
  METRIKOS_INLINE Lot load_wrapping(Place place) const {
    const Index jump = row_stride_ - width_ * stride();
    const int period = width_ < Lanes ? int(width_) : Lanes;
    int next_row = int(width_ - place.column);
    const T* row = data_ + offset_of(place);
    return Lot::from([&](int lane) {
      if (lane == next_row) {
        row += jump;
        next_row += period;
      }
      return row[lane * stride()];
    });
  }

  template <class Visit>
  METRIKOS_INLINE void for_each(const Stint& stint, const Visit& visit) const {
    GridCursor cursor(grid_, stint.first);
    METRIKOS_DEVICE_UNROLL(1)
    for (int lane = 0; lane < stint.count; ++lane, cursor.advance(1))
      visit(data_[cursor.offset()], lane);
  }

  METRIKOS_INLINE Lot gather(const Stint& stint) const {
    Element elements[Lanes]{};
    for_each(stint, [&](const T& element, int lane) { elements[lane] = element; });
    return Lot::from([&](int lane) { return lane < stint.count ? elements[lane] : elements[0]; });
  }

  T* data_;
  Grid<1> grid_;
  Index width_;
  Index row_stride_;
  Index lead_offset_ = 0;
  Index prefetch_below_ = 0;
  bool is_matrix_;
  bool is_dense_;
};

template <class T, int Lanes>
struct RepeatedOperand {
  using Lot = ScalarOperand<T>;

  RepeatedOperand(const ScalarOperand<T>& given, Index /*width*/, Index /*lead*/) : scalar(given) {}

  bool is_matrix() const { return true; }
  bool is_flat(int /*skew*/) const { return true; }
  METRIKOS_INLINE Lot load_flat(Index /*first*/) const { return scalar; }
  METRIKOS_INLINE Lot load_inside(Place /*place*/) const { return scalar; }
  METRIKOS_INLINE Lot load(const Stint& /*stint*/, Place /*place*/) const { return scalar; }

  ScalarOperand<T> scalar;
};

template <class Problem>
class PacketMapKernel {
 public:
  static constexpr int length = 16 / int(Problem::widest);

  /// A thread's own loads are too few to keep memory busy, so it prefetches `lead` positions ahead.
  PacketMapKernel(const Problem& problem, const Itinerary& itinerary, Index lead)
      : function_(problem.function),
        itinerary_(itinerary),
        width_(std::min({problem.out.even_run(), problem.x.even_run(), problem.y.even_run()})),
        out_(problem.out, width_.value(), 0),
        x_(problem.x, width_.value(), lead),
        y_(problem.y, width_.value(), lead),
        inner_columns_(x_.is_matrix() && y_.is_matrix()
                           ? std::max<Index>(width_.value() - length - 2 * margin + 1, 0)
                           : 0),
        is_flat_(out_.is_flat(itinerary.skew) && x_.is_flat(itinerary.skew) &&
                 y_.is_flat(itinerary.skew)) {}

  KOKKOS_FUNCTION void operator()(Index iteration) const {
    const Stint stint = itinerary_.stint<length>(iteration);
    if (stint.count == 0) return;
    const bool is_flat = is_flat_ && stint.count == length;
    Place place{0, stint.first};
    if (!is_flat) {
      const auto [row, column] = width_.divide(stint.first);
      place = {row, column};
    }

    typename decltype(x_)::Lot xs;
    typename decltype(y_)::Lot ys;
    if (is_flat) {
      xs = x_.load_flat(stint.first);
      ys = y_.load_flat(stint.first);
    } else if (stint.count == length &&
               std::uint64_t(place.column - margin) < std::uint64_t(inner_columns_)) {
      xs = x_.load_inside(place);
      ys = y_.load_inside(place);
    } else {
      xs = x_.load(stint, place);
      ys = y_.load(stint, place);
    }
    Packet<typename Problem::Result, length> results;
    METRIKOS_UNROLL
    for (int i = 0; i < length; ++i) results.lane[i] = function_(xs, ys, i);
    out_.store(stint, place, results);
  }

 private:
  static constexpr int margin = 4;  // What Bundle::near may read on either side.

  template <class T>
  static PacketOperand<T, length> in_packets(const ArrayOperand<T>&);
  template <class T>
  static RepeatedOperand<T, length> in_packets(const ScalarOperand<T>&);

  decltype(Problem::function) function_;
  Itinerary itinerary_;
  Divisor width_;
  decltype(in_packets(std::declval<Problem>().out)) out_;
  decltype(in_packets(std::declval<Problem>().x)) x_;
  decltype(in_packets(std::declval<Problem>().y)) y_;
  Index inner_columns_;  // From `margin` on, so many may start a stint that lies inside.
  bool is_flat_;
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
