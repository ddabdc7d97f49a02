// Points in half precision, each with a bound on what that rounding can do to its distances.
// docs/neighbors.md derives the numbers, and the names here are those of its formulas.
#pragma once

#include <cmath>

#include <metrikos/detail/backend/tensor_cores.hpp>
#include <metrikos/detail/pairs/measure.hpp>
#include <metrikos/detail/products/centre.hpp>
#include <metrikos/detail/products/estimate.hpp>
#include <metrikos/detail/search/subsets.hpp>

METRIKOS_IEEE_BEGIN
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

  /// Calls `visit(own, coordinate first + own)` for `count` of them. Both are multiples of four in
  /// rows of bytes.
  template <class Visit>
  METRIKOS_HOST_INLINE void for_each(Index i, Index first, int count, const Visit& visit) const {
    const Vector<const Word> row = words.row(i);
    if constexpr (has_bytes) {
      for (int word = 0; word < count / 4; ++word) {
        for (int own = 0; own < 4; ++own)
          visit(4 * word + own, Real(int(row[first / 4 + word] >> (8 * own) & 0xff)));
      }
    } else {
      for (int own = 0; own < count; ++own) visit(own, row[first + own]);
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
    *units = {scale, scaled(double(depth + 4) * Float<Real>::min_normal),
              scaled(Float<Real>::max / 4), float(depth + 16) * 0x1p-21F};
  }
};

/// Points with 16-bit coordinates: halves for tensor cores, or integers for a host.
struct RoundedPoints {
  /// The offset of a point that nothing is near: padding, or one that is not finite.
  static constexpr float never = 0x1p120F;

  Fragment<float>* fragments = nullptr;  // By tile, step, group of Atom::points, and lane.
  float* offsets = nullptr;              // (|x̂|² ± w) / 2
  float* slacks = nullptr;               // w
  float* worths = nullptr;               // Of 1 in each point's integers.
  int steps = 0;
  int tile_groups = 0;

  template <class Atom>
  METRIKOS_INLINE Fragment<float>* tile(Index number) const {
    return fragments + number * steps * tile_groups * Atom::lanes;
  }
};

/// Queries are negated, so that a product is the cross term of a squared distance.
enum class Role { query, farthest_case, nearest_case };

/// What is rounded, and where it goes.
template <class Word>
struct Rounding {
  using Real = typename Decoded<Word>::Real;

  Decoded<Word> points;
  Sample sample;
  const Real* centre;
  const FilterUnits* units;
  RoundedPoints to;
  Role role;

  METRIKOS_INLINE Real scale() const {
    return Real(role == Role::query ? -units->scale : units->scale);
  }

  /// Takes |x̂|², and r², which is NaN if the point is not finite.
  METRIKOS_INLINE void describe(Index number, float square, double residual) const {
    constexpr float never = RoundedPoints::never;
    const double wanted = units->gamma * square + 4096 * residual + 0x1p-60;
    const float slack = wanted < FilterUnits::huge ? float(wanted) : never;
    const float offset = (role == Role::nearest_case ? square - slack : square + slack) / 2;
    to.slacks[number] = slack;
    to.offsets[number] = number < sample.size() && !std::isnan(residual) ? offset : never;
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
