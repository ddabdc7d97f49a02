// The GPU's tiles, shrunk so that a host can run them: threads that share panels, interleaved
// points, and a patch that is one block.
#include "expectations.hpp"
#include "user_metrics.hpp"

namespace {

using namespace metrikos;
using detail::Side;
using detail::Tile;

template <class ExecutionSpace, class TileType>
struct Forced {
  using Space = ExecutionSpace;
  using Shape = TileType;
};

template <class Forced>
struct Strategy : testing::Test {
  using Space = typename Forced::Space;
  using Shape = typename Forced::Shape;

  void SetUp() override {
    if (Space().concurrency() < Shape::team_size) {
      GTEST_SKIP() << "set OMP_NUM_THREADS to " << Shape::team_size << " or more";
    }
  }

  template <class Metric>
  static Distances<Space, float> with(const Metric& metric, const reference::Distance& definition) {
    const auto fill = [=](const auto& x, const auto& y, const auto& out) {
      detail::MetricTraits<Metric>::template with_formula<float>(metric, [&](const auto& formula) {
        detail::for_all_pairs<Shape>("forced", Space(), detail::matrix_of<const float>(x),
                                     detail::matrix_of<const float>(y), formula,
                                     detail::Store<float>{detail::matrix_of<float>(out)});
      });
    };
    return {fill, definition, {}};
  }
};

using OneThread = Tile<Side<1, 4, 4, 2>, Side<1, 2, 2, 2>, 4>;
using FourThreads = Tile<Side<2, 4, 4, 2>, Side<2, 2, 2, 1>, 2>;
using Thin = Tile<Side<1, 8, 8, 2>, Side<4, 1, 1, 1>, 4, 1, 4>;
using Strategies = testing::Types<
#ifdef KOKKOS_ENABLE_SERIAL
    Forced<Kokkos::Serial, OneThread>,
#endif
    Forced<DefaultSpace, FourThreads>, Forced<DefaultSpace, Thin>>;
TYPED_TEST_SUITE(Strategy, Strategies, );

TYPED_TEST(Strategy, CoversFullAndPartialTilesInEveryLayout) {
  const auto distances = this->with(MeanExcess{}, mean_excess());
  for (const Layout layout : all_layouts) {
    for (const int d : {1, 4, 7}) {
      EXPECT_TRUE(distances.match(normal_table<float>(19, d, 1), normal_table<float>(9, d, 2),
                                  layout, layout));
    }
  }
}

TYPED_TEST(Strategy, MergesLongRows) {
  const auto distances = this->with(Euclidean{}, reference::minkowski(2));
  for (const int d : {128, 129, 64 * 128, 65 * 128 + 1}) {
    EXPECT_TRUE(distances.match(normal_table<float>(3, d, 1), normal_table<float>(3, d, 2)));
  }
}

TYPED_TEST(Strategy, RescuesAPairAnywhereInATile) {
  const auto distances = this->with(Euclidean{}, reference::minkowski(2));
  for (const float extreme : {1e-30F, 1e30F}) {
    for (int place = 0; place < 9 * 3; ++place) {
      Table<float> points{9, 3, std::vector<float>(27)};
      points.values[place] = extreme;
      EXPECT_TRUE(distances.match(points, Table<float>{5, 3, std::vector<float>(15)}));
    }
  }
}

TYPED_TEST(Strategy, SplitsLongRowsWithoutChangingABit) {
  using Space = typename TestFixture::Space;
  const auto fill = [](const auto& x, const auto& y, const auto& out) {
    detail::Call<Space> call("forced", Space());
    detail::for_pairs_of_long_rows<typename TestFixture::Shape>(
        call, detail::matrix_of<const float>(x), detail::matrix_of<const float>(y),
        detail::IntegerPowerSum<2, 2>{}, detail::Store<float>{detail::matrix_of<float>(out)});
  };
  const Distances<Space, float> split(fill, reference::minkowski(2), {});
  for (const int d : {256, 300, 65 * 128 + 1}) {
    const auto x = normal_table<float>(5, d, 1);
    const auto y = normal_table<float>(3, d, 1);
    EXPECT_EQ(split.between(x, y, Layout::left).values,
              this->with(Euclidean{}, nullptr).between(x, y).values);
    for (const double scale : {1e-30, 1e30})
      EXPECT_TRUE(split.match(normal_table<float>(5, d, 1, 0, scale),
                              normal_table<float>(3, d, 1, 0, scale)));
  }
}

TYPED_TEST(Strategy, PreparesPeriodicPoints) {
  const auto distances = this->with(Periodic{Euclidean{}, Box{1.1, 2.3}},
                                    reference::in_box(reference::minkowski(2), {1.1, 2.3}));
  EXPECT_TRUE(distances.match(normal_table<float>(19, 2, 1), normal_table<float>(9, 2, 1)));
}

}  // namespace
