#include <new>
#include <set>

#include "every_call.hpp"
#include "support/tool_events.hpp"

namespace {

using Memory = DefaultSpace::memory_space;

/// Makes one of Metrikos' allocations fail, and lists those that succeed until they are freed.
class Scarcity {
 public:
  explicit Scarcity(int granted) : granted_(granted) {}
  Scarcity(const Scarcity&) = delete;
  Scarcity& operator=(const Scarcity&) = delete;

  ~Scarcity() {
    if (has_refused()) Memory().deallocate(const_cast<void*>(refused_.memory), refused_.bytes);
  }

  bool has_refused() const { return refused_.memory != nullptr; }

  std::set<const void*> temporaries;

 private:
  void observe(const ToolEvent& event) {
    if (event.kind == "free") temporaries.erase(event.memory);
    if (event.kind != "allocate" || event.label.rfind("Metrikos::", 0) != 0) return;
    if (granted_-- == 0) {
      refused_ = event;
      throw std::bad_alloc();
    }
    const bool outlives_call = event.label == metrikos::detail::graph_label;
    if (!outlives_call) temporaries.insert(event.memory);
  }

  int granted_;
  ToolEvent refused_;
  Tool tool_{[this](const ToolEvent& event) { observe(event); }};
};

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
