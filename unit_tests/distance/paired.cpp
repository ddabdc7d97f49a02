#include "catalogue.hpp"
#include "support/errors.hpp"
#include "user_metrics.hpp"

namespace {

using namespace metrikos;

template <class Out, class T, class Metric>
std::vector<Out> paired(const Table<T>& x, const Table<T>& y, const Metric& metric,
                        Layout layout = Layout::right) {
  const DeviceTable<DefaultSpace, Out> out(1, x.rows, layout);
  paired_distances(DefaultSpace(), DeviceTable<DefaultSpace, T>(x, layout).view(),
                   DeviceTable<DefaultSpace, T>(y).view(), out.row(0), metric);
  return out.download().values;
}

template <class T, class Metric>
void expect_definition(const Metric& metric, const reference::Distance& definition,
                       Bound bound = {},
                       const std::vector<std::pair<int, int>>& shapes = {
                           {1, 2}, {700, 3}, {301, 70}, {5, 3000}, {2, 100000}}) {
  using Limits = std::numeric_limits<T>;
  int turn = 0;
  for (const auto& [n, d] : shapes) {
    for (const double scale : {T(1), T(1), std::sqrt(Limits::max()) * 8, Limits::min() * 0x1p30F}) {
      if (scale != 1 && d > 100) continue;
      const auto x = sparse_table<T>(n, d, 1, scale);
      auto y = sparse_table<T>(n, d, 2, scale);
      std::copy_n(x.values.begin(), n > 1 ? d : 0, y.values.begin());
      if (n > 2) y(2, 1) = T(nan_value);
      const auto actual = paired<T>(x, y, metric, all_layouts[turn++ % 3]);
      ASSERT_TRUE(n == 1 || actual[0] == 0);
      for (int i = 0; i < n; ++i) {
        ASSERT_TRUE(keeps_promise(actual[i], definition(x.row(i), y.row(i)), d, bound))
            << "row " << i << " of " << n << " by " << d << " at " << scale << " is " << actual[i];
      }
    }
  }
}

TEST(Paired, MatchesEachKindOfMetric) {
  expect_definition<float>(Euclidean{}, reference::minkowski(2));
  expect_definition<double>(Euclidean{}, reference::minkowski(2));
  expect_definition<float>(Cosine{}, reference::cosine(false), bound_for_angles);
  expect_definition<double>(Cosine{}, reference::cosine(false), bound_for_angles);
  expect_definition<float>(Correlation{}, reference::cosine(true), bound_for_angles);
  expect_definition<float>(Jaccard{}, reference::jaccard());
  expect_definition<float>(MeanExcess{}, mean_excess(), {}, {{1, 2}, {2, 100000}});
  expect_definition<float>(Periodic{Euclidean{}, Box{1, 2, 0}},
                           reference::in_box(reference::minkowski(2), {1, 2, 0}), {}, {{300, 3}});
}

TEST(Paired, GivesAMetricEachCoordinatesIndex) {
  for (const int d : {3, 70, 9000}) {
    const auto x = normal_table<float>(9, d, 1);
    const auto y = normal_table<float>(9, d, 2);
    const auto actual = paired<float>(x, y, WidestAxis{});
    for (int i = 0; i < 9; ++i) EXPECT_EQ(actual[i], widest_axis(x.row(i), y.row(i)));
  }
}

TEST(Paired, IsExactForIntegers) {
  EXPECT_EQ(paired<std::int32_t>(table_of<std::uint8_t>({{0, 1}, {9, 9}}),
                                 table_of<std::uint8_t>({{255, 1}, {6, 5}}), SquaredEuclidean{}),
            (std::vector{65025, 25}));
}

TEST(Paired, TakesEmptyViewsAndRefusesUnequalOnes) {
  const Table<float> none{0, 3, {}};
  const Table<float> pointless{2, 0, {}};
  EXPECT_TRUE(paired<float>(none, none, Euclidean{}).empty());
  EXPECT_EQ(paired<float>(pointless, pointless, Euclidean{}), std::vector(2, 0.0F));
  EXPECT_EQ(refusal_of([&] { paired<float>(normal_table<float>(2, 3, 1), none, Euclidean{}); }),
            "metrikos::paired_distances: x has 2 rows but y has 0");
}

}  // namespace
