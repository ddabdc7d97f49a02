#include "support/errors.hpp"
#include "support/full_sort.hpp"
#include "support/lists.hpp"
#include "support/tool_events.hpp"

namespace {

using namespace metrikos;

template <class Call>
bool allocates(const Call& call) {
  const auto events = tool_events_of(call);
  return std::any_of(events.begin(), events.end(),
                     [](const std::string& event) { return event.find("allocate") == 0; });
}

TEST(RadiusGraph, IsInclusiveAndKeepsZerosButNoDiagonal) {
  const Points<float> x(table_of<float>({{0}, {0}, {2}, {nan_value}, {5}}));
  const NeighborGraph<float> graph = radius_graph(DefaultSpace(), x.view(), 2);
  EXPECT_EQ(graph.numCols(), 5);
  EXPECT_TRUE(
      are_equal(rows_of(graph), {{{1, 0}, {2, 2}}, {{0, 0}, {2, 2}}, {{0, 2}, {1, 2}}, {}, {}}));
}

TEST(RadiusNeighbors, ComparesTheRadiusAsItIsGiven) {
  const Points<float> x(table_of<float>({{0}}));
  const Points<float> y(table_of<float>({{0.1}, {infinity}}));
  const auto count = [&](auto radius) {
    return radius_neighbors(DefaultSpace(), x.view(), y.view(), radius).nnz();
  };
  EXPECT_EQ(count(0.1F), 1U);
  EXPECT_EQ(count(0.1), 0U);
  EXPECT_EQ(count(1e300), 1U);
  EXPECT_EQ(count(infinity), 2U);
}

TEST(RadiusNeighbors, TakesARadiusForEachQuery) {
  const Points<double> x(normal_table<double>(5, 4, 1));
  const Points<double> y(normal_table<double>(5000, 4, 2));
  const std::vector<double> radii{1, -1, nan_value, infinity, 0};
  EXPECT_TRUE(are_equal(
      rows_of(radius_neighbors(DefaultSpace(), x.view(), y.view(), device_list<float>(radii))),
      FullSort::of(x.view(), y.view()).within(radii)));
}

TEST(RadiusNeighbors, GivesEmptyGraphsTheirShape) {
  const Points<float> some(3, 2);
  const Points<float> none(0, 2);
  const auto no_points = radius_neighbors(DefaultSpace(), some.view(), none.view(), 1);
  EXPECT_TRUE(are_equal(rows_of(no_points), Neighbors(3)));
  const auto no_queries = radius_neighbors(DefaultSpace(), none.view(), some.view(), 1);
  EXPECT_EQ(no_queries.numRows(), 0);
  EXPECT_EQ(no_queries.numCols(), 3);
}

TEST(RadiusGraph, ReusesStorageAsItShrinksAndGrowsBack) {
  const Points<float> x(normal_table<float>(400, 5, 1));
  const FullSort all = FullSort::of(x.view(), x.view());
  const Context context{DefaultSpace()};
  auto graph = radius_graph(context, x.view(), 2);
  for (const double radius : {1.0, 0.0, 2.0, 1.5}) {
    EXPECT_FALSE(allocates([&] { radius_graph(context, x.view(), radius, graph); }));
    EXPECT_TRUE(are_equal(rows_of(graph), all.within({radius}, true)));
  }
  const auto outgrown = graph;
  radius_graph(context, x.view(), 3, graph);
  EXPECT_TRUE(are_equal(rows_of(outgrown), all.within({1.5}, true)));
  EXPECT_TRUE(are_equal(rows_of(graph), all.within({3}, true)));
}

TEST(RadiusGraph, LeavesAloneTheStorageThatACopyHolds) {
  const Points<float> x(normal_table<float>(400, 5, 1));
  const FullSort all = FullSort::of(x.view(), x.view());
  auto graph = radius_graph(DefaultSpace(), x.view(), 2);
  const auto kept = graph;
  radius_graph(DefaultSpace(), x.view(), 1.5, graph);
  EXPECT_TRUE(are_equal(rows_of(kept), all.within({2}, true)));

  const auto kept_values = graph.values;
  const auto values = host_list(kept_values);
  radius_graph(DefaultSpace(), x.view(), 1, graph);
  EXPECT_EQ(host_list(kept_values), values);
  EXPECT_TRUE(are_equal(rows_of(graph), all.within({1}, true)));
}

TEST(RadiusGraph, NamesWhatIsWrongAndKeepsTheGraph) {
  const DefaultSpace on;
  const Points<float> x(3, 1);
  auto graph = radius_graph(on, x.view(), 1);
  const auto refusal = [&](const auto& points, const auto& radius) {
    return refusal_of([&] { radius_graph(on, points, radius, graph); });
  };
  EXPECT_EQ(refusal(x.view(), -1.0),
            "metrikos::radius_graph: the radius is -1 but must be 0 or more");
  EXPECT_NE(refusal(x.view(), nan_value), "accepted");
  EXPECT_EQ(refusal(x.view(), Kokkos::View<float*>("radii", 2)),
            "metrikos::radius_graph: there are 2 radii for 3 queries");
  EXPECT_EQ(
      refusal(Points<float>::View(x.view().data(), Kokkos::LayoutStride(3000000000, 0, 1, 1)), 1.0),
      "metrikos::radius_graph: a graph of 3000000000 queries by 3000000000 points is too large "
      "for its 32-bit indices");
  EXPECT_EQ(graph.nnz(), 6U);
}

TEST(RadiusGraph, SaysWhenItIsTooLargeForMemory) {
  if (default_is_host) GTEST_SKIP() << "a host would promise the memory";
  NeighborGraph<float> graph;
  EXPECT_THROW(radius_graph(DefaultSpace(), Kokkos::View<float**>("x", 200000, 1), 1, graph),
               std::length_error);
  EXPECT_EQ(graph.numRows(), 0);
}

TEST(Index, AnswersAsTheFunctionsDoAfterItsPointsAreGone) {
  const int m = default_is_host ? 500 : 30000;
  const Points<float> x(normal_table<float>(default_is_host ? 9 : 500, 40, 1));
  const Context context{DefaultSpace()};
  const auto points = [&](unsigned seed) {
    return Points<float>(normal_table<float>(m, 40, seed), Layout::left);
  };
  NeighborIndex index(context, points(2).view(), Cosine{});
  for (const unsigned seed : {2, 3}) {
    const auto y = points(seed);
    if (seed == 3) {
      EXPECT_FALSE(allocates([&] { index.rebuild(context, y.view()); }));
    }
    const FullSort all = FullSort::of(x.view(), y.view(), Cosine{});
    const auto found =
        written_by<float>(x.view().extent(0), 4, [&](const auto& indices, const auto& distances) {
          index.knn(context, x.view(), indices, distances);
        });
    EXPECT_TRUE(are_equal(found, all.nearest(4)));
    EXPECT_TRUE(
        are_equal(rows_of(index.radius_neighbors(context, x.view(), 0.6)), all.within({0.6})));
  }
  EXPECT_EQ(index.size(), m);
}

TEST(Index, TakesANewBoxAndKeepsItsOwnIfThatIsRefused) {
  const DefaultSpace on;
  const Points<double> x(normal_table<double>(1500, 3, 1));
  const Periodic shrunk{Euclidean{}, Box{1.96, 1.96, 1.96}};
  NeighborIndex index(on, x.view(), Periodic{Euclidean{}, Box{2, 2, 2}});
  index.rebuild(on, x.view(), shrunk);
  EXPECT_NE(refusal_of([&] {
              index.rebuild(on, x.view(), Periodic{Euclidean{}, Box{1, 1}});
            }),
            "accepted");
  index.rebuild(on, x.view());
  EXPECT_TRUE(are_equal(rows_of(index.radius_neighbors(on, x.view(), 0.3)),
                        FullSort::of(x.view(), x.view(), shrunk).within({0.3})));
}

TEST(Index, FollowsItsWeights) {
  const Points<float> x(normal_table<float>(50, 3, 1));
  const Weighted metric{Cosine{}, device_list<float>(std::vector{1, 1, 1})};
  const NeighborIndex index(DefaultSpace(), x.view(), metric);
  Kokkos::deep_copy(Kokkos::subview(metric.weights, 0), 100.0F);
  EXPECT_TRUE(are_equal(rows_of(index.radius_neighbors(DefaultSpace(), x.view(), 0.1)),
                        FullSort::of(x.view(), x.view(), metric).within({0.1})));
}

TEST(Context, HoldsTheListsOfDifferentSearchesOnce) {
  const Points<float> x(normal_table<float>(500, 5, 1));
  const Context context{DefaultSpace()};
  radius_neighbors(context, x.view(), x.view(), 1);
  const std::size_t one_search = context.reserved_bytes();
  radius_neighbors(context, x.view(), x.view(), 0.1, Cosine{});
  EXPECT_LT(context.reserved_bytes(), 1.2 * double(one_search));
}

TEST(Index, TakesOtherTypesOfQueriesAndDistances) {
  const Points<std::uint8_t> y(tied_table<std::uint8_t>(300, 9, 1, 256));
  const Points<double> x(normal_table<double>(4, 9, 2, 100, 50));
  const NeighborIndex index(DefaultSpace(), y.view(), SquaredEuclidean{});
  const auto expect_found = [&](const auto& queries, auto zero) {
    const auto found = written_by<decltype(zero)>(
        queries.extent(0), 3, [&](const auto& indices, const auto& distances) {
          index.knn(DefaultSpace(), queries, indices, distances);
        });
    EXPECT_TRUE(are_equal(found, FullSort::of(queries, y.view(), SquaredEuclidean{}).nearest(3)));
  };
  expect_found(x.view(), 0.0);
  expect_found(y.view(), 0);
  expect_found(y.view(), 0.0F);
}

}  // namespace
