// Centred points, in the order in which tensor cores read them.
//
// A *step* is two planes of fragments. Doubles fill both. A float is scaled and split in two
// half-precision numbers, high and low, one for each plane.
#pragma once

#include <cmath>
#include <type_traits>

#include <metrikos/core/descriptors.hpp>
#include <metrikos/detail/backend/tensor_cores.hpp>
#include <metrikos/metrics/formula.hpp>
#include <metrikos/reducers/arithmetic.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

template <class T>
inline constexpr bool is_split = std::is_same_v<T, float>;

template <class T>
struct alignas(2 * sizeof(T)) PointSize {
  T square;  // Of its norm. NaN if no product with the point can be trusted.
  T unit;    // What its fragments' numbers are worth.
};

/// The square in double, but not 0 unless `value` is: a sum of these shows if it has underflowed.
template <class T>
METRIKOS_INLINE double visible_square(T value) {
  const double square = double(value) * value;
  return sizeof(T) == 8 && square == 0 && value != 0 ? Float<double>::min_normal : square;
}

/// A lane's part in turning a group of points into fragments.
template <class Atom>
struct GroupReader {
  using T = typename Atom::Sum;
  static constexpr int share_depth = Atom::lane_depth;
  static constexpr int depth_lanes = Atom::depth / share_depth;

  /// A lane's coordinates in one step.
  struct Share {
    T of[2][share_depth];
  };

  Matrix<const T> points;
  const T* centre;
  Index first_point;
  unsigned lane;

  METRIKOS_INLINE Share read(Index step) const {
    using Run = Bundle<T, share_depth>;
    const Index k = step * Atom::depth + lane % depth_lanes * share_depth;
    const bool is_whole = k + share_depth <= points.columns;
    const auto run_at = [&](const T* first, Index stride) {
      if (is_whole && stride == 1 && reinterpret_cast<std::uintptr_t>(first) % sizeof(Run) == 0)
        return Run::at(first);
      return Run::from([&](int own) { return k + own < points.columns ? first[own * stride] : 0; });
    };
    const Run middle = run_at(centre + k, 1);
    Share share;
    METRIKOS_UNROLL
    for (int point = 0; point < 2; ++point) {
      const Index i = first_point + Atom::point_of(lane, point);
      const Run run = i < points.rows
                          ? run_at(points.data + i * points.row_stride + k * points.column_stride,
                                   points.column_stride)
                          : middle;
      METRIKOS_UNROLL
      for (int own = 0; own < share_depth; ++own) share.of[point][own] = run[own] - middle[own];
    }
    return share;
  }

  /// The sums of squares of this lane's two points, over every `apart`-th step. The whole warp
  /// asks.
  METRIKOS_INLINE Kokkos::Array<double, 2> squares(Index first, Index steps, int apart) const {
    LongSum<T> sums[2]{};
    METRIKOS_DEVICE_UNROLL(2)
    for (Index step = first; step < steps; step += apart) {
      const Share share = read(step);
      METRIKOS_UNROLL
      for (int point = 0; point < 2; ++point) {
        METRIKOS_UNROLL
        for (const T value : share.of[point]) sums[point].add(visible_square(value));
      }
    }
    return {Atom::sum_over(depth_lanes, sums[0].value()),
            Atom::sum_over(depth_lanes, sums[1].value())};
  }

  static METRIKOS_INLINE PointSize<T> size_of(double square) {
    if (square == 0) return {0, 1};
    if (!(least_precise<T> <= square && square <= Float<T>::max / 16)) return {Float<T>::nan, 1};
    // In this unit the norm is under 2^15, so every coordinate fits half precision.
    return {T(square),
            is_split<T> ? T(power_of_two((exponent_bound(square) + 2048) / 2 - 1038)) : 1};
  }

  /// Returns whether a low part is not zero.
  static METRIKOS_INLINE bool fill(Fragment<T>* planes, const Share& share,
                                   [[maybe_unused]] const PointSize<T>* sizes, bool of_y) {
    if constexpr (is_split<T>) {
      std::uint32_t words[2][2][2]{};  // By plane, point and pair of coordinates.
      METRIKOS_UNROLL
      for (int point = 0; point < 2; ++point) {
        const float scale = reciprocal_power_of_two(sizes[point].unit);
        METRIKOS_UNROLL
        for (int k = 0; k < share_depth; ++k) {
          const float value = std::isnan(sizes[point].square) ? 0 : share.of[point][k] * scale;
          const std::uint16_t high = Binary16::narrow(value);
          const std::uint16_t low = Binary16::narrow(value - Binary16::widen(high));
          words[0][point][k / 2] |= std::uint32_t{high} << (16 * (k % 2));
          words[1][point][k / 2] |= std::uint32_t{low} << (16 * (k % 2));
        }
      }
      METRIKOS_UNROLL
      for (int plane = 0; plane < 2; ++plane) {
        const auto& of = words[plane];
        planes[plane] = {
            {of[0][0], of_y ? of[0][1] : of[1][0], of_y ? of[1][0] : of[0][1], of[1][1]}};
      }
      return (words[1][0][0] | words[1][0][1] | words[1][1][0] | words[1][1][1]) != 0;
    } else {
      const auto& of = share.of;
      planes[0] = {{of[0][0], of_y ? of[0][1] : of[1][0]}};
      planes[1] = {{of_y ? of[1][0] : of[0][1], of[1][1]}};
      return false;
    }
  }
};

/// Adds the products of a step of two groups. With `SkipsLow`, the planes are two steps' high
/// parts.
template <class Atom, bool SkipsLow = false, class T>
METRIKOS_INLINE void add_step(const Fragment<T>* x, const Fragment<T>* y, T* sums) {
  if constexpr (is_split<T>) {
    // Tensor cores truncate, so they only ever sum one stage, with its small terms first.
    T own[Atom::sums]{};
    if constexpr (SkipsLow) {
      Atom::add_products(own, x + 1, y + 1);
    } else {
      Atom::add_products(own, x + 1, y);
      Atom::add_products(own, x, y + 1);
    }
    Atom::add_products(own, x, y);
    METRIKOS_UNROLL
    for (int i = 0; i < Atom::sums; ++i) sums[i] += own[i];
  } else {
    Atom::add_products(sums, x, y);
  }
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
