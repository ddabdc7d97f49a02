// The searches that measure every pair, and the filter.
#include "forced.hpp"

namespace {

using namespace forced;

using Squares = detail::IntegerPowerSum<2, 1>;
using DefaultTile = detail::DefaultFilter<DefaultSpace, Squares>;

void expect_exact_with(const Search& tuning) {
  for (const auto& cloud : clouds<float>(37, 700, 19)) {
    Forced<DefaultTile, float, SquaredEuclidean>{tuning}.expect_exact(cloud);
  }
  for (const auto& cloud : clouds<double>(9, 300, 36))
    Forced<DefaultTile, double, Euclidean>{tuning}.expect_exact(cloud, Layout::left);
}

TEST(ExactSearch, NarrowsThroughSamples) { expect_exact_with(shrunk()); }

TEST(ExactSearch, KeepsHeapsForAHostThreadsOwnQueries) {
  if (!default_is_host) GTEST_SKIP() << "they are a host's";
  expect_exact_with(shrunk([](Search& tuning) {
    tuning.heaps_per_thread = 0;
    tuning.longest_heap = 100;
  }));
}

TEST(ExactSearch, RecoversFromListsThatOverflow) {
  expect_exact_with(shrunk([](Search& tuning) {
    tuning.room = 0.01;
    tuning.list_bytes = 5000;
  }));
}

TEST(ExactSearch, ScansOrSortsAllThePoints) {
  expect_exact_with(shrunk([](Search& tuning) { tuning.most_scanned_points = 1000; }));
  expect_exact_with(shrunk([](Search& tuning) { tuning.sorted_per_selected = 1e9; }));
}

TEST(ExactSearch, HasKernelsForFewQueries) {
  if (default_is_host) GTEST_SKIP() << "they are a GPU's";
  expect_exact_with(shrunk([](Search& tuning) { tuning.most_thin_queries = 100; }));
  expect_exact_with(shrunk([](Search& tuning) { tuning.most_untiled_points = 100; }));
  expect_exact_with(shrunk([](Search& tuning) { tuning.busy_threads = 1; }));
}

// Without tensor cores, four threads stand in for four warps.
using TwinTile = detail::FilterTile<detail::ThreadAtom<float>, 2, 2, 2, 2, 2, 2, 1, 3>;
using FilterTiles =
    std::conditional_t<default_is_host, testing::Types<DefaultTile, TwinTile>,
                       testing::Types<std::conditional_t<detail::has_tensor_cores<DefaultSpace>,
                                                         DefaultTile, TwinTile>>>;

template <class Tile>
struct Filter : testing::Test {
  static constexpr int points = std::is_same_v<Tile, TwinTile> ? 600
                                : default_is_host              ? 1500
                                                               : 2500;
  Search tuning = shrunk([](Search& own) {
    own.least_filtered_queries = 1;
    own.list_bytes = 1 << 20;
  });

  void SetUp() override {
    if (DefaultSpace().concurrency() < 4) GTEST_SKIP() << "set OMP_NUM_THREADS to 4 or more";
  }
};
TYPED_TEST_SUITE(Filter, FilterTiles, );

TYPED_TEST(Filter, LosesNoNeighbor) {
  for (const auto& cloud : clouds<float>(default_is_host ? 11 : 150, this->points, 13)) {
    Forced<TypeParam, float, SquaredEuclidean>{this->tuning}.expect_exact(cloud);
    Forced<TypeParam, float, Cosine>{this->tuning}.expect_exact(cloud, Layout::strided);
  }
  for (const auto& cloud : clouds<double>(9, this->points, default_is_host ? 3 : 140))
    Forced<TypeParam, double, Euclidean>{this->tuning}.expect_exact(cloud, Layout::left);
}

TYPED_TEST(Filter, TakesBytes) {
  using Byte = std::int8_t;
  for (const Layout layout : all_layouts) {
    Forced<TypeParam, Byte, SquaredEuclidean>{this->tuning}.expect_exact(
        {"bytes", tied_table<Byte>(9, 21, 1, 256), tied_table<Byte>(this->points, 21, 2, 256)},
        layout);
  }
}

TYPED_TEST(Filter, LeavesFullListsToTheExactSearch) {
  this->tuning.room = 0.03;
  this->tuning.list_bytes = 5000;
  this->tuning.filtered_capacity = 4;
  Forced<TypeParam, float, SquaredEuclidean>{this->tuning}.expect_exact(
      clouds<float>(23, this->points, 8)[0], Layout::left);
}

TYPED_TEST(Filter, HasMinimaEnoughWhenItsSampleIsEveryPoint) {
  this->tuning.filtered_candidate_cost = 1e7;
  this->tuning.least_filter_teams = 1;
  Forced<TypeParam, float, SquaredEuclidean>{this->tuning}.expect_exact(
      clouds<float>(64, this->points, 4)[0]);
}

TYPED_TEST(Filter, TellsApartPointsThatHalfPrecisionCannot) {
  // Each point is next to a query, and differs from its twins by less than half precision shows.
  const auto centres = normal_table<double>(8, 24, 1);
  const auto noise = normal_table<double>(this->points, 24, 2);
  for (const double spread : {1e-2, 1e-3, 1e-4}) {
    const auto near = [&](auto i, auto k) {
      return centres(i % 8, k) + (i < 64 ? spread : 1) * noise(i, k);
    };
    Forced<TypeParam, float, SquaredEuclidean>{this->tuning}.expect_exact(
        {"twins", table_from<float>(8, 24, centres), table_from<float>(this->points, 24, near)});
  }
}

TYPED_TEST(Filter, RulesOutMostPairs) {
  const auto cloud = clouds<float>(9, this->points, 13)[0];
  const Points<float> x(cloud.queries);
  const Points<float> y(cloud.points);
  detail::Call<DefaultSpace> call("forced", DefaultSpace());
  const detail::FilterPoints<TypeParam, float> rounded(call,
                                                       detail::matrix_of<const float>(y.view()));
  detail::Filter<TypeParam, DefaultSpace, float> filter(call, this->tuning, rounded, this->points,
                                                        9);
  const auto lists = detail::Lists::temporary(call, 9, this->points);
  filter.take_queries(detail::matrix_of<const float>(x.view()));
  Kokkos::parallel_for("bound", 9,
                       detail::BoundByRadiusKernel<Squares>{
                           filter.bounds(lists, detail::Leftovers::temporary(call, 9)), {{12}}});
  filter.pass(lists, 10);

  const FullSort all = FullSort::of(x.view(), y.view(), SquaredEuclidean{});
  const auto counts = call.download(lists.counts, 9);
  for (int i = 0; i < 9; ++i) {
    EXPECT_GE(std::size_t(counts[i]), all.within({12})[i].size());
    EXPECT_LE(std::size_t(counts[i]), all.within({12.1})[i].size());
  }
}

}  // namespace
