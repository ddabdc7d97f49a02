// The smallest matrix product that a group of threads makes together: NVIDIA's warp-wide
// instructions, and a twin for one thread that lets a host test the kernels built on them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include <metrikos/detail/backend/half_conversions.hpp>
#include <metrikos/detail/backend/packet.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// Whether every GPU that this file is compiled for has the instructions.
#if defined(KOKKOS_ENABLE_CUDA) && defined(__CUDA_ARCH_LIST__)
template <class Space>
inline constexpr bool has_tensor_cores =
    std::is_same_v<Space, Kokkos::Cuda>&& std::min({__CUDA_ARCH_LIST__}) >= 800;
#else
template <class Space>
inline constexpr bool has_tensor_cores = false;
#endif

/// A thread's share of an operand is two *pieces* of each of two points. For float sums a piece is
/// two half-precision coordinates, and the share is one fragment. For double sums it is one
/// coordinate, and the share is two fragments.
template <class T>
using Fragment =
    std::conditional_t<std::is_same_v<T, float>, Packet<std::uint32_t, 4>, Packet<double, 2>>;

/// Where in a share that piece is.
METRIKOS_INLINE constexpr int place_in_share(bool of_y, int point, int piece) {
  return of_y ? 2 * point + piece : point + 2 * piece;
}

/// `Down` threads hold different points, and `Deep` threads different coordinates of each.
template <class T, int Down, int Deep>
struct AtomShape {
  using Sum = T;
  static constexpr int lanes = Down * Deep;
  static constexpr int points = 2 * Down;
  static constexpr int lane_depth = std::is_same_v<T, float> ? 4 : 2;
  static constexpr int depth = Deep * lane_depth;
  static constexpr int sums = points * points / lanes;

  /// Point 0 or 1 of a lane's fragment.
  static METRIKOS_INLINE int point_of(unsigned lane, int which) {
    return int(lane / Deep) + Down * which;
  }

  /// Which two points a lane's sum belongs to.
  static METRIKOS_INLINE int row_of(unsigned lane, int sum) { return point_of(lane, sum / 2 % 2); }
  static METRIKOS_INLINE int column_of(unsigned lane, int sum) {
    return Down * (sum / 4) + 2 * int(lane % Deep) + sum % 2;
  }
};

template <class T>
struct ThreadAtom : AtomShape<T, 1, 1> {
  static METRIKOS_INLINE void add_products(T* sums, const Fragment<T>* x, const Fragment<T>* y) {
    for (int sum = 0; sum < 4; ++sum) {
      double total = sums[sum];
      for (int k = 0; k < ThreadAtom::depth; ++k)
        total =
            multiply_add(coordinate(x, false, sum / 2, k), coordinate(y, true, sum % 2, k), total);
      sums[sum] = T(total);
    }
  }

  static METRIKOS_INLINE unsigned same_in_warp(unsigned value) { return value; }
  static METRIKOS_INLINE unsigned pinned(unsigned value) { return value; }
  static METRIKOS_INLINE double sum_over(int /*lanes*/, double value) { return value; }

 private:
  static METRIKOS_INLINE double coordinate(const Fragment<T>* share, bool of_y, int point, int k) {
    if constexpr (std::is_same_v<T, float>) {
      const std::uint32_t piece = share->lane[place_in_share(of_y, point, k / 2)];
      return Binary16::widen(std::uint16_t(piece >> (16 * (k % 2))));
    } else {
      const int place = place_in_share(of_y, point, k);
      return share[place / 2].lane[place % 2];
    }
  }
};

/// Sums of floats are truncated, not rounded.
template <class T>
struct WarpAtom : AtomShape<T, 8, 4> {
  static METRIKOS_INLINE void add_products(T* sums, const Fragment<T>* x, const Fragment<T>* y) {
    add_eight_columns(sums, x, y, 0);
    add_eight_columns(sums + 4, x, y, 1);
  }

  /// A value that all the warp's threads have, in a form that the compiler will not recompute.
  static METRIKOS_INLINE unsigned same_in_warp(unsigned value) {
#ifdef __CUDA_ARCH__
    value = __shfl_sync(~0U, value, 0);
#endif
    return value;
  }

  /// The same for a value that differs between them. The whole warp must ask.
  static METRIKOS_INLINE unsigned pinned(unsigned value) {
#ifdef __CUDA_ARCH__
    value = __shfl_xor_sync(~0U, __shfl_xor_sync(~0U, value, 1), 1);
#endif
    return value;
  }

  /// Over each group of `lanes` neighbouring threads, a power of two. The whole warp must ask.
  static METRIKOS_INLINE double sum_over([[maybe_unused]] int lanes, double value) {
#ifdef __CUDA_ARCH__
    for (int apart = 1; apart < lanes; apart *= 2) value += __shfl_xor_sync(~0U, value, apart);
#endif
    return value;
  }

 private:
  static METRIKOS_INLINE void add_eight_columns([[maybe_unused]] T* s,
                                                [[maybe_unused]] const Fragment<T>* x,
                                                [[maybe_unused]] const Fragment<T>* y,
                                                [[maybe_unused]] int point) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    if constexpr (std::is_same_v<T, float>) {
      asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
          "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
          : "+f"(s[0]), "+f"(s[1]), "+f"(s[2]), "+f"(s[3])
          : "r"(x->lane[0]), "r"(x->lane[1]), "r"(x->lane[2]), "r"(x->lane[3]),
            "r"(y->lane[2 * point]), "r"(y->lane[2 * point + 1]));
    } else if constexpr (__CUDA_ARCH__ >= 900) {
      asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 "
          "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
          : "+d"(s[0]), "+d"(s[1]), "+d"(s[2]), "+d"(s[3])
          : "d"(x[0].lane[0]), "d"(x[0].lane[1]), "d"(x[1].lane[0]), "d"(x[1].lane[1]),
            "d"(y[point].lane[0]), "d"(y[point].lane[1]));
    } else {
      METRIKOS_UNROLL
      for (int piece = 0; piece < 2; ++piece) {
        METRIKOS_UNROLL
        for (int row = 0; row < 2; ++row) {
          asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
              : "+d"(s[2 * row]), "+d"(s[2 * row + 1])
              : "d"(x[piece].lane[row]), "d"(y[point].lane[piece]));
        }
      }
    }
#endif
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
