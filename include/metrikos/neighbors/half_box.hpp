// Past half a periodic box, a pair can have several images within a radius. A search would count
// only one of them, so such a radius is refused.
#pragma once

#include <algorithm>
#include <iomanip>
#include <limits>
#include <type_traits>

#include <metrikos/core/call.hpp>
#include <metrikos/detail/backend/atomics.hpp>
#include <metrikos/detail/primitives/zero.hpp>
#include <metrikos/detail/search/radius.hpp>
#include <metrikos/metrics/any.hpp>
#include <metrikos/metrics/periodic.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// The largest radius that a metric takes.
struct RadiusLimit {
  double shortest_vector = Float<double>::infinity;  // Of the lattice.
  double diameter =
      shortest_vector;  // Less than that for a norm whose ball has corners, in a tilted box.
  bool is_squared = false;

  double value() const { return is_squared ? diameter * diameter / 4 : diameter / 2; }
};

template <class Metric>
RadiusLimit limit_in([[maybe_unused]] const Box& box, [[maybe_unused]] const Metric& metric) {
  [[maybe_unused]] const auto of_norm = [&](double p, bool is_squared) {
    return RadiusLimit{box.widest_ball(), box.widest_ball(std::max(p, 2.0)), is_squared};
  };
  if constexpr (MetricList<Euclidean, SquaredEuclidean, Manhattan>::has<Metric>) {
    return of_norm(2, std::is_same_v<Metric, SquaredEuclidean>);
  } else if constexpr (std::is_same_v<Metric, Minkowski>) {
    return of_norm(metric.p, false);
  } else if constexpr (std::is_same_v<Metric, Chebyshev>) {
    return of_norm(Float<double>::infinity, false);
  } else if constexpr (std::is_same_v<Metric, AnyMetric>) {
    RadiusLimit limit;
    metric.visit([&](const auto& chosen) { limit = limit_in(box, chosen); });
    return limit;
  } else {
    return {};
  }
}

template <class Metric>
RadiusLimit radius_limit(const Metric& /*metric*/) {
  return {};
}

template <class Metric>
RadiusLimit radius_limit(const Periodic<Metric>& periodic) {
  return periodic.takes_any_radius ? RadiusLimit{} : limit_in(periodic.box, periodic.metric);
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
      limit.diameter < limit.shortest_vector
          ? ", less what this norm's corners take in a tilted box"
          : "",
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
