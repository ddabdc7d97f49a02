// What cdist accepts, refuses, and shows to tools.
#include "expectations.hpp"
#include "support/errors.hpp"
#include "support/tool_events.hpp"

namespace {

using namespace metrikos;
using Kokkos::ALL;
using Matrix = Kokkos::View<float**>;

template <class View>
auto on_host(const View& view) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
}

TEST(Cdist, TakesAnyMixOfViewsAndTypes) {
  const Kokkos::View<double* [2], Kokkos::LayoutLeft> x("x", 3);
  const Kokkos::View<float[2][5], Kokkos::LayoutRight> y_columns("y");
  Kokkos::deep_copy(Kokkos::subview(x, 2, ALL), 1 + 1e-12);
  Kokkos::deep_copy(Kokkos::subview(y_columns, ALL, 3), 1);
  const Kokkos::View<const double**, Kokkos::LayoutLeft, Kokkos::MemoryTraits<Kokkos::Unmanaged>>
      read_only = x;

  const Matrix out("out", 3, 5);
  cdist(DefaultSpace(), read_only, transposed(y_columns), out, Manhattan{});
  EXPECT_EQ(on_host(out)(0, 3), 2);
  EXPECT_EQ(on_host(out)(1, 4), 0);
  EXPECT_NEAR(on_host(out)(2, 3), 2e-12, 1e-15);
}

TEST(Cdist, KeepsWhatOnlyADoubleOutputCanHold) {
  const Matrix x("x", 2, 1);
  Kokkos::deep_copy(Kokkos::subview(x, 1, ALL), 0x1p100F);
  const Kokkos::View<double**> out("out", 2, 2);
  cdist(DefaultSpace(), x, x, out, SquaredEuclidean{});
  EXPECT_EQ(on_host(out)(0, 1), 0x1p200);
}

TEST(Cdist, RunsOnTheHostSpaceOfAnyBuild) {
  const auto distances = cdist_with<On<Kokkos::DefaultHostExecutionSpace, float>>(
      Euclidean{}, reference::minkowski(2));
  EXPECT_TRUE(
      distances.match_at_any_size(normal_table<float>(5, 9, 1), normal_table<float>(7, 9, 2)));
}

#if defined(KOKKOS_ENABLE_OPENMP) && defined(KOKKOS_ENABLE_SERIAL)
TEST(Cdist, GivesSerialsBitsAtAnyThreadCount) {
  const auto points = normal_table<float>(301, 150, 1);
  EXPECT_EQ(
      (cdist_with<On<Kokkos::OpenMP, float>>(Euclidean{}, nullptr).between(points, points).values),
      (cdist_with<On<Kokkos::Serial, float>>(Euclidean{}, nullptr).between(points, points).values));
}
#endif

TEST(Cdist, LaunchesNothingForAnEmptyOutput) {
  const Matrix none("none", 0, 3);
  const Matrix some("some", 4, 3);
  const Matrix out("out", 0, 4);
  const std::vector<std::string> region{"push Metrikos::cdist", "pop"};
  EXPECT_EQ(tool_events_of([&] { cdist(DefaultSpace(), none, some, out); }), region);
  EXPECT_EQ(tool_events_of([&] { cdist(DefaultSpace(), some, none, transposed(out)); }), region);
}

TEST(Cdist, SaysWhatIsWrongBeforeWritingAnything) {
  const Matrix x("x", 2, 4);
  const Matrix out("out", 2, 2);
  Kokkos::deep_copy(out, 7);
  const auto refusal = [](const auto&... arguments) {
    return refusal_of([&] { cdist(DefaultSpace(), arguments...); });
  };
  const std::string prefix = "metrikos::cdist: ";
  EXPECT_EQ(refusal(x, Matrix("y", 2, 3), out), prefix + "x has 4 columns but y has 3");
  EXPECT_EQ(refusal(Matrix("x", 5, 4), x, out), prefix + "x has 5 rows but out has 2");
  EXPECT_EQ(refusal(x, Matrix("y", 5, 4), out), prefix + "y has 5 rows but out has 2 columns");
  EXPECT_EQ(refusal(x, Matrix(static_cast<float*>(nullptr), 2, 4), out),
            prefix + "y has elements but a null pointer");
  EXPECT_EQ(refusal(out, out, out), prefix + "out shares memory with x");
  EXPECT_EQ(refusal(x, x, out, Minkowski{0}), prefix + "Minkowski's p is 0 but must be positive");
  EXPECT_EQ(refusal(x, x, out, Minkowski{nan_value}),
            prefix + "Minkowski's p is nan but must be positive");
  EXPECT_EQ(refusal(x, x, out, Periodic{Euclidean{}, Box{1, 2, 3}}),
            prefix + "the box has 3 axes but the points have 4 columns");

  using Weights = Kokkos::View<float*>;
  EXPECT_EQ(refusal(x, x, out, Weighted{Manhattan{}, Weights("w", 3)}),
            prefix + "there are 3 weights but the points have 4 columns");
  EXPECT_EQ(refusal(x, x, out, Weighted{Manhattan{}, Weights(out.data(), 4)}),
            prefix + "out shares memory with weights");
  EXPECT_EQ(on_host(out)(1, 1), 7);

  EXPECT_EQ(tool_events_of([&] { refusal(out, out, out); }),
            (std::vector<std::string>{"push Metrikos::cdist", "pop"}));
}

TEST(Cdist, WritesBesideItsInputInOneView) {
  const Kokkos::View<float**, Kokkos::LayoutRight> both("both", 3, 4);
  const auto x = Kokkos::subview(both, ALL, std::pair(0, 1));
  Kokkos::deep_copy(Kokkos::subview(both, 2, 0), 5);
  cdist(DefaultSpace(), x, x, Kokkos::subview(both, ALL, std::pair(1, 4)));
  EXPECT_EQ(on_host(both)(0, 3), 5);
}

TEST(Cdist, AllocatesNothingWithAWarmContext) {
  const Matrix x("x", 6, 3);
  const Kokkos::View<double**> y("y", 5, 3);
  const Kokkos::View<double**> out("out", 6, 5);
  const Context context{DefaultSpace()};
  cdist(context, x, y, out);
  EXPECT_EQ(context.reserved_bytes(), x.size() * sizeof(double));

  const std::string tiles = default_is_host ? "host_tiles" : "small_tiles";
  EXPECT_EQ(tool_events_of([&] { cdist(context, x, y, out); }),
            (std::vector<std::string>{"push Metrikos::cdist", "for Metrikos::cdist::pack",
                                      "for Metrikos::cdist::" + tiles, "pop"}));
  context.release();
  EXPECT_EQ(context.reserved_bytes(), 0U);
}

TEST(Cdist, AllocatesNothingForATinyCallOnABareInstance) {
  const Matrix x("x", 64, 3);
  const Matrix out("out", 64, 64);
  EXPECT_EQ(tool_events_of([&] { cdist(DefaultSpace(), x, x, out); }).size(), 3U);
}

TEST(Cdist, ReachesOffsetsPast32Bits) {
  if (!runs_large_tests()) {
    GTEST_SKIP() << "needs 9 GB; set METRIKOS_LARGE_TESTS to run it on the host";
  }
  const auto line = [](int n) {
    return DeviceTable<DefaultSpace, float>(
        table_from<float>(n, 1, [](auto i, auto) { return i; }));
  };
  const Kokkos::View<float**, Kokkos::LayoutRight> out("out", 65537, 32768);
  cdist(DefaultSpace(), line(65537).view(), line(32768).view(), out);
  EXPECT_EQ(on_host(Kokkos::subview(out, 65535, 32767))(), 32768);
  EXPECT_EQ(on_host(Kokkos::subview(out, 65536, 32767))(), 32769);

  // The same matrix as input: its last row starts at element 2^31.
  const auto points = Kokkos::subview(out, ALL, std::pair(0, 4));
  const Matrix to_first("to_first", 65537, 1);
  cdist(DefaultSpace(), points, Kokkos::subview(points, std::pair(4, 5), ALL), to_first);
  EXPECT_EQ(on_host(to_first)(65536, 0), 2 * 65532);
}

}  // namespace
