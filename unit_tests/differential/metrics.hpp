// A metric drawn at random, with its definition and points that suit it.
#pragma once

#include <optional>

#include "distance/catalogue.hpp"
#include "support/draws.hpp"

struct DrawnMetric : Entry {
  std::int64_t d;
  std::optional<metrikos::Box> box{};  // If there is one, the metric is Euclidean.
  double cells_apart = 0;              // A triclinic box's reference tries no more images.

  static DrawnMetric of(Draws& draws, double most_coordinates) {
    using namespace metrikos;
    const std::int64_t d = draws.size("d", draws.one_in(3) ? 3 : most_coordinates);
    DrawnMetric drawn{catalogue()[draws.below(std::int64_t(catalogue().size()))], d};
    if (draws.one_in(3)) drawn = {catalogue()[0], d};  // Euclidean has the most paths.
    if (draws.one_in(12)) {
      const double p = draws.note("p", draws.one_of({0.5, 3.0, 4.0, draws.uniform(0.3, 9)}));
      drawn = {{Minkowski{p}, reference::minkowski(p), bound_for_power(p)}, d};
    }
    if (d == 2 && draws.one_in(3)) drawn = {{Haversine{}, reference::haversine}, d};
    if (d <= 3 && draws.one_in(3))
      drawn = d == 3 && draws.one_in(2) ? skewed(draws) : boxed(draws, d);
    draws.note("metric", std::string(drawn.metric.name()));
    return drawn;
  }

  template <class T>
  Table<T> points(Draws& draws, std::int64_t rows) const {
    const std::string name = metric.name();
    if (name == "Haversine" || cells_apart > 0) {
      const double reach = cells_apart > 0 ? 3 * cells_apart : 1.5;
      return table_from<T>(rows, d, [&](auto, auto k) {
        return draws.uniform(-reach, reach) * (cells_apart > 0 ? 1 : double(1 + k));
      });
    }
    Table<T> table = draws.points<T>(rows, d);
    if (name == "JensenShannon") {
      for (T& value : table.values) value = std::fabs(value);
    }
    return table;
  }

  /// Calls `use` with the metric, in its box if it has one.
  template <class Use>
  void visit(const Use& use) const {
    box ? use(metrikos::Periodic{metrikos::Euclidean{}, *box, metrikos::NearestImage{}})
        : use(metric);
  }

 private:
  static DrawnMetric boxed(Draws& draws, std::int64_t d) {
    using metrikos::Box;
    std::vector<double> l;
    while (std::int64_t(l.size()) < d) l.push_back(draws.one_in(4) ? 0 : draws.uniform(0.5, 9));
    draws.note("box", l);
    return {
        {metrikos::Euclidean{}, reference::in_box(reference::minkowski(2), {l.begin(), l.end()})},
        d,
        d == 1   ? Box{l[0]}
        : d == 2 ? Box{l[0], l[1]}
                 : Box{l[0], l[1], l[2]}};
  }

  static DrawnMetric skewed(Draws& draws) {
    const auto side = [&] { return draws.uniform(6, 9); };
    const auto tilt = [&] { return draws.uniform(-3, 3); };
    const reference::Edges e{{{side(), 0, 0}, {tilt(), side(), 0}, {tilt(), tilt(), side()}}};
    draws.note("edges", e);
    return {{metrikos::Euclidean{}, reference::in_triclinic_box(reference::minkowski(2), e, 4)},
            3,
            metrikos::Box::triclinic(e[0], e[1], e[2]),
            2};
  }
};
