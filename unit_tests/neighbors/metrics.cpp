// Every metric and element type gives the order of `distance`, to the bit.
#include "distance/user_metrics.hpp"
#include "support/full_sort.hpp"
#include "support/lists.hpp"

/// A compiler may fuse its last product with its sum.
struct Quartic : MeanExcess {
  template <class T>
  KOKKOS_FUNCTION void step(T& state, T u, T v) const {
    state += (u - v) * (u - v) * (u - v) * (u - v);
  }
};

namespace {

using namespace metrikos;

template <class Out, class X, class Y, class Metric>
void expect_as_defined(const Table<X>& queries, const Table<Y>& points, const Metric& metric,
                       Layout layout = Layout::right) {
  const Points<X> x(queries, layout);
  const Points<Y> y(points, layout);
  const FullSort all = FullSort::of(x.view(), y.view(), metric);
  for (const int k : {1, 7})
    EXPECT_TRUE(are_equal(knn_of<Out>(x.view(), y.view(), k, metric), all.nearest(k)));

  const auto radii = all.radii_up_to(20);
  NeighborGraph<Out> graph;
  radius_neighbors(DefaultSpace(), x.view(), y.view(), device_list<double>(radii), graph, metric);
  EXPECT_TRUE(are_equal(rows_of(graph), all.within(radii)));
}

// A GPU's tiles and filter start at sizes that would keep a host busy.
constexpr int many_queries = default_is_host ? 20 : 300;
constexpr int many_points = default_is_host ? 300 : 9000;

template <class T>
struct SearchMetrics : testing::Test {};
using Reals = testing::Types<float, double>;
TYPED_TEST_SUITE(SearchMetrics, Reals, );

TYPED_TEST(SearchMetrics, AllOrderAsDistanceDoes) {
  using T = TypeParam;
  for (const char* name : {"Euclidean", "SquaredEuclidean", "Manhattan", "Chebyshev", "Minkowski",
                           "Cosine", "Correlation", "Hamming", "Jaccard", "Canberra", "BrayCurtis",
                           "JensenShannon", "Haversine"}) {
    SCOPED_TRACE(name);
    const AnyMetric metric = AnyMetric::parse(name, 2.5);
    const int d = name == std::string("Haversine") ? 2 : 140;
    const auto sparse = [&](int rows, unsigned seed) {
      const auto normal = normal_table<double>(rows, d, seed, 0.5);
      return table_from<T>(rows, d, [&](auto i, auto k) { return std::max(normal(i, k), 0.0); });
    };
    expect_as_defined<T>(sparse(many_queries, 1), sparse(many_points, 2), metric);
    expect_as_defined<T>(sparse(3, 1), sparse(10 * many_points, 2), metric);
    expect_as_defined<T>(tied_table<T>(5, std::min(d, 4), 1), tied_table<T>(200, std::min(d, 4), 2),
                         metric, Layout::left);
  }
}

TEST(SearchMetrics, TakeBoxesAndWeights) {
  const auto x = normal_table<float>(many_queries, 3, 1, 0, 5);
  const auto y = normal_table<float>(many_points, 3, 2, 0, 5);
  expect_as_defined<float>(x, y, Periodic{Euclidean{}, Box{3.1, 0, 5}, NearestImage{}});
  expect_as_defined<float>(
      x, y, Periodic{Euclidean{}, Box::triclinic({3, 0, 0}, {1, 4, 0}, {1, 2, 5}), NearestImage{}});
  expect_as_defined<float>(x, y,
                           Weighted{Cosine{}, device_list<float>(std::vector{0.5, 2.0, 3.0})});
}

TEST(SearchMetrics, ReadAnIndexsWeightsAtEachSearch) {
  const Points<float> x(normal_table<float>(50, 3, 1));
  const auto weights = device_list<float>(std::vector{0.5, 2.0, 3.0});
  const Weighted metric{Cosine{}, weights};
  const NeighborIndex index(DefaultSpace(), x.view(), metric);
  Kokkos::deep_copy(Kokkos::subview(weights, 0), 9);
  const auto search = [&](const auto& indices, const auto& distances) {
    index.knn(DefaultSpace(), x.view(), indices, distances);
  };
  EXPECT_TRUE(are_equal(written_by<float>(50, 4, search),
                        FullSort::of(x.view(), x.view(), metric).nearest(4)));
}

TEST(SearchMetrics, TakeAUsersOwn) {
  expect_as_defined<float>(tied_table<float>(many_queries, 6, 1),
                           tied_table<float>(many_points, 6, 2), MeanExcess{});
}

TEST(SearchMetrics, RoundAUsersOwnAsDistanceDoes) {
  for (const int n : {3, 4096})
    expect_as_defined<float>(normal_table<float>(n, 33, 1),
                             normal_table<float>(n == 3 ? 9000 : 100, 33, 2), Quartic{});
}

TEST(SearchTypes, KeepEveryBitOfAWholeRadius) {
  constexpr std::int64_t far = std::int64_t{1} << 53;
  const Points<std::int64_t> x(Table<std::int64_t>{1, 1, {0}});
  const Points<std::int64_t> y(Table<std::int64_t>{2, 1, {far + 1, far + 4}});
  NeighborGraph<std::int64_t> graph;
  radius_neighbors(DefaultSpace(), x.view(), y.view(), far + 1, graph, Manhattan{});
  EXPECT_EQ(graph.nnz(), 1U);
  radius_neighbors(DefaultSpace(), x.view(), y.view(),
                   device_list<std::int64_t>(std::vector{far + 3}), graph, Manhattan{});
  EXPECT_EQ(graph.nnz(), 1U);
}

TEST(SearchTypes, MixAndKeepTheArithmeticOfDistance) {
  expect_as_defined<double>(normal_table<float>(9, 5, 1), normal_table<Half>(300, 5, 2),
                            Euclidean{});
  expect_as_defined<double>(normal_table<float>(9, 5, 1), normal_table<double>(300, 5, 2),
                            Euclidean{});
  expect_as_defined<float>(tied_table<std::uint8_t>(9, 40, 1, 256),
                           tied_table<std::uint8_t>(300, 40, 2, 256), Euclidean{});
}

template <class Word>
void expect_bits_counted() {
  std::mt19937_64 random(1);
  const auto words = [&](int rows) {
    return table_from<Word>(rows, 32 / sizeof(Word), [&](auto, auto) { return random(); });
  };
  expect_as_defined<std::int32_t>(words(many_queries), words(many_points), BitHamming{});
}

TEST(SearchTypes, CountBitsInWordsOfAnySize) {
  expect_bits_counted<std::uint8_t>();
  expect_bits_counted<std::uint16_t>();
  expect_bits_counted<std::uint32_t>();
  expect_bits_counted<std::uint64_t>();
}

TEST(SearchTypes, OrderIntegersThatNoDoubleTellsApart) {
  constexpr std::int64_t far = std::int64_t{1} << 60;
  const Points<std::int64_t> x(Table<std::int64_t>{1, 1, {0}});
  const Points<std::int64_t> y(
      table_from<std::int64_t>(500, 1, [](auto i, auto) { return far + 500 - i; }));
  const Points<std::int64_t> indices(1, 2);
  const Points<std::int64_t> distances(1, 2);
  knn(DefaultSpace(), x.view(), y.view(), indices.view(), distances.view(), Manhattan{});
  EXPECT_EQ(indices.download().values, (std::vector<std::int64_t>{499, 498}));
  EXPECT_EQ(distances.download().values, (std::vector<std::int64_t>{far + 1, far + 2}));
}

/// ArrayFire keeps some of its sets with the points in columns.
template <class Metric>
void expect_arrayfire(const std::string& name, std::int64_t d, const Metric& metric) {
  const auto numbers = [&](const char* part) {
    auto file = open_data("arrayfire/" + name + '.' + part + ".txt");
    return file ? numbers_in(*file) : std::vector<double>();
  };
  const auto in_columns = [&](const std::vector<double>& values) {
    return Points<std::uint8_t>(table_from<std::uint8_t>(
        d, std::int64_t(values.size()) / d, [&](auto k, auto i) { return values[i * d + k]; }));
  };
  const auto indices = numbers("index");
  const auto distances = numbers("distance");
  if (indices.empty()) GTEST_SKIP() << "set METRIKOS_DATA";
  Neighbors expected;
  for (std::size_t i = 0; i < indices.size(); ++i)
    expected.push_back({{std::int64_t(indices[i]), distances[i]}});

  const auto x = in_columns(numbers("query"));
  const auto y = in_columns(numbers("train"));
  EXPECT_TRUE(are_equal(
      knn_of<std::uint32_t>(transposed(x.view()), transposed(y.view()), 1, metric), expected));
}

TEST(ArrayFire, AbsoluteDifferences) { expect_arrayfire("sad_100_1000_dim0", 32, Manhattan{}); }
TEST(ArrayFire, SquaredDifferences) {
  expect_arrayfire("ssd_100_1000_dim1", 32, SquaredEuclidean{});
}
TEST(ArrayFire, Bits) { expect_arrayfire("hamming_500_5000_dim0_u8", 8, BitHamming{}); }

}  // namespace
