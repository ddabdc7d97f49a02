// A tree must give the bits of a search of every pair.
#include "forced.hpp"
#include "support/tool_events.hpp"

namespace {

using namespace forced;
using detail::NoFilter;

Search with_trees() {
  return shrunk([](Search& tuning) {
    tuning.least_tree_points = tuning.least_tree_queries = tuning.tree_points_per_neighbor = 1;
    tuning.least_tree_pairs = 0;
    tuning.list_bytes = 1 << 20;
    tuning.tree_warps = 2;
  });
}

template <class T, class Metric>
void expect_exact(const Metric& metric, int d, const Search& tuning = with_trees()) {
  using Default =
      std::conditional_t<std::is_base_of_v<SquaredEuclidean, Metric>,
                         detail::DefaultFilter<DefaultSpace, detail::IntegerPowerSum<2, 2>>,
                         NoFilter>;
  for (const auto& cloud : clouds<T>(default_is_host ? 20 : 70, default_is_host ? 400 : 3000, d))
    Forced<Default, T, Metric>{tuning, metric}.expect_exact(cloud, all_layouts[d - 1]);
}

TEST(Tree, ServesEveryNormInOneToThreeDimensions) {
  for (const int d : {1, 2, 3}) {
    expect_exact<float>(Euclidean{}, d);
    expect_exact<double>(SquaredEuclidean{}, d);
  }
  expect_exact<float>(SquaredEuclidean{}, 3);
  expect_exact<float>(Manhattan{}, 3);
  expect_exact<double>(Chebyshev{}, 3);
}

TEST(Tree, LeavesSlowQueriesOverAndFitsLargeHeapsInScratch) {
  Search tuning = with_trees();
  tuning.tree_patience = 0;
  tuning.tree_leftovers = 9;
  tuning.warp_heap_bytes = 1000;
  tuning.list_bytes = 20000;
  expect_exact<float>(Euclidean{}, 3, tuning);
}

TEST(Tree, WrapsRoundBoxes) {
  // The clouds' radii go well past half of these, and most of their points lie outside.
  const auto in = [](const Box& box) { return Periodic{Euclidean{}, box, NearestImage{}}; };
  expect_exact<float>(in(Box{1.5, 1, 2.1}), 3);
  expect_exact<double>(in(Box{0, 0.5}), 2);
  expect_exact<double>(in(Box{1e9}), 1);
  expect_exact<float>(in(Box::triclinic({2, 0, 0}, {1, 1.7, 0}, {1, 0.6, 1.6})), 3);
  expect_exact<double>(in(Box::triclinic({1, 1, 0}, {0, 0, 0}, {0, 1, 1})), 3);
  expect_exact<double>(in(Box::triclinic({0, 0, 0}, {1, 2, 0}, {0, 0, 0})), 3);
}

/// Uneven clouds, of a size at which the public calls choose a tree.
Table<float> uneven_cloud(const std::string& kind, int count) {
  const auto normal = normal_table<double>(count, 4, 5);
  return table_from<float>(count, 3, [&](auto i, auto k) {
    if (kind == "lattice") return double(k == 0 ? i % 16 : k == 1 ? i / 16 % 16 : i / 256) / 4;
    if (kind == "heavy tails") return normal(i, k) / normal(i, 3);
    if (kind == "sheet") return normal(i, k) * (k == 2 ? 1e-6 : 1);
    if (kind == "outliers") return normal(i, k) * (i % 500 == 0 ? 1e8 : 1);
    return i % 4 == 0 ? normal(i, k) : double(i % 3);
  });
}

TEST(Tree, IsChosenAndHoldsUpOnUnevenCloudsAtAnyThreadCount) {
  const int n = default_is_host ? 1200 : 20000;
  for (const char* kind : {"lattice", "heavy tails", "sheet", "outliers", "coincident"}) {
    SCOPED_TRACE(kind);
    const Points<float> x(uneven_cloud(kind, n));
    const auto first = Kokkos::subview(x.view(), std::pair(0, 60), Kokkos::ALL);
    const auto first_rows = [](const Neighbors& all) {
      return Neighbors(all.begin(), all.begin() + 60);
    };
    for (const AnyMetric metric : {AnyMetric(Euclidean{}), AnyMetric(Minkowski{0.7}),
                                   AnyMetric(Minkowski{3}), AnyMetric(Minkowski{4.5})}) {
      const FullSort all = FullSort::of(first, x.view(), metric);
      const auto found = written_by<float>(n, 8, [&](const auto& indices, const auto& distances) {
        const auto events = tool_events_of(
            [&] { knn_graph(DefaultSpace(), x.view(), indices, distances, metric); });
        EXPECT_EQ(std::count(events.begin(), events.end(), "for Metrikos::knn_graph::tree_nearest"),
                  1);
      });
      EXPECT_TRUE(are_equal(first_rows(found), all.nearest(8, true)));
    }
    if (kind == std::string("coincident") && !default_is_host)
      continue;  // Too many pairs to fetch.
    const NeighborIndex index(DefaultSpace(), x.view());
    const FullSort all = FullSort::of(first, x.view());
    EXPECT_TRUE(
        are_equal(first_rows(rows_of(index.radius_neighbors(DefaultSpace(), x.view(), 0.25))),
                  all.within({0.25})));
    EXPECT_TRUE(are_equal(first_rows(rows_of(radius_graph(DefaultSpace(), x.view(), 0.25))),
                          all.within({0.25}, true)));
  }
}

TEST(Tree, KeepsItsResolutionBesideFarPointsAndAcrossAFace) {
  const auto normal = normal_table<double>(2000, 3, 1);
  const auto distinct_keys = [](const Table<double>& table, const detail::Unfolding& unfolding) {
    const Points<double> x(table);
    detail::Call<DefaultSpace> call("forced", DefaultSpace());
    auto keys = call.download(
        tree_of(call, detail::matrix_of<const double>(x.view()), unfolding).points.keys, 2000);
    return std::unique(keys.begin(), keys.end()) - keys.begin();
  };
  const auto parked =
      table_from<double>(2000, 3, [&](auto i, auto k) { return i % 5 == 0 ? 1e30 : normal(i, k); });
  EXPECT_GT(distinct_keys(parked, {}), 1590);
  const auto droplet =
      table_from<double>(2000, 3, [&](auto i, auto k) { return 5e8 + normal(i, k); });
  EXPECT_GT(distinct_keys(droplet, {{{5e8, 5e8, 5e8}}}), 1990);
  Forced<NoFilter, double, Periodic<Euclidean>>{with_trees(),
                                                {Euclidean{}, Box{1e9, 1e9, 1e9}, NearestImage{}}}
      .expect_exact({"droplet", table_from<double>(20, 3, droplet), droplet});
}

TEST(Tree, AllowsForTheRoundingOfPointsFarOutsideASkewedBox) {
  const Periodic metric{Euclidean{}, Box::triclinic({1, 0, 0}, {0.5, 1, 0}, {0.3, -0.4, 1}),
                        NearestImage{}};
  for (const double spread : {1e10, 1e15}) {
    Forced<NoFilter, double, Periodic<Euclidean>>{with_trees(), metric}.expect_exact(
        {"far", normal_table<double>(20, 3, 1, 0, spread),
         normal_table<double>(600, 3, 2, 0, spread)});
  }
}

TEST(Tree, PlacesPointsWhoseGapsOverflow) {
  const auto z = normal_table<double>(1100, 3, 1);
  const auto spread = [&](int rows) {
    return table_from<double>(rows, 3,
                              [&](auto i, auto k) { return 1.79e308 * std::erf(z(i, k) / 1.414); });
  };
  const Points<double> x(spread(1100));
  EXPECT_TRUE(are_equal(rows_of(radius_graph(DefaultSpace(), x.view(), 1.7e307)),
                        FullSort::of(x.view(), x.view()).within({1.7e307}, true)));
  Forced<detail::DefaultFilter<DefaultSpace, detail::IntegerPowerSum<2, 2>>, double, Euclidean>{
      with_trees(), {}}
      .expect_exact({"huge", spread(100), spread(1100)});
}

TEST(Tree, SortsRowsOfAnyLength) {
  const Points<float> x(normal_table<float>(40, 2, 1));
  const Points<float> y(normal_table<float>(1100, 2, 2));
  const FullSort all = FullSort::of(x.view(), y.view(), Manhattan{});
  for (const int most : {3, 30, 280, 1100}) {
    const auto radii = most < 1100 ? all.radii_up_to(most) : std::vector<double>(40, infinity);
    const Forced<NoFilter, float, Manhattan> search{with_trees()};
    EXPECT_TRUE(are_equal(search.within(x.view(), y.view(), radii, false), all.within(radii)));
  }
}

}  // namespace
