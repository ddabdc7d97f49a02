// A radius past half a periodic box is refused, unless the metric asks for the nearest image.
#include "support/errors.hpp"
#include "support/full_sort.hpp"
#include "support/lists.hpp"

namespace {

using namespace metrikos;

constexpr double silicon_side = 5.431;

Points<double> silicon_cell() {
  const std::vector<std::vector<double>> quarters{{0, 0, 0}, {0, 2, 2}, {2, 0, 2}, {2, 2, 0},
                                                  {1, 1, 1}, {1, 3, 3}, {3, 1, 3}, {3, 3, 1}};
  return Points<double>(
      table_from<double>(8, 3, [&](auto i, auto k) { return quarters[i][k] * silicon_side / 4; }));
}

template <class Radius, class Metric>
bool accepts(const Radius& radius, const Metric& metric) {
  const auto x = silicon_cell();
  const std::string refusal =
      refusal_of([&] { radius_graph(DefaultSpace(), x.view(), radius, metric); });
  EXPECT_TRUE(refusal == "accepted" || refusal.find("NearestImage") != std::string::npos)
      << refusal;
  return refusal == "accepted";
}

struct CountPair {
  KOKKOS_FUNCTION double operator()(double /*r*/, std::int64_t /*i*/, std::int64_t /*j*/) const {
    return 1;
  }
};

TEST(HalfBox, IsTheLimitOfEveryCallWithARadius) {
  const DefaultSpace on;
  const auto x = silicon_cell();
  const Box box{silicon_side, silicon_side, silicon_side};
  const Periodic metric{Euclidean{}, box};
  auto graph = radius_graph(on, x.view(), 2.4, metric);
  const std::string rest =
      " is 5, but may be at most 2.7155: half the box's shortest lattice vector, whose length is "
      "5.431. Beyond that a pair can have several images in reach. To count only the nearest, pass "
      "Periodic{metric, box, NearestImage{}}. To count them all, repeat the cell (a NeighborList "
      "that does so is not in this version)";

  EXPECT_EQ(refusal_of([&] { radius_graph(on, x.view(), 5, graph, metric); }),
            "metrikos::radius_graph: the radius" + rest);
  const auto radii =
      device_list<double>(std::vector{1.0, nan_value, 3.0, 5.0, -1.0, 1.0, 1.0, 1.0});
  EXPECT_EQ(refusal_of([&] { radius_neighbors(on, x.view(), x.view(), radii, graph, metric); }),
            "metrikos::radius_neighbors: the largest radius" + rest);
  EXPECT_EQ(refusal_of([&] {
              NeighborIndex(on, x.view(), metric).radius_neighbors(on, x.view(), 5, graph);
            }),
            "metrikos::NeighborIndex::radius_neighbors: the radius" + rest);
  const Kokkos::View<double*> sums("sums", 8);
  EXPECT_EQ(refusal_of([&] {
              reduce_pairs(on, x.view(), x.view(), sums, CountPair{}, Sum{}, metric, Among{graph},
                           Within{5});
            }),
            "metrikos::reduce_pairs: the radius" + rest);
  const auto edges = device_list<double, Kokkos::DefaultHostExecutionSpace>(std::vector{0, 5});
  const Kokkos::View<std::int64_t*> counts("counts", 1);
  EXPECT_EQ(refusal_of([&] { pair_histogram(on, x.view(), edges, counts, metric); }),
            "metrikos::pair_histogram: the last edge" + rest);
  EXPECT_EQ(graph.nnz(), 8U * 4) << "each atom has four bonds, and no refusal changes the graph";

  const Periodic nearest{Euclidean{}, box, NearestImage{}};
  EXPECT_EQ(radius_graph(on, x.view(), 5, nearest).nnz(), 8U * 7);
  pair_histogram(on, x.view(), edges, counts, nearest);
  EXPECT_EQ(host_list(counts)[0], 8 * 7 / 2);
}

TEST(HalfBox, AllowsForTheRoundingOfARadiusAndForOpenAxes) {
  const Periodic metric{Euclidean{}, Box{0, 10.1, 30}};
  EXPECT_TRUE(accepts(5.05, metric) && accepts(5.05F, metric));
  EXPECT_FALSE(accepts(5.05 + 1e-13, metric) || accepts(5.05001F, metric) ||
               accepts(infinity, metric));
  EXPECT_TRUE(accepts(device_list<double>(std::vector<double>(8, 5.05)), metric));
  EXPECT_TRUE(accepts(infinity, Periodic{Euclidean{}, Box{0, 0, 0}}));
}

template <class Metric>
double limit_of(const Metric& metric) {
  detail::Call<DefaultSpace> call("limit", DefaultSpace());
  return detail::radius_limit(call, metric).value();
}

double limit_of(const AnyMetric& metric, const Box& box) { return limit_of(Periodic{metric, box}); }

TEST(HalfBox, FollowsTheWeights) {
  const auto weights = device_list<float>(std::vector{4.0, 0.25, 0.0});
  for (const Box& box : {Box{6, 8, 1}, Box::triclinic({6, 0, 0}, {0, 8, 0}, {0, 0, 1})}) {
    EXPECT_EQ(limit_of(Periodic{Weighted{Euclidean{}, weights}, box}), 2);
    EXPECT_EQ(limit_of(Weighted{Periodic{SquaredEuclidean{}, box}, weights}), 4);
    EXPECT_EQ(limit_of(Weighted{Periodic{Manhattan{}, box}, weights}), 1);
    EXPECT_EQ(limit_of(Weighted{Periodic{Chebyshev{}, box}, weights}), 3);
    EXPECT_EQ(limit_of(Weighted{Periodic{Euclidean{}, box, NearestImage{}}, weights}), infinity);
  }
}

TEST(HalfBox, FollowsTheMetricAndTheLatticeRatherThanTheEdges) {
  EXPECT_EQ(limit_of(SquaredEuclidean{}, Box{6, 7, 8}), 9);
  for (const AnyMetric metric : {AnyMetric(Manhattan{}), AnyMetric(Chebyshev{}),
                                 AnyMetric(Minkowski{0.5}), AnyMetric(Minkowski{7})}) {
    EXPECT_EQ(limit_of(metric, Box{6, 7, 8}), 3);
    EXPECT_EQ(limit_of(metric, Box::triclinic({6, 0, 0}, {0, 7, 0}, {0, 0, 8})), 3);
  }
  EXPECT_EQ(limit_of(Hamming{}, Box{6, 7, 8}), infinity);

  // The shortest vector is b - a = (3, 4, 0). A cube of half-width 25/14 touches its bisector.
  const Box tilted = Box::triclinic({20, 0, 0}, {23, 4, 0}, {0, 0, 0});
  EXPECT_DOUBLE_EQ(limit_of(Euclidean{}, tilted), 2.5);
  EXPECT_DOUBLE_EQ(limit_of(Manhattan{}, tilted), 2.5);
  EXPECT_DOUBLE_EQ(limit_of(Chebyshev{}, tilted), 25.0 / 14);
}

}  // namespace
