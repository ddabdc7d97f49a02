// Centred points, in the order in which tensor cores read them.
//
// A *step* is two planes of fragments. Doubles fill both. A float is scaled and split in two
// half-precision numbers, high and low, one for each plane.
#pragma once

#include <cmath>
#include <type_traits>

#include <metrikos/core/descriptors.hpp>
#include <metrikos/detail/backend/tensor_cores.hpp>
#include <metrikos/reducers/arithmetic.hpp>

namespace metrikos::detail {

template <class T>
inline constexpr bool is_split = std::is_same_v<T, float>;

template <class T>
struct alignas(2 * sizeof(T)) PointSize {
  T square;  // Of its norm. NaN if no product with the point can be trusted.
  T unit;    // What its fragments' numbers are worth.
};

template <class Atom>
struct Operand {
  using T = typename Atom::Sum;

  Fragment<T>* fragments;  // By tile, step, group of Atom::points, plane and lane.
  PointSize<T>* sizes;
  Index groups;  // These two are padded with zeros: to whole tiles, and to an even number.
  Index steps;
};

/// The square in double, but not 0 unless `value` is: a sum of these shows if it has underflowed.
template <class T>
METRIKOS_INLINE double visible_square(T value) {
  const double square = double(value) * value;
  return sizeof(T) == 8 && square == 0 && value != 0 ? Float<double>::min_normal : square;
}

/// A team takes a group of points of x or of y, and its warps take turns at their steps.
template <class Atom, int TileGroups>
struct OperandsKernel {
  using T = typename Atom::Sum;
  static constexpr int most_warps = 16;

  struct Scratch {
    double squares[most_warps][Atom::points];
  };

  Matrix<const T> x;
  Matrix<const T> y;
  const T* centre;
  Operand<Atom> x_operand;
  Operand<Atom> y_operand;
  int* has_low_parts;

  template <class Team>
  METRIKOS_INLINE void operator()(const Team& team) const {
    const bool of_y = team.league_rank() >= x_operand.groups;
    const Index group = team.league_rank() - (of_y ? x_operand.groups : 0);
    const Operand<Atom> operand = of_y ? y_operand : x_operand;
    const unsigned warp = unsigned(team.team_rank()) / Atom::lanes;
    const unsigned lane = unsigned(team.team_rank()) % Atom::lanes;
    const int warps = team.team_size() / Atom::lanes;
    const Reader read{of_y ? y : x, centre, group * Atom::points, lane};

    LongSum<T> squares[2]{};
    METRIKOS_DEVICE_UNROLL(2)
    for (Index step = warp; step < operand.steps; step += warps) {
      const Share share = read(step);
      METRIKOS_UNROLL
      for (int point = 0; point < 2; ++point) {
        METRIKOS_UNROLL
        for (const T value : share.of[point]) squares[point].add(visible_square(value));
      }
    }
    Scratch& scratch = *team_storage<Scratch>(team);
    for (int point = 0; point < 2; ++point) {
      const double part = Atom::sum_over(depth_lanes, squares[point].value());
      if (lane % depth_lanes == 0) scratch.squares[warp][Atom::point_of(lane, point)] = part;
    }
    team.team_barrier();

    PointSize<T> sizes[2];
    METRIKOS_UNROLL
    for (int point = 0; point < 2; ++point) {
      LongSum<T> square{};
      for (int part = 0; part < warps; ++part)
        square.add(scratch.squares[part][Atom::point_of(lane, point)]);
      sizes[point] = size_of(square.value());
    }

    Fragment<T>* const fragments =
        operand.fragments + lane +
        (group / TileGroups * operand.steps * TileGroups + group % TileGroups) * 2 * Atom::lanes;
    bool any_low = false;
    METRIKOS_DEVICE_UNROLL(2)
    for (Index step = warp; step < operand.steps; step += warps) {
      const Share share = read(step);
      Fragment<T> planes[2];
      any_low |= fill(planes, share, sizes, of_y);
      fragments[2 * step * TileGroups * Atom::lanes] = planes[0];
      fragments[(2 * step * TileGroups + 1) * Atom::lanes] = planes[1];
    }
    if (any_low && *has_low_parts == 0) *has_low_parts = 1;
    if (warp == 0 && lane % depth_lanes == 0) {
      for (int point = 0; point < 2; ++point)
        operand.sizes[group * Atom::points + Atom::point_of(lane, point)] = sizes[point];
    }
  }

 private:
  static constexpr int share_depth = Atom::lane_depth;
  static constexpr int depth_lanes = Atom::depth / share_depth;

  /// A lane's coordinates in one step.
  struct Share {
    T of[2][share_depth];
  };

  struct Reader {
    Matrix<const T> points;
    const T* centre;
    Index first_point;
    unsigned lane;

    METRIKOS_INLINE Share operator()(Index step) const {
      using Run = Bundle<T, share_depth>;
      const Index k = step * Atom::depth + lane % depth_lanes * share_depth;
      const bool is_whole = k + share_depth <= points.columns;
      const auto read = [&](const T* first, Index stride) {
        if (is_whole && stride == 1 && reinterpret_cast<std::uintptr_t>(first) % sizeof(Run) == 0)
          return Run::at(first);
        return Run::from(
            [&](int own) { return k + own < points.columns ? first[own * stride] : 0; });
      };
      const Run middle = read(centre + k, 1);
      Share share;
      METRIKOS_UNROLL
      for (int point = 0; point < 2; ++point) {
        const Index i = first_point + Atom::point_of(lane, point);
        const Run run = i < points.rows
                            ? read(points.data + i * points.row_stride + k * points.column_stride,
                                   points.column_stride)
                            : middle;
        METRIKOS_UNROLL
        for (int own = 0; own < share_depth; ++own) share.of[point][own] = run[own] - middle[own];
      }
      return share;
    }
  };

  static METRIKOS_INLINE PointSize<T> size_of(double square) {
    constexpr double least = Float<T>::min_normal / Float<T>::epsilon / Float<T>::epsilon;
    if (square == 0) return {0, 1};
    if (!(least <= square && square <= Float<T>::max / 16)) return {Float<T>::nan, 1};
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

}  // namespace metrikos::detail
