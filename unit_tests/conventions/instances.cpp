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
  if (KOKKOS_VERSION < 40000) GTEST_SKIP() << "Kokkos 3 gives OpenMP to one host thread only";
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

/// Each build waits behind a long call on its own instance, so a search that did not would find the
/// points of the turn before.
TEST(Index, OrdersItsBuildsAndSearchesAcrossInstances) {
  using Table = Kokkos::View<float**, Kokkos::LayoutRight>;
  const auto instances = two_instances();
  const metrikos::Context builder(instances[0]);
  const metrikos::Context searcher(instances[1]);
  const int n = default_is_host ? 50 : 8000;
  const Table busy_points("busy points", n, 64);
  const Table busy[2]{Table("busy", n, n), Table("busy", n, n)};
  const Table query("query", 1, 3);
  const Kokkos::View<int**, Kokkos::LayoutRight> indices("indices", 1, 1);
  std::vector<Table> points;
  std::vector<Table> found;
  for (int turn = 0; turn < 8; ++turn) {
    points.emplace_back("points", 500, 3);
    found.emplace_back("found", 1, 1);
    Kokkos::deep_copy(Kokkos::subview(points.back(), Kokkos::ALL, 0), turn);
  }
  Kokkos::fence();

  metrikos::NeighborIndex index(builder, points[0]);
  for (int turn = 0; turn < 8; ++turn) {
    // In odd turns it is the search that is late, and the next build that must wait.
    cdist(turn % 2 == 0 ? builder : searcher, busy_points, busy_points, busy[turn % 2],
          metrikos::Chebyshev{});
    index.rebuild(builder, points[turn]);
    index.knn(searcher, query, indices, found[turn]);
    if (turn % 2 == 1) index.rebuild(builder, points[0]);
  }
  Kokkos::fence();
  for (int turn = 0; turn < 8; ++turn) EXPECT_EQ(host_list(found[turn])[0], turn);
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
