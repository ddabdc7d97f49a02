// Runs a search with numbers that force its strategy, on small clouds that are meant to break it.
#pragma once

#include <functional>
#include <string>

#include "support/full_sort.hpp"
#include "support/lists.hpp"

namespace forced {

using namespace metrikos;
using detail::tuning::Search;

/// Samples within samples, several blocks of queries, and graphs in many pieces.
inline Search shrunk() {
  Search tuning;
  tuning.list_bytes = 100000;
  tuning.further_list_bytes = 0;
  tuning.candidate_cost = 100;
  tuning.filtered_candidate_cost = 1000;
  tuning.least_sample = 16;
  tuning.unsampled_pairs = 0;
  tuning.sorted_per_selected = 0;
  tuning.most_scanned_points = 0;
  tuning.most_scanned_work = 0;
  tuning.most_untiled_work = 0;
  tuning.most_thin_queries = 0;
  tuning.longest_heap = 0;
  tuning.least_filtered_queries = 1 << 30;
  tuning.least_filtered_points = 1;
  tuning.least_filtered_depth = 1;
  tuning.least_filtered_work = 0;
  tuning.least_filter_teams = 2;
  tuning.least_tree_points = 1 << 30;
  tuning.filtered_capacity = 32;
  tuning.graph_entries = 200;
  return tuning;
}

template <class Change>
Search shrunk(const Change& change) {
  Search tuning = shrunk();
  change(tuning);
  return tuning;
}

template <class T>
struct Cloud {
  std::string name;
  Table<T> queries;
  Table<T> points;
};

template <class T>
std::vector<Cloud<T>> clouds(std::int64_t n, std::int64_t m, std::int64_t d) {
  const auto normal = normal_table<double>(n + m, d, 1);
  std::vector<Cloud<T>> all;
  const auto add = [&](const char* name,
                       const std::function<double(double, std::int64_t, std::int64_t)>& shape) {
    const auto rows = [&](std::int64_t first, std::int64_t count) {
      return table_from<T>(count, d,
                           [&](auto i, auto k) { return shape(normal(first + i, k), i, k); });
    };
    all.push_back({name, rows(m, n), rows(0, m)});
  };
  const double huge = std::numeric_limits<T>::max() / 8;
  const double tiny = std::numeric_limits<T>::min();
  add("normal", [](double z, auto, auto) { return z; });
  add("tied", [](double z, auto, auto) { return std::round(z / 2); });
  add("equal", [](double, auto, auto) { return 3; });
  add("offset", [](double z, auto, auto) { return 1e5 + z; });
  add("clustered",
      [](double z, auto i, auto k) { return std::sin((i % 3 + 1.0) * (k + 1.0)) + z / 1e4; });
  add("farthest first", [&](double z, auto i, auto) { return double(i < n ? 1 : m - i) * z; });
  add("a line", [](double z, auto i, auto k) { return double(i * (k + 1)) + z / 100; });
  add("many scales", [](double z, auto i, auto) { return std::ldexp(z, int(i % 60) - 30); });
  add("outlier", [&](double z, auto i, auto) { return i == 5 ? z * huge : z; });
  add("overflowing", [&](double z, auto, auto) { return z * std::sqrt(huge); });
  add("underflowing",
      [&](double z, auto, auto) { return z * std::sqrt(tiny) * std::sqrt(epsilon<T>); });
  add("not finite", [](double z, auto i, auto k) {
    return k > 0 ? z : i % 9 == 0 ? nan_value : i % 9 == 1 ? infinity : z;
  });
  return all;
}

template <class FilterTile, class T, class Metric>
struct Forced {
  static constexpr std::size_t own_points = default_is_host ? 70 : 300;
  using View = typename Points<T>::View;
  using Out = std::conditional_t<std::is_integral_v<T>, std::int32_t, T>;

  Search tuning;
  Metric metric{};

  template <class Run>
  void with_search(const View& x, const View& y, const Run& run) const {
    detail::Call<DefaultSpace> call("forced", DefaultSpace());
    const detail::Searched<T, Metric> searched{detail::matrix_of<const T>(y), metric};
    detail::with_search<Out>(call, detail::matrix_of<const T>(x), searched,
                             [&](const auto& queries, const auto& points, const auto& formula) {
                               using Word = std::decay_t<decltype(*queries.data)>;
                               using Formula = std::decay_t<decltype(formula)>;
                               // Bytes come in one other form, for rows that are far longer than
                               // these.
                               if constexpr (detail::can_filter<Formula> ||
                                             std::is_same_v<FilterTile, detail::NoFilter>) {
                                 run(call, queries,
                                     detail::SearchPoints<Word, FilterTile>{points.rows}, formula,
                                     detail::searched_t<Word, Formula>());
                               }
                             });
  }

  Neighbors nearest(const View& x, const View& y, std::int64_t k) const {
    return written_by<Out>(x.extent(0), k, [&](const auto& indices, const auto& distances) {
      with_search(
          x, y,
          [&](auto& call, const auto& rows, const auto& points, const auto& formula, auto zero) {
            find_nearest(call, tuning, rows, points, formula, k,
                         detail::nearest_sink<decltype(zero)>(call, detail::columns_of(indices),
                                                              detail::columns_of(distances),
                                                              detail::no_self));
          });
    });
  }

  Neighbors within(const View& x, const View& y, const std::vector<double>& radii,
                   bool leaves_out_self) const {
    NeighborGraph<Out> graph;
    const auto each = device_list<double>(radii);
    with_search(
        x, y,
        [&](auto& call, const auto& rows, const auto& points, const auto& formula, auto /*zero*/) {
          const auto each_radius =
              detail::checked_radii(call, metric, each, x.extent(0), detail::arguments_of(graph));
          detail::GraphWriter(call, graph, x.extent(0), y.extent(0))
              .fill(tuning, rows, points, formula, each_radius, leaves_out_self);
        });
    return rows_of(graph);
  }

  void expect_exact(const Cloud<T>& cloud, Layout layout = Layout::right) const {
    SCOPED_TRACE(cloud.name);
    const Points<T> x(cloud.queries, layout);
    const Points<T> y(cloud.points, layout);
    const FullSort all = FullSort::of(x.view(), y.view(), metric);
    for (const int k : {1, 3, 40})
      EXPECT_TRUE(are_equal(nearest(x.view(), y.view(), k), all.nearest(k))) << "k = " << k;
    const auto radii = all.radii_up_to(50);
    EXPECT_TRUE(are_equal(within(x.view(), y.view(), radii, false), all.within(radii)));

    const View few = Kokkos::subview(y.view(),
                                     std::pair<std::size_t, std::size_t>(
                                         0, std::min<std::size_t>(y.view().extent(0), own_points)),
                                     Kokkos::ALL);
    const FullSort among = FullSort::of(few, few, metric);
    const auto own_radii = among.radii_up_to(9);
    EXPECT_TRUE(are_equal(within(few, few, own_radii, true), among.within(own_radii, true)));
  }
};

}  // namespace forced
