// The same calls on other instances, host threads and back ends.
#include <future>

#include "every_call.hpp"

namespace {

using Results = std::vector<std::vector<double>>;

template <class Space>
Results results_on(const Space& space, const Sizes& sizes = default_sizes) {
  Results all;
  for (const auto& job : EveryCall<Space>(sizes)) {
    job.on_instance(space);
    all.push_back(job.take_result());
  }
  return all;
}

TEST(EveryCall, GivesTheSameBitsOnTwoInstancesFromTwoHostThreads) {
  if (KOKKOS_VERSION < 40000) GTEST_SKIP() << "Kokkos 3 takes calls from one host thread only";
  const Results expected = results_on(DefaultSpace());
  const auto instances = two_instances();
  std::size_t number = 0;
  const EveryCall<DefaultSpace> others;
  auto other = others.begin();
  for (const auto& job : EveryCall<DefaultSpace>()) {
    const auto repeat = [](const Job<DefaultSpace>& own, const DefaultSpace& instance) {
      const metrikos::Context context(instance);
      for (int turn = 0; turn < 6; ++turn)
        turn < 2 ? own.on_instance(instance) : own.on_context(context);
    };
    Kokkos::fence();
    auto first = std::async(std::launch::async, repeat, job, instances[0]);
    auto second = std::async(std::launch::async, repeat, *other, instances[1]);
    first.get();
    second.get();
    EXPECT_TRUE(job.take_result() == expected[number]) << job.function;
    EXPECT_TRUE((other++)->take_result() == expected[number++]) << job.function;
  }
}

#ifdef KOKKOS_ENABLE_CUDA
template <class Space>
void expect_as_on_the_gpu() {
  const Results expected = results_on(DefaultSpace(), host_sizes);
  const Results actual = results_on(Space(), host_sizes);
  for (std::size_t job = 0; job < actual.size(); ++job) {
    const auto agree = [](double a, double b) {
      return std::fabs(a - b) <= 1e-5 * (10 + std::fabs(b));
    };
    EXPECT_TRUE(std::equal(actual[job].begin(), actual[job].end(), expected[job].begin(),
                           expected[job].end(), agree))
        << "job " << job << " on " << Space::name();
  }
}

TEST(EveryCall, RunsOnTheHostInACudaBuild) {
  expect_as_on_the_gpu<Kokkos::DefaultHostExecutionSpace>();
#ifdef KOKKOS_ENABLE_SERIAL
  expect_as_on_the_gpu<Kokkos::Serial>();
#endif
}
#endif

}  // namespace
