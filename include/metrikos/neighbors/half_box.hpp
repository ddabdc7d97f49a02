// Past half a periodic box, a pair can have several images within a radius. A search would count
// only one of them, so such a radius is refused.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <iomanip>
#include <limits>
#include <type_traits>
#include <vector>

#include <metrikos/core/call.hpp>
#include <metrikos/detail/backend/atomics.hpp>
#include <metrikos/detail/primitives/zero.hpp>
#include <metrikos/detail/search/radius.hpp>
#include <metrikos/metrics/any.hpp>
#include <metrikos/metrics/periodic.hpp>
#include <metrikos/neighbors/weights.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// What a metric says about the shape of its balls, once its wrappers are taken off.
struct Ball {
  const Box* box = nullptr;  // Null unless the radius is limited.
  double p = 0;              // It stays 0 unless the metric is a Minkowski one.
  bool is_squared = false;
  std::function<std::vector<double>()> read_weights;

  template <class Space, class Metric>
  void take(Call<Space>& /*call*/, [[maybe_unused]] const Metric& metric) {
    is_squared = std::is_same_v<Metric, SquaredEuclidean>;
    if constexpr (MetricList<Euclidean, SquaredEuclidean>::has<Metric>) p = 2;
    if constexpr (std::is_same_v<Metric, Manhattan>) p = 1;
    if constexpr (std::is_same_v<Metric, Chebyshev>) p = Float<double>::infinity;
    if constexpr (std::is_same_v<Metric, Minkowski>) p = metric.p;
  }

  template <class Space>
  void take(Call<Space>& call, const AnyMetric& any) {
    any.visit([&](const auto& metric) { this->take(call, metric); });
  }

  template <class Space, class Metric>
  void take(Call<Space>& call, const Periodic<Metric>& periodic) {
    if (!periodic.takes_any_radius) box = &periodic.box;
    take(call, periodic.metric);
  }

  template <class Space, class Metric, class Weights>
  void take(Call<Space>& call, const Weighted<Metric, Weights>& weighted) {
    read_weights = [&] { return downloaded_weights(call, weighted.weights); };
    take(call, weighted.metric);
  }
};

/// The largest radius that a metric takes.
struct RadiusLimit {
  double shortest_vector = Float<double>::infinity;  // Of the lattice.
  double diameter =
      shortest_vector;  // Weights change it, and so do a ball's corners in a tilted box.
  bool is_squared = false;

  double value() const { return is_squared ? diameter * diameter / 4 : diameter / 2; }
};

/// The metric has been checked. If its weights matter, this waits for the instance.
template <class Space, class Metric>
RadiusLimit radius_limit(Call<Space>& call, const Metric& metric) {
  Ball ball;
  ball.take(call, metric);
  if (ball.box == nullptr || ball.p == 0) return {};

  Triple scales{1, 1, 1};
  if (ball.read_weights) {
    const std::vector<double> weights = ball.read_weights();
    for (std::size_t k = 0; k < weights.size(); ++k)
      scales[k] = weights[k] == 0 ? 0 : std::pow(weights[k], 1 / ball.p);
  }
  // A ball with p < 2 lies within the Euclidean one.
  return {ball.box->widest_ball(), ball.box->widest_ball(std::max(ball.p, 2.0), scales),
          ball.is_squared};
}

/// Throws if `radius`, which was a `Number`, is past the limit by more than its own rounding.
template <class Number>
void check_half_box(const Checks& checks, const char* name, double radius,
                    const RadiusLimit& limit) {
  using Real = std::conditional_t<std::is_same_v<number_t<Number>, float>, float, double>;
  checks.require(
      !(radius > limit.value() * (1 + 2 * double(Float<Real>::epsilon))),
      std::setprecision(std::numeric_limits<Real>::digits10 + 1), name, " is ", radius,
      ", but may be at most ", limit.value(), ": ", limit.is_squared ? "the square of " : "",
      "half the box's shortest lattice vector, whose length is ", limit.shortest_vector,
      limit.diameter != limit.shortest_vector ? ", as this metric's ball fits it" : "",
      ". Beyond that a pair can have several images in reach. To count only the nearest, "
      "pass Periodic{metric, box, NearestImage{}}. To count them all, repeat the cell "
      "(a NeighborList that does so is not in this version)");
}

/// Finds the bits of the largest radius that is past a limit, which is not negative.
struct LargestRadiusKernel {
  Radii radii;
  double limit;
  std::uint64_t* largest;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const double radius = radii[i].value;
    if (radius > limit && bits_of(radius) > load_relaxed(largest))
      Kokkos::atomic_fetch_max(largest, bits_of(radius));
  }
};

/// The same for a radius for each query. If there is a limit, it waits for the instance.
template <class Number, class Space>
void check_half_box(Call<Space>& call, const Radii& radii, Index count, const RadiusLimit& limit) {
  if (count == 0 || std::isinf(limit.value())) return;
  const auto largest = call.template fetch<std::uint64_t>([&](const auto& out) {
    set_to_zero(call, Vector<std::uint64_t>{out.data(), 1, 1});
    run_range(call.label("largest_radius"), call.space(), count,
              LargestRadiusKernel{radii, limit.value(), out.data()});
  });
  check_half_box<Number>(call, "the largest radius", bit_cast<double>(largest), limit);
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
