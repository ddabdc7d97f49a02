// Users' metrics, and metrics inside one another.
#include "expectations.hpp"
#include "user_metrics.hpp"

namespace {

using namespace metrikos;
using Floats = On<DefaultSpace, float>;

TEST(UserMetric, KeepsItsArgumentsInOrderInEveryLayout) {
  const auto distances = cdist_with<Floats>(MeanExcess{}, mean_excess());
  for (const Layout output : all_layouts) {
    EXPECT_TRUE(distances.match_at_any_size(normal_table<float>(9, 131, 1),
                                            normal_table<float>(5, 131, 2), Layout::right, output));
  }
}

TEST(UserMetric, MayNameItsStateAndTakeTheIndex) {
  EXPECT_TRUE(
      cdist_with<Floats>(WidestAxis{}, widest_axis)
          .match_at_any_size(normal_table<float>(9, 300, 1), normal_table<float>(5, 300, 2)));
}

struct Closeness : Euclidean {
  template <class T>
  KOKKOS_FUNCTION T finish(T state, std::int64_t d) const {
    return 1 / (1 + Euclidean::finish(state, d));
  }
};

TEST(UserMetric, MayDeriveFromABuiltInOne) {
  const auto distances = cdist_with<Floats>(Closeness{}, [](const auto& u, const auto& v) {
    return 1 / (1 + reference::minkowski(2)(u, v));
  });
  EXPECT_EQ(distances.of({0, 0}, {0, 3}), 0.25);
  EXPECT_EQ(distances.of({0, 0}, {0, 1e-30}), 1);
}

TEST(Composition, WeightsApplyToTheSignedMinimumImage) {
  const reference::Point w{2, 0.5, 3};
  const DeviceTable<DefaultSpace, int> whole_weights(table_of<int>({{4, 1, 6}}));
  const DeviceTable<DefaultSpace, float> weights(table_of<float>({{2, 0.5, 3}}));
  const Box box{1.1, 2.3, 0};
  const auto x = normal_table<float>(9, 3, 1);
  const auto y = normal_table<float>(14, 3, 2);

  const auto excess = cdist_with<Floats>(Weighted{Periodic{MeanExcess{}, box}, weights.row(0)},
                                         reference::in_box(mean_excess(w), {1.1, 2.3, 0}));
  EXPECT_TRUE(excess.match(x, y));
  EXPECT_TRUE(excess.match(x, y, Layout::left, Layout::left));

  EXPECT_TRUE(
      cdist_with<Floats>(Periodic{Weighted{Euclidean{}, whole_weights.row(0)}, box},
                         reference::in_box(reference::minkowski(2, {4, 1, 6}), {1.1, 2.3, 0}))
          .match(x, y));
}

}  // namespace
