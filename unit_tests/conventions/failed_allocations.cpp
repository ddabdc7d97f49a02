#include "every_call.hpp"
#include "support/scarcity.hpp"

namespace {

TEST(EveryCall, SurvivesTheFailureOfEachOfItsAllocations) {
  int failures = 0;
  const EveryCall<DefaultSpace> undisturbed;
  auto twin = undisturbed.begin();
  for (const auto& job : EveryCall<DefaultSpace>()) {
    twin->on_instance(DefaultSpace());
    const std::vector<double> expected = (twin++)->take_result();
    for (int granted = 0;; ++granted, ++failures) {
      SCOPED_TRACE(job.function + ", allocation " + std::to_string(granted));
      const Scarcity scarcity(granted);
      const metrikos::Context context{DefaultSpace()};
      bool has_thrown = false;
      try {
        job.on_context(context);
      } catch (const std::exception&) {
        has_thrown = true;
      }
      ASSERT_EQ(has_thrown, scarcity.has_refused());
      if (!has_thrown) break;

      job.on_context(context);
      EXPECT_TRUE(job.take_result() == expected);
      context.release();
      EXPECT_TRUE(scarcity.temporaries.empty() || job.function == "NeighborIndex");
    }
  }
  EXPECT_GT(failures, 40);
}

TEST(Allocation, ThatNoMachineCouldGrantThrowsAndLeavesTheContextAndIndexUsable) {
  using namespace metrikos;
  const DeviceTable<DefaultSpace, float> x(table_of<float>({{0}, {3}}));
  const Kokkos::View<float**, Kokkos::LayoutStride> endless(
      x.view().data(), Kokkos::LayoutStride(1 << 30, 0, 1 << 26, 0));
  const Context context{DefaultSpace()};
  NeighborIndex index(context, x.view());
  EXPECT_THROW(index.rebuild(context, endless), std::exception);
  EXPECT_EQ(index.size(), 0);

  index.rebuild(context, x.view());
  const Kokkos::View<int**, Kokkos::LayoutRight> indices("indices", 2, 2);
  const Kokkos::View<float**, Kokkos::LayoutRight> distances("distances", 2, 2);
  index.knn(context, x.view(), indices, distances);
  EXPECT_EQ(host_list(distances), (std::vector<float>{0, 3, 0, 3}));
}

}  // namespace
