#pragma once

#include <algorithm>

#include <metrikos/core/descriptors.hpp>
#include <metrikos/detail/backend/simd.hpp>
#include <metrikos/detail/backend/team.hpp>
#include <metrikos/detail/pairs/panel.hpp>
#include <metrikos/detail/pairs/tile.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// One thread's part in copying a tile's points to panels, `Depth` coordinates at a time.
template <class T, class Side, int Depth, int TeamSize>
class Feed {
 public:
  METRIKOS_INLINE Feed(const Matrix<const T>& points, const Span<Side>& span, unsigned rank)
      : points_(points),
        span_(span),
        rank_(rank),
        own_point_((points.is_row_major() ? rank / along_row : rank) % across_rows),
        own_k_(int((points.is_row_major() ? rank : rank / across_rows) % along_row)),
        offset_((span.first + own_point_) * points.row_stride + own_k_ * points.column_stride) {}

  /// Starts to copy the next chunk, or its first `remaining` coordinates if those are fewer.
  METRIKOS_INLINE void start_next(Panel<T, Side, Depth>& panel, int remaining) {
    const int count = remaining < Depth ? remaining : Depth;
    if constexpr (TeamSize == 1) {
      copy_packets(panel, count);
    } else if (!start_whole_rows(panel, count)) {
      for (int k = 0; k < Depth && own_k_ + k < count; k += along_row) start_coordinate(panel, k);
    }
    offset_ += Depth * points_.column_stride;
  }

 private:
  // The threads form a grid that moves over the panel. Their ranks run along the side of it that is
  // contiguous in memory.
  static constexpr int along_row = std::min(Depth, TeamSize);
  static constexpr int across_rows = TeamSize / along_row;
  static_assert(Side::points % across_rows == 0 && Depth % along_row == 0);

  /// Of this thread's element when the grid has moved `point` rows on, but never past the last row.
  METRIKOS_INLINE Index clamped_offset(int point) const {
    const int last = span_.count - 1 - int(own_point_);
    return offset_ + (point < last ? point : last) * points_.row_stride;
  }

  /// Starts on the coordinate that this thread meets when the grid has moved `k` columns on.
  METRIKOS_INLINE void start_coordinate(Panel<T, Side, Depth>& panel, int k) const {
    const T* const column = points_.data + k * points_.column_stride;
    if (span_.count == Side::points) {
      const T* source = column + offset_;
      METRIKOS_DEVICE_UNROLL()
      for (int point = 0; point < Side::points; point += across_rows) {
        start_copy(&panel.place(own_k_ + k, own_point_ + point), source);
        source += across_rows * points_.row_stride;
      }
    } else {
      METRIKOS_DEVICE_UNROLL(1)
      for (int point = 0; point < Side::points; point += across_rows) {
        start_copy(&panel.place(own_k_ + k, own_point_ + point), column + clamped_offset(point));
      }
    }
  }

  /// Copies 16 bytes at a time to a row-major panel, or returns false if that cannot be done.
  METRIKOS_INLINE bool start_whole_rows([[maybe_unused]] Panel<T, Side, Depth>& panel,
                                        [[maybe_unused]] int count) const {
    constexpr int lanes = 16 / int(sizeof(T));
    if constexpr (Side::slots == 1 && Depth % lanes == 0) {
      using Piece = Packet<T, lanes>;
      constexpr int pieces = Depth / lanes;
      const T* const corner = points_.data + offset_ - own_point_ * points_.row_stride - own_k_;
      if (points_.column_stride != 1 || (points_.row_stride | count) % lanes != 0 ||
          reinterpret_cast<std::uintptr_t>(corner) % 16 != 0)
        return false;
      const int k = int(rank_ % pieces) * lanes;
      METRIKOS_DEVICE_UNROLL()
      for (int first = 0; first < Side::points && k < count; first += TeamSize / pieces) {
        const int point = first + int(rank_ / pieces);
        const T* const source =
            corner + (span_.clamped(point) - span_.first) * points_.row_stride + k;
        start_copy<Cache::bypass>(reinterpret_cast<Piece*>(&panel.place(k, point)),
                                  reinterpret_cast<const Piece*>(source));
      }
      return true;
    } else {
      return false;
    }
  }

  /// A lone thread's way.
  METRIKOS_INLINE void copy_packets(Panel<T, Side, Depth>& panel, int count) const {
    const Index apart = points_.row_stride;
    const Index stride = points_.column_stride;
    for (int slot = 0; slot < span_.slots() && count > 0; slot += Side::lanes) {
      if (slot + Side::lanes <= span_.count) {
        const T* const first = points_.data + offset_ + slot * apart;
        copy_transposed(first, apart, stride, Side::lanes, count, &panel.place(0, slot),
                        Side::lanes);
        continue;
      }
      for (int point = slot; point < slot + Side::lanes; ++point) {
        const T* const first = points_.data + clamped_offset(point);
        for (int k = 0; k < count; ++k) panel.place(k, point) = first[k * stride];
      }
    }
  }

  const Matrix<const T>& points_;
  const Span<Side>& span_;
  unsigned rank_;
  unsigned own_point_;
  int own_k_;
  Index offset_;  // Of this thread's first element in the next chunk.
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
