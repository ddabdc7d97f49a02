// What the ranks must agree on in a call that measures distances.
#pragma once

#include <functional>
#include <optional>
#include <sstream>
#include <string>

#include <metrikos/detail/ranks/agreement.hpp>
#include <metrikos/detail/ranks/region.hpp>
#include <metrikos/neighbors/arguments.hpp>
#include <metrikos/neighbors/weights.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

template <class Space, class Metric>
void add_metric(Call<Space>& /*call*/, Agreement& ranks, [[maybe_unused]] const Metric& metric) {
  ranks.add_term("metric", name_of(typeid(Metric)));
  if constexpr (std::is_same_v<Metric, Minkowski>) ranks.add_term("p", metric.p);
}

template <class Space>
void add_metric(Call<Space>& call, Agreement& ranks, const AnyMetric& any) {
  any.visit([&](const auto& metric) { add_metric(call, ranks, metric); });
}

template <class Space, class Metric, class Weights>
void add_metric(Call<Space>& call, Agreement& ranks, const Weighted<Metric, Weights>& weighted) {
  ranks.add_term("metric", "Weighted by ", name_of(typeid(element_t<Weights>)));
  add_metric(call, ranks, weighted.metric);
  std::size_t hash = 0;
  for (const double weight : downloaded_weights(call, weighted.weights))
    hash = hash * 1000003 + std::hash<double>()(weight);
  ranks.add_term("a hash of the weights", hash);
}

template <class Space, class Metric>
void add_metric(Call<Space>& call, Agreement& ranks, const Periodic<Metric>& periodic) {
  ranks.add_term("metric", periodic.takes_any_radius ? "Periodic with NearestImage" : "Periodic");
  const Box::Lattice& lattice = periodic.box.lattice();
  for (int k = 0; k < 3; ++k) {
    const auto part = [&](int axis) {
      return lattice.triclinic.coarse[k][axis] + lattice.triclinic.fine[k][axis];
    };
    if (lattice.is_triclinic) {
      ranks.add_term("a box edge", part(0), ", ", part(1), ", ", part(2));
    } else {
      ranks.add_term("a box length", 2 * lattice.rectangular.half_lengths[k]);
    }
  }
  add_metric(call, ranks, periodic.metric);
}

template <class X, class Y, class Out, class Space, class Metric>
void add_measuring(Call<Space>& call, Agreement& ranks, Index d, const Metric& metric) {
  ranks.add_term("d", d);
  ranks.add_term("the element types", name_of(typeid(X)), ", ", name_of(typeid(Y)), " and ",
                 name_of(typeid(Out)));
  add_metric(call, ranks, metric);
}

/// None unless bounding boxes can rule points out.
template <class X, class Y, class Out, class Metric>
std::optional<Geometry> geometry_of(const Metric& metric, Index d) {
  std::optional<Geometry> geometry;
  const auto take = [&](auto coordinates, [[maybe_unused]] const auto& formula) {
    using T = typename decltype(coordinates)::type;
    if constexpr (can_prune<T, std::decay_t<decltype(formula)>>)
      geometry = Geometry{Unfolding::of(formula), reach_of(formula), Float<T>::min_normal};
  };
  if (1 <= d && d <= 3)
    SearchArithmetic<Metric, X, Y, Out>::with_formula(metric, take, [](const char* /*reason*/) {});
  return geometry;
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
