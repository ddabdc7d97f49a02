// Boxes around a rank's points, and around all that its queries can reach.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <metrikos/detail/search/radius.hpp>
#include <metrikos/detail/spatial/chart.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// In unfolded coordinates, where it may wrap round.
struct Region {
  enum class Kind { empty, box, everything };  // Only the last holds points that are not finite.

  Kind kind = Kind::empty;
  Triple centre{};
  Triple half_widths{};
};

/// What a metric of the Minkowski family says about places.
struct Geometry {
  Unfolding unfolding;
  Reach reach;
  double least_distance;  // Smaller ones may have underflowed.

  METRIKOS_INLINE bool meet(const Region& a, const Region& b) const {
    if (a.kind == Region::Kind::everything || b.kind == Region::Kind::everything) return true;
    bool overlap = a.kind == Region::Kind::box && b.kind == Region::Kind::box;
    for (int k = 0; k < 3 && overlap; ++k) {
      const double widths = a.half_widths[k] + b.half_widths[k];
      const double rounding = 0x1p-48 * (std::fabs(a.centre[k]) + std::fabs(b.centre[k]) + widths);
      overlap =
          !(std::fabs(unfolding.box.prepare(a.centre[k] - b.centre[k], k)) > widths + rounding);
    }
    return overlap;
  }

  /// All that is within `radius` of a row. With a radius of 0, it stands for the row.
  template <class Element>
  METRIKOS_INLINE Region around(const Vector<const Element>& row, double radius) const {
    if (radius == Float<double>::infinity) return {Region::Kind::everything};
    double coordinates[3]{};
    for (int k = 0; k < 3; ++k)
      coordinates[k] = k < row.size ? double(number_t<Element>(row[k])) : 0;
    const double size = Greater{}(std::fabs(coordinates[0]),
                                  Greater{}(std::fabs(coordinates[1]), std::fabs(coordinates[2])));
    if (!(radius >= 0) || std::isnan(coordinates[0] * 0 + coordinates[1] * 0 + coordinates[2] * 0))
      return {};

    radius += least_distance;
    const double width = (reach.is_squared ? std::sqrt(radius) : radius) * reach.at_most +
                         (unfolding.is_skewed ? 0x1p-44 * size : 0);
    const Triple centre = unfolding(Vector<const double>{coordinates, 3, 1});
    if (!std::isfinite(width + 0 * (centre[0] + centre[1] + centre[2])))
      return {Region::Kind::everything};
    return {Region::Kind::box, centre, {width, width, width}};
  }
};

/// A Region that is being found, measured from an anchor.
struct Extent {
  double low[3];
  double high[3];
  Index kind;

  static METRIKOS_INLINE Extent none() {
    constexpr double far = Float<double>::infinity;
    return {{far, far, far}, {-far, -far, -far}, Index(Region::Kind::empty)};
  }

  static METRIKOS_INLINE Extent joined(Extent a, const Extent& b) {
    METRIKOS_UNROLL
    for (int k = 0; k < 3; ++k) {
      a.low[k] = Lesser{}(a.low[k], b.low[k]);
      a.high[k] = Greater{}(a.high[k], b.high[k]);
    }
    a.kind = Greater{}(a.kind, b.kind);
    return a;
  }
};

template <class Element>
struct FindExtents {
  Geometry geometry;
  Matrix<const Element> rows;
  Radii radii;
  Triple anchor;
  Index stretch;
  Extent* extents;

  KOKKOS_FUNCTION void operator()(Index number, const Squad& squad) const {
    Extent extent = Extent::none();
    const Index end = Lesser{}((number + 1) * stretch, rows.rows);
    for (Index i = number * stretch + squad.lane(); i < end; i += squad.size()) {
      const Radius radius = radii[i];
      const Region region = geometry.around(rows.row(i), radius.value + double(radius.excess));
      Extent own = Extent::none();
      own.kind = Index(region.kind);
      for (int k = 0; k < 3 && region.kind == Region::Kind::box; ++k) {
        const double place = geometry.unfolding.box.prepare(region.centre[k] - anchor[k], k);
        own.low[k] = place - region.half_widths[k];
        own.high[k] = place + region.half_widths[k];
      }
      extent = Extent::joined(extent, own);
    }
    extent =
        squad.merged(extent, [](const Extent& a, const Extent& b) { return Extent::joined(a, b); });
    if (squad.lane() == 0) extents[number] = extent;
  }
};

template <class Element>
struct SampleRegionsKernel {
  Geometry geometry;
  Matrix<const Element> rows;
  Sample sample;
  Region* regions;

  KOKKOS_FUNCTION void operator()(Index number) const {
    regions[number] = geometry.around(rows.row(sample[number]), 0);
  }
};

/// Along each periodic axis, the circular mean of some rows. Measured from there, a domain stays in
/// one piece although it lies across a face of the box.
template <class Space, class Element>
Triple anchor_of(Call<Space>& call, const Geometry& geometry, const Matrix<const Element>& rows) {
  const Sample sample(std::min<Index>(rows.rows, 256), rows.rows);
  auto* const regions = call.template temporary<Region>(sample.size(), "regions");
  run_range(call.label("sample"), call.space(), sample.size(),
            SampleRegionsKernel<Element>{geometry, rows, sample, regions});
  const std::vector<Region> some = call.download(regions, sample.size());
  Triple anchor{0, 0, 0};
  for (int k = 0; k < 3; ++k) {
    const double per_radian = geometry.unfolding.box.half_lengths[k] / M_PI;
    if (!std::isfinite(per_radian)) continue;
    double sines = 0;
    double cosines = 0;
    for (const Region& region : some) {
      sines += std::sin(region.centre[k] / per_radian);
      cosines += std::cos(region.centre[k] / per_radian);
    }
    anchor[k] = per_radian * std::atan2(sines, cosines);
  }
  return anchor;
}

/// A box that holds all that is within each row's radius. It waits for the instance.
template <class Space, class Element>
Region region_of(Call<Space>& call, const Geometry& geometry, const Matrix<const Element>& rows,
                 const Radii& radii) {
  if (rows.rows == 0) return {};
  const Triple anchor = anchor_of(call, geometry, rows);
  const Index stretch = std::max<Index>(rows.rows / 4096, 1024);
  const Index count = ceil_div(rows.rows, stretch);
  auto* const extents = call.template temporary<Extent>(count, "extents");
  for_each_by_squad(call.label("extents"), call.space(), {count}, stretch,
                    FindExtents<Element>{geometry, rows, radii, anchor, stretch, extents});
  Extent whole = Extent::none();
  for (const Extent& extent : call.download(extents, count)) whole = Extent::joined(whole, extent);

  Region region{Region::Kind(whole.kind)};
  for (int k = 0; k < 3 && region.kind == Region::Kind::box; ++k) {
    region.centre[k] = anchor[k] + (whole.low[k] / 2 + whole.high[k] / 2);
    region.half_widths[k] = (whole.high[k] / 2 - whole.low[k] / 2) + 0x1p-48 * std::fabs(anchor[k]);
    if (!std::isfinite(region.centre[k])) region.kind = Region::Kind::everything;
  }
  return region;
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
