// What a profiling tool sees of each call.
#include "every_call.hpp"
#include "support/tool_events.hpp"

namespace {

bool starts_with(const std::string& text, const std::string& start) {
  return text.rfind(start, 0) == 0;
}

/// Kokkos and Kokkos Kernels have events of their own, such as the growth of a team's scratch.
bool is_of_kokkos(const ToolEvent& event) { return starts_with(event.label, "Kokkos"); }

bool is_kernel(const ToolEvent& event) {
  return event.kind == "for" || event.kind == "reduce" || event.kind == "scan";
}

TEST(EveryCall, OpensOneRegionAndLabelsAllThatItDoes) {
  for (const auto& job : EveryCall<DefaultSpace>()) {
    SCOPED_TRACE(job.function);
    const std::string region = "Metrikos::" + job.function;
    job.on_instance(DefaultSpace());  // Kokkos 3.4 grows its own scratch without a label.
    const auto events = all_tool_events_of([&] { job.on_instance(DefaultSpace()); });
    EXPECT_EQ(events.front().label, region);
    EXPECT_EQ(events.back().kind, "pop");
    EXPECT_TRUE(std::any_of(events.begin(), events.end(), is_kernel));
    int depth = 0;
    for (const ToolEvent& event : events) {
      EXPECT_EQ(depth == 0, &event == &events.front());
      depth += int(event.kind == "push") - int(event.kind == "pop");
      if (&event == &events.front() || event.kind == "pop") continue;
      if (is_kernel(event)) {
        EXPECT_TRUE(starts_with(event.label, region + "::")) << event.label;
      } else if (event.kind == "push") {
        EXPECT_TRUE(is_of_kokkos(event)) << event.label;
      } else {  // Kokkos itself waits before it frees the host's memory.
        EXPECT_TRUE(starts_with(event.label, "Metrikos::") || is_of_kokkos(event) ||
                    starts_with(event.label, "HostSpace::"))
            << event.kind << ' ' << event.label;
      }
    }
    EXPECT_EQ(depth, 0);
  }
}

TEST(EveryCall, StaysOnItsInstanceAndWithAWarmContextNeitherAllocatesNorWaits) {
  const metrikos::Context context(two_instances()[1]);
  const std::uint32_t instance = Kokkos::Tools::Experimental::device_id(context.space());
  for (const auto& job : EveryCall<DefaultSpace>()) {
    Kokkos::fence();
    job.on_context(context);
    for (const ToolEvent& event : all_tool_events_of([&] { job.on_context(context); })) {
      SCOPED_TRACE(job.function + ": " + event.kind + ' ' + event.label);
      EXPECT_TRUE(event.kind != "allocate" && event.kind != "free");
      EXPECT_TRUE(event.kind != "fence" || job.may_wait);
      EXPECT_TRUE(event.instance == instance || !(is_kernel(event) || event.kind == "fence"));
    }
  }
  Kokkos::fence();
}

TEST(EveryCall, PrintsNothing) {
  const EveryCall<DefaultSpace> jobs;
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  for (const auto& job : jobs) job.on_instance(DefaultSpace());
  Kokkos::fence();
  EXPECT_EQ(testing::internal::GetCapturedStdout() + testing::internal::GetCapturedStderr(), "");
}

}  // namespace
