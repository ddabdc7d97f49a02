// The host's launches and vector code.
#include <atomic>
#include <thread>
#include <vector>

#include <gtest/gtest.h>

#include <metrikos/detail/backend/launch.hpp>
#include <metrikos/detail/backend/simd.hpp>

namespace {

using namespace metrikos::detail;
using Host = Kokkos::DefaultHostExecutionSpace;

TEST(HostLaunch, VisitsEachIterationOnceAndKeepsFewOnTheCaller) {
  for (const Load load : {Load::even, Load::uneven}) {
    for (const int count : {0, 1, 10, 11, 1000, 1001}) {
      std::vector<int> visits(count);
      std::atomic<int> elsewhere{0};
      const auto visit = [&, caller = std::this_thread::get_id()](std::int64_t i) {
        ++visits[i];
        elsewhere += std::this_thread::get_id() == caller ? 0 : 1;
      };
      run_range("test", Host(), count, visit, 10, load);
      EXPECT_EQ(visits, std::vector<int>(count, 1));
      if (load == Load::even) {
        EXPECT_EQ(elsewhere > 0, count > 10 && Host().concurrency() > 1) << count;
      }
    }
  }
}

TEST(HostLaunch, GivesACallInsideAnotherItsOwnScratch) {
  ThreadScratch outer(100);
  EXPECT_NE(ThreadScratch(100).data(), outer.data());
// Later versions lock each instance, and so let no kernel launch another.
#if defined(KOKKOS_ENABLE_SERIAL) && KOKKOS_VERSION < 40000
  int visits = 0;
  const auto inner = [&](std::int64_t) { ++visits; };
  run_range(
      "outer", Kokkos::Serial(), 3,
      [&](std::int64_t) { run_range("inner", Kokkos::Serial(), 3, inner, 1); }, 1);
  EXPECT_EQ(visits, 9);
#endif
}

template <class T>
void expect_transposed() {
  constexpr int pitch = 41;
  std::vector<T> from(2 * pitch * pitch);
  for (std::size_t i = 0; i < from.size(); ++i) from[i] = T(1 + i % 251);
  for (int shape = 0; shape < 2 * 35 * 35; ++shape) {
    const int rows = shape % 35;
    const int columns = shape / 35 % 35;
    const int stride = 1 + shape / (35 * 35);
    std::vector<T> to(pitch * pitch);
    std::vector<T> expected(to);
    for (int e = 0; e < rows * columns; ++e)
      expected[e % columns * pitch + e / columns] =
          from[(e / columns * pitch + e % columns) * stride];
    copy_transposed(from.data(), pitch * stride, stride, rows, columns, to.data(), pitch);
    ASSERT_EQ(to, expected) << rows << " by " << columns;
  }
}

TEST(Simd, TransposesAnyShapeOfAnyWidth) {
  expect_transposed<std::uint8_t>();
  expect_transposed<std::int16_t>();
  expect_transposed<float>();
  expect_transposed<double>();
}

}  // namespace
