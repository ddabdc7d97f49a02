// Gives points of up to three coordinates places in floats, such that no metric of the Minkowski
// family finds two points much nearer than their places are. Pruning looks only at those places.
#pragma once

#include <algorithm>
#include <cmath>

#include <metrikos/detail/primitives/select.hpp>
#include <metrikos/detail/search/subsets.hpp>
#include <metrikos/metrics/norms.hpp>
#include <metrikos/metrics/periodic.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// How long a gap is in the Euclidean norm, over its distance by a formula or the root of that.
struct Reach {
  double at_least;
  double at_most;
  bool is_squared = false;

  /// In three dimensions, for a p-norm whose logarithm may be off by `rounding`.
  static Reach of_norm(double p, double rounding) {
    const double ratio = std::pow(3, 0.5 - 1 / p);
    return {std::min(ratio, 1.0) * std::exp(-rounding), std::max(ratio, 1.0) * std::exp(rounding)};
  }
};

template <int Degree, int Root>
Reach reach_of(const IntegerPowerSum<Degree, Root>& /*formula*/) {
  Reach reach = Reach::of_norm(Degree, Root > 2 ? 0x1p-16 : 0x1p-19);
  reach.is_squared = Degree != Root;
  return reach;
}

inline Reach reach_of(const Chebyshev& /*formula*/) {
  return Reach::of_norm(Float<double>::infinity, 0x1p-19);
}

template <class T>
Reach reach_of(const RealPowerSum<T>& formula) {
  return Reach::of_norm(formula.degree(), 0x1p-16 / std::min(formula.degree(), 1.0));
}

template <class Formula, class Lattice>
Reach reach_of(const PeriodicFormula<Formula, Lattice>& periodic) {
  Reach reach = reach_of(periodic.formula);
  if (std::is_same_v<Lattice, TriclinicLattice>) reach.at_least = 0;  // Its chart shortens gaps.
  return reach;
}

/// Exact types only: a user's metric that derives from one of these may measure anything.
template <class Formula>
inline constexpr bool is_norm = std::is_same_v<Formula, Chebyshev>;
template <int Degree, int Root>
inline constexpr bool is_norm<IntegerPowerSum<Degree, Root>> = true;
template <class T>
inline constexpr bool is_norm<RealPowerSum<T>> = true;
template <class Formula, class Lattice>
inline constexpr bool is_norm<PeriodicFormula<Formula, Lattice>> = is_norm<Formula>;

/// Maps any box into a rectangular one, without lengthening a gap.
struct Unfolding {
  RectangularLattice box{
      {Float<double>::infinity, Float<double>::infinity, Float<double>::infinity}};
  bool is_skewed = false;
  TriclinicLattice lattice{};
  Triple axes[3]{};

  template <class Formula>
  static Unfolding of([[maybe_unused]] const Formula& formula) {
    if constexpr (!is_periodic<Formula>) {
      return {};
    } else if constexpr (std::is_same_v<decltype(formula.lattice), RectangularLattice>) {
      return {formula.lattice};
    } else {
      return of_skewed(formula.lattice);
    }
  }

  template <class T>
  METRIKOS_INLINE Triple operator()(const Vector<const T>& row) const {
    Triple point{0, 0, 0};
    METRIKOS_UNROLL
    for (int k = 0; k < 3; ++k) point[k] = k < row.size ? row[k] : 0;
    if (is_skewed) {
      const Triple near = lattice.gap(point, {0, 0, 0});
      point = {dot(axes[0], near), dot(axes[1], near), dot(axes[2], near)};
    }
    return {box.prepare(point[0], 0), box.prepare(point[1], 1), box.prepare(point[2], 2)};
  }

 private:
  static Unfolding of_skewed(const TriclinicLattice& lattice);
};

struct Spot {
  float at[3];
};

/// No finite point is placed farther out than this, and any other is placed at twice this.
inline constexpr float edge_of_chart = 0x1p60F;

/// Centres the bulk of the points, and scales it to a width of 1 or 2.
struct Chart {
  Triple centre;
  double scale;
  float periods[3];  // A little short, or huge along an open axis.
  float blur;        // What rounding may add to any gap in a box.
  float shortfall;   // What the short periods may take from one.

  RectangularLattice box;
  double skewed_blur;  // In a skewed box, rounding also grows with the coordinates, at this rate...
  float points_blur;   // ...which for the tree's points comes to this.

  template <class Point>
  METRIKOS_INLINE float blur_of(const Point& point) const {
    const double size =
        std::fabs(double(point[0])) + std::fabs(double(point[1])) + std::fabs(double(point[2]));
    return skewed_blur > 0 && std::isfinite(size) ? float(std::fmin(size * skewed_blur, 0x1p70))
                                                  : 0;
  }

  METRIKOS_INLINE Spot place_of(const Triple& point) const {
    const bool is_finite = !std::isnan(point[0] * 0 + point[1] * 0 + point[2] * 0);
    Spot place;
    METRIKOS_UNROLL
    for (int k = 0; k < 3; ++k) {
      const double gap = box.prepare(point[k] - centre[k], k);
      // Along an open axis the gap may overflow, although the place is near.
      const double offset =
          std::isinf(gap) ? (point[k] / 2 - centre[k] / 2) * (2 * scale) : gap * scale;
      const double scaled = clamp<double>(offset, -edge_of_chart, edge_of_chart);
      place.at[k] = is_finite ? float(scaled) : 2 * edge_of_chart;
    }
    return place;
  }
};

/// One team draws the chart, from a sample. A poor one costs time, never accuracy.
template <class T>
struct ChartKernel {
  static constexpr int samples = 128;

  struct Scratch {
    double coordinates[3][samples];
    double sorted[3][samples];
  };

  Matrix<const T> points;
  Sample sample;
  Unfolding unfolding;
  Chart* chart;

  template <class Team>
  METRIKOS_INLINE void operator()(const Team& team) const {
    Scratch& scratch = *team_storage<Scratch>(team);
    const int count = int(sample.size());
    for (int own = team.team_rank(); own < count; own += team.team_size()) {
      const Triple point = unfolding(points.row(sample[own]));
      for (int k = 0; k < 3; ++k)
        scratch.coordinates[k][own] = std::isfinite(point[k]) ? point[k] : 0;
    }
    team.team_barrier();

    for (int own = team.team_rank(); own < count; own += team.team_size()) {
      for (int k = 0; k < 3; ++k) {
        const double* const values = scratch.coordinates[k];
        int rank = 0;
        for (int other = 0; other < count; ++other)
          rank +=
              values[other] < values[own] || (values[other] == values[own] && other < own) ? 1 : 0;
        scratch.sorted[k][rank] = values[own];
      }
    }
    team.team_barrier();
    if (team.team_rank() == 0) *chart = around(scratch.sorted, count);
  }

 private:
  struct Bulk {
    Triple centre;
    double width;
  };

  /// Along each axis, the narrowest range that spans `span` of the samples.
  static METRIKOS_INLINE Bulk narrowest(const double (&sorted)[3][samples], int count, int span) {
    Bulk bulk{};
    for (int k = 0; k < 3; ++k) {
      const double* best = sorted[k];
      for (const double* low = best; low + span < sorted[k] + count; ++low)
        best = low[span] - low[0] < best[span] - best[0] ? low : best;
      bulk.centre[k] = best[0] / 2 + best[span] / 2;
      bulk.width = std::fmax(bulk.width, best[span] - best[0]);
    }
    return bulk;
  }

  METRIKOS_INLINE Chart around(const double (&sorted)[3][samples], int count) const {
    // The bulk is most of the points, unless the curve's cells would then lump a dense core
    // together.
    Bulk bulk = narrowest(sorted, count, count - 1 - count / 16);
    const Bulk core = narrowest(sorted, count, count / 3);
    if (core.width > 0 && bulk.width * std::cbrt(double(points.rows)) > 3e6 * core.width)
      bulk = {core.centre, 4 * core.width};

    Chart drawn{};
    drawn.centre = bulk.centre;
    drawn.box = unfolding.box;
    drawn.scale =
        bulk.width > 0 ? reciprocal_power_of_two(clamp(bulk.width, 0x1p-1000, 0x1p1000)) : 1;
    for (int k = 0; k < 3; ++k) {
      const double period = 2 * unfolding.box.half_lengths[k] * drawn.scale;
      const bool is_open = std::isinf(unfolding.box.half_lengths[k]);
      drawn.periods[k] = is_open ? Float<float>::max
                                 : float(std::fmin(period * (1 - 0x1p-20), double(edge_of_chart)));
      if (!is_open)
        drawn.shortfall +=
            period < edge_of_chart ? float(period) * 0x1p-19F : Float<float>::infinity;
      if (!is_open)
        drawn.blur += float(std::fmin(period * (unfolding.is_skewed ? 0x1p-40 : 0x1p-50), 0x1p70));
    }
    drawn.skewed_blur = unfolding.is_skewed ? 0x1p-48 * drawn.scale : 0;
    return drawn;
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
