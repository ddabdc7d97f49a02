// metrikos::distance, in kernels and on the host.
#include "catalogue.hpp"
#include "support/errors.hpp"
#include "support/every_pair.hpp"
#include "user_metrics.hpp"

namespace {

using namespace metrikos;

template <class T, class Metric>
Distances<DefaultSpace, T> in_a_kernel(const Metric& metric, const reference::Distance& definition,
                                       Bound bound = {}) {
  using View = typename DeviceTable<DefaultSpace, T>::View;
  const auto fill = [=](const View& x, const View& y, const View& out) {
    Kokkos::parallel_for("pairs", out.size(),
                         EveryPairKernel<View, View, View, Metric>{x, y, out, metric});
  };
  return {fill, definition, bound};
}

template <class T>
struct OnePair : testing::Test {};
TYPED_TEST_SUITE(OnePair, Reals, );

TYPED_TEST(OnePair, MatchesEveryMetric) {
  using T = TypeParam;
  for (const Entry& entry : catalogue()) {
    const auto distances = in_a_kernel<T>(entry.metric, entry.definition, entry.bound);
    for (const int d : {2, 128, 129, 9000})
      EXPECT_TRUE(distances.match(sparse_table<T>(3, d, 1), sparse_table<T>(2, d, 2)))
          << entry.metric.name();
    for (const double scale : {std::numeric_limits<T>::max() / 8, std::numeric_limits<T>::min()}) {
      EXPECT_TRUE(distances.match(sparse_table<T>(3, 7, 1, scale), sparse_table<T>(2, 7, 2, scale)))
          << entry.metric.name();
    }
    EXPECT_TRUE(distances.is_symmetric_on(sparse_table<T>(6, 9, 1))) << entry.metric.name();
  }
}

TEST(OnePair, AddsInTheOrderOfTheRegisterTiles) {
  const auto x = normal_table<float>(5, 9000, 1);
  const auto y = normal_table<float>(4, 9000, 2);
  EXPECT_EQ(in_a_kernel<float>(Euclidean{}, nullptr).between(x, y).values,
            (cdist_with<On<DefaultSpace, float>>(Euclidean{}, nullptr).between(x, y).values));
}

TEST(OnePair, TakesWeightsBoxesAndAUsersMetric) {
  const auto x = normal_table<double>(5, 3, 1, 0, 9);
  const auto y = normal_table<double>(4, 3, 2, 0, 9);
  const DeviceTable<DefaultSpace, double> weights(table_of<double>({{2, 0.5, 3}}));
  const reference::Edges edges{{{9, 0, 0}, {3, 8, 0}, {-2, 4, 7}}};
  EXPECT_TRUE(
      in_a_kernel<double>(Weighted{Periodic{Euclidean{}, Box{4, 0, 5}}, weights.row(0)},
                          reference::in_box(reference::minkowski(2, {2, 0.5, 3}), {4, 0, 5}))
          .match(x, y));
  EXPECT_TRUE(in_a_kernel<double>(
                  Periodic{Manhattan{}, Box::triclinic(edges[0], edges[1], edges[2])},
                  reference::in_triclinic_box(reference::minkowski(1), edges, 8), {1, 1e-14})
                  .match(x, y));
  EXPECT_TRUE(in_a_kernel<double>(MeanExcess{}, mean_excess()).match(x, y));
}

TEST(OnePair, TakesArraysOfAnyType) {
  const Kokkos::Array<float, 2> origin{0, 0};
  static_assert(std::is_same_v<decltype(distance(origin, origin)), float>);
  EXPECT_EQ(distance(origin, Kokkos::Array<Half, 2>{Half(3), Half(4)}), 5);
  EXPECT_EQ(distance(origin, Kokkos::Array<double, 2>{0, 1e-200}), 1e-200);
  EXPECT_EQ(distance(Kokkos::Array<std::int64_t, 1>{INT64_MAX},
                     Kokkos::Array<std::int64_t, 1>{INT64_MAX - 3}),
            3);
  EXPECT_EQ(distance(Kokkos::Array<std::uint8_t, 2>{0xff, 1},
                     Kokkos::Array<std::uint8_t, 2>{0x0f, 2}, BitHamming{}),
            6);
}

TEST(OnePair, ThrowsOnTheHost) {
  const Kokkos::Array<float, 2> two{0, 0};
  EXPECT_EQ(refusal_of([&] { distance(two, Kokkos::Array<float, 3>{}); }),
            "metrikos::distance: the two points differ in length");
  const Kokkos::View<float*, Kokkos::HostSpace> null(static_cast<float*>(nullptr), 2);
  EXPECT_EQ(refusal_of([&] { distance(two, null); }),
            "metrikos::distance: a point has elements but a null pointer");
  EXPECT_EQ(refusal_of([&] {
              distance(two, two, Periodic{Euclidean{}, Box{1, 2, 3}});
            }),
            "metrikos::distance: the metric's parameter, weights or box do not suit the points");
  EXPECT_EQ(refusal_of([&] {
              distance(two, two, Periodic{AnyMetric{Cosine{}}, Box{1, 2}});
            }),
            "Periodic needs a metric that depends on gaps alone");
}

}  // namespace
