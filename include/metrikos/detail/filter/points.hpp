// Points in half precision, each with a bound on what that rounding can do to its distances.
// docs/neighbors.md derives the numbers, and the names here are those of its formulas.
#pragma once

#include <cmath>

#include <metrikos/detail/backend/tensor_cores.hpp>
#include <metrikos/detail/pairs/measure.hpp>
#include <metrikos/detail/products/centre.hpp>
#include <metrikos/detail/products/estimate.hpp>
#include <metrikos/detail/search/subsets.hpp>

namespace metrikos::detail {

/// The formula's result grows with Σg² and nothing else.
template <class Formula>
inline constexpr bool can_filter =
    is_sum_of_squares<Formula> || std::is_same_v<Formula, ByteSum<2>>;

/// The Σg² at which a formula gives `distance`.
template <class Formula>
METRIKOS_INLINE double square_at(double distance) {
  if constexpr (std::is_same_v<Formula, IntegerPowerSum<2, 2>>) return distance * distance;
  return std::is_same_v<Formula, HalfChord> ? 2 * distance : distance;
}

/// The coordinates in rows of floats, of doubles, or of words that hold four bytes.
template <class Word>
struct Decoded {
  static constexpr bool has_bytes = std::is_integral_v<Word>;
  using Real = std::conditional_t<has_bytes, float, Word>;

  explicit Decoded(const Matrix<const Word>& points)
      : words(points), rows(points.rows), columns(points.columns * (has_bytes ? 4 : 1)) {}

  /// Coordinates k to k + 3, where k is a multiple of four. Those past the end are 0.
  METRIKOS_INLINE Packet<Real, 4> four(Index i, Index k) const {
    Packet<Real, 4> values;
    if constexpr (has_bytes) {
      const Word word = k < columns ? words(i, k / 4) : 0;
      METRIKOS_UNROLL
      for (int own = 0; own < 4; ++own) values.lane[own] = Real(word >> (8 * own) & 0xff);
    } else if (k + 4 <= columns) {
      values = WideRow<Word>(words.row(i)).four(k);
    } else {
      METRIKOS_UNROLL
      for (int own = 0; own < 4; ++own)
        values.lane[own] = k + own < columns ? words(i, k + own) : 0;
    }
    return values;
  }

  METRIKOS_INLINE Real operator()(Index i, Index k) const {
    if constexpr (has_bytes) {
      return Real(words(i, k / 4) >> (k % 4 * 8) & 0xff);
    } else {
      return words(i, k);
    }
  }

  Matrix<const Word> words;
  Index rows;
  Index columns;
};

/// The unit in which the filter measures, and the squared distances that it can tell apart in it.
struct FilterUnits {
  static constexpr float huge = 0x1p100F;

  double scale;
  float floor;    // Smaller ones may tie by underflow.
  float ceiling;  // Larger ones may tie by overflow.
  float gamma;    // The share of a sum's terms that the tensor cores may lose.

  /// The bound B that passes each point whose computed distance could tie with a true Σg² of this.
  METRIKOS_INLINE float widened(float square) const {
    return square * (1 + 0x1p-9F + 0x1p-12F + 2 * gamma) + floor;
  }
};

/// One team finds the centre and the units, from a sample. Poor ones cost time, never accuracy.
template <class Word>
struct FrameKernel {
  using Real = typename Decoded<Word>::Real;

  Decoded<Word> points;
  Index depth;  // The coordinates, padded to whole steps.
  Real* centre;
  FilterUnits* units;

  template <class Team>
  METRIKOS_INLINE void operator()(const Team& team) const {
    double widest = 0;
    Kokkos::parallel_reduce(
        Kokkos::TeamThreadRange(team, int(depth)),
        [&](int k, double& own) {
          const Middle<Real> middle =
              k < points.columns ? middle_of<Real>(points, points, k) : Middle<Real>{0, 0};
          centre[k] = middle.centre;
          own = std::fmax(own, std::isfinite(middle.range) ? double(middle.range) : 0.0);
        },
        Kokkos::Max<double>(widest));
    if (team.team_rank() != 0) return;

    // The widest range becomes about 2^5, which leaves room for outliers and for narrow ranges.
    constexpr double largest_scale = sizeof(Real) == 4 ? 0x1p100 : 0x1p500;
    const double scale =
        widest > 0 ? reciprocal_power_of_two(clamp(widest / 32, 1 / largest_scale, largest_scale))
                   : 1;
    const auto scaled = [&](double square) {
      return float(std::fmin(square * scale * scale, double(FilterUnits::huge)));
    };
    *units = {scale, scaled(4.0 * Float<Real>::min_normal), scaled(Float<Real>::max / 4),
              float(depth + 16) * 0x1p-21F};
  }
};

template <class Atom>
struct HalfPoints {
  /// The offset of a point that nothing is near: padding, or one that is not finite.
  static constexpr float never = 0x1p120F;

  Fragment<float>* fragments = nullptr;  // By tile, step, group of Atom::points, and lane.
  float* offsets = nullptr;              // (|x̂|² ± w) / 2
  float* slacks = nullptr;               // w
  int steps = 0;
  int tile_groups = 0;

  /// Kernels read ahead, into a spare tile of offsets and some spare steps of fragments.
  template <class Space>
  static HalfPoints temporary(Call<Space>& call, Index points, int steps, int tile_groups,
                              int spare_steps) {
    const Index tile = Index{tile_groups} * Atom::points;
    const Index padded = ceil_div(points, tile) * tile;
    return {call.template temporary<Fragment<float>>(
                (padded / tile * steps + spare_steps) * tile_groups * Atom::lanes, "fragments"),
            call.template temporary<float>(padded + tile, "offsets"),
            call.template temporary<float>(padded, "slacks"), steps, tile_groups};
  }

  METRIKOS_INLINE Fragment<float>* tile(Index number) const {
    return fragments + number * steps * tile_groups * Atom::lanes;
  }
};

/// Queries are negated, so that a product is the cross term of a squared distance.
enum class Role { query, farthest_case, nearest_case };

/// A squad of Atom::lanes takes a group of points.
template <class Atom, class Word>
struct RoundToHalves {
  using Real = typename Decoded<Word>::Real;
  static constexpr int depth_lanes = Atom::depth / 4;

  Decoded<Word> points;
  Sample sample;
  const Real* centre;
  const FilterUnits* units;
  HalfPoints<Atom> to;
  Role role;

  KOKKOS_FUNCTION void operator()(Index group, const Squad& squad) const {
    const unsigned lane = squad.lane();
    const auto scale = Real(role == Role::query ? -units->scale : units->scale);
    Index numbers[2];
    Index rows[2];
    METRIKOS_UNROLL
    for (int point = 0; point < 2; ++point) {
      numbers[point] = group * Atom::points + Atom::point_of(lane, point);
      rows[point] = sample[numbers[point] < sample.size() ? numbers[point] : 0];
    }

    Fragment<float>* const fragments =
        to.tile(group / to.tile_groups) + group % to.tile_groups * Atom::lanes + lane;
    Sums sums[2]{};
    constexpr int at_once = 32 / int(sizeof(Real)) / 2;
    for (int first = 0; first < to.steps; first += at_once) {
      const auto k_of = [&](int step) {
        return (first + step) * Atom::depth + lane % depth_lanes * 4;
      };
      Packet<Real, 4> values[at_once][2];  // Read before any store, so that the loads overlap.
      METRIKOS_UNROLL
      for (int step = 0; step < at_once; ++step) {
        values[step][0] = points.four(rows[0], k_of(step));
        values[step][1] = points.four(rows[1], k_of(step));
      }
      METRIKOS_UNROLL
      for (int step = 0; step < at_once; ++step) {
        if (first + step >= to.steps) break;
        const auto middle = Bundle<Real, 4>::at(centre + k_of(step));
        Fragment<float> fragment{};
        METRIKOS_UNROLL
        for (int own = 0; own < 8; ++own) {
          const int point = own / 4;
          const int k = own % 4;
          const std::uint32_t bits = sums[point].add(values[step][point].lane[k], middle[k], scale)
                                     << (16 * (k % 2));
          fragment.lane[place_in_share(false, point, k / 2)] |= bits;
        }
        if (role != Role::query)
          fragment = {{fragment.lane[0], fragment.lane[2], fragment.lane[1], fragment.lane[3]}};
        fragments[(first + step) * to.tile_groups * Atom::lanes] = fragment;
      }
    }

    METRIKOS_UNROLL
    for (int point = 0; point < 2; ++point) {
      const auto square = float(Atom::sum_over(depth_lanes, sums[point].square));
      const double residual = Atom::sum_over(depth_lanes, sums[point].residual);
      if (lane % depth_lanes == 0) describe(numbers[point], square, residual);
    }
  }

 private:
  struct Sums {
    float square;   // |x̂|²
    Real residual;  // r², or NaN if the point is not finite.

    /// Returns the coordinate's bits.
    METRIKOS_INLINE std::uint32_t add(Real value, Real middle, Real scale) {
      const Real scaled = (value - middle) * scale;
      const std::uint16_t bits = Binary16::narrow(float(clamp<Real>(scaled, -65504, 65504)));
      const float rounded = Binary16::widen(bits);
      square += rounded * rounded;
      residual += (scaled - rounded) * (scaled - rounded) + value * 0;
      return bits;
    }
  };

  METRIKOS_INLINE void describe(Index number, float square, double residual) const {
    constexpr float never = HalfPoints<Atom>::never;
    const double wanted = units->gamma * square + 4096 * residual + 0x1p-60;
    const float slack = wanted < FilterUnits::huge ? float(wanted) : never;
    const float offset = (role == Role::nearest_case ? square - slack : square + slack) / 2;
    to.slacks[number] = slack;
    to.offsets[number] = number < sample.size() && !std::isnan(residual) ? offset : never;
  }
};

}  // namespace metrikos::detail
