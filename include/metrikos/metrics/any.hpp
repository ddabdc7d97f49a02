#pragma once

#include <string_view>
#include <type_traits>

#include <metrikos/metrics/counts.hpp>
#include <metrikos/metrics/haversine.hpp>
#include <metrikos/metrics/normalised.hpp>
#include <metrikos/metrics/norms.hpp>
#include <metrikos/metrics/ratios.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos {
namespace detail {

template <class... Metrics>
struct MetricList {
  /// Past the end if `Metric` is none of them.
  template <class Metric>
  static METRIKOS_INLINE constexpr int number_of() {
    int number = 0;
    static_cast<void>(((std::is_same_v<Metric, Metrics> || (++number, false)) || ...));
    return number;
  }

  template <class Metric>
  static constexpr bool has = (std::is_same_v<Metric, Metrics> || ...);

  METRIKOS_CALLS_EITHER_SIDE
  template <class Visit>
  static KOKKOS_FUNCTION void visit(int number, const Visit& visitor) {
    static_cast<void>(((number-- == 0 && (visitor(Metrics{}), true)) || ...));
  }
};

using BuiltInMetrics =
    MetricList<Euclidean, SquaredEuclidean, Manhattan, Chebyshev, Minkowski, Cosine, Correlation,
               Hamming, Jaccard, BitHamming, Canberra, BrayCurtis, JensenShannon, Haversine>;

}  // namespace detail

/// A built-in metric that is chosen at run time. To give it weights or a box, wrap it.
class AnyMetric {
 public:
  AnyMetric() = default;

  template <class Metric, std::enable_if_t<detail::BuiltInMetrics::has<Metric>, int> = 0>
  METRIKOS_INLINE AnyMetric([[maybe_unused]] const Metric& metric)
      : number_(detail::BuiltInMetrics::number_of<Metric>()) {
    if constexpr (std::is_same_v<Metric, Minkowski>) p_ = metric.p;
  }

  /// From a metric's own name or SciPy's, in any letter case. Only Minkowski uses `p`. An unknown
  /// name throws std::invalid_argument, which lists the known ones.
  static AnyMetric parse(std::string_view name, double p = 2);

  /// As its type is spelled.
  const char* name() const;

  /// Calls `visitor(metric)` with the metric in its own type.
  METRIKOS_CALLS_EITHER_SIDE
  template <class Visit>
  KOKKOS_FUNCTION void visit(const Visit& visitor) const {
    detail::BuiltInMetrics::visit(number_, WithPower<Visit>{visitor, p_});
  }

 private:
  template <class Visit>
  struct WithPower {
    const Visit& visitor;
    double p;

    METRIKOS_CALLS_EITHER_SIDE
    template <class Metric>
    KOKKOS_FUNCTION void operator()(Metric metric) const {
      if constexpr (std::is_same_v<Metric, Minkowski>) metric.p = p;
      visitor(metric);
    }
  };

  int number_ = 0;
  double p_ = 2;
};

}  // namespace metrikos
METRIKOS_IEEE_END
