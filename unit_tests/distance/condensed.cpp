// pdist, squareform and the indices that they share.
#include "expectations.hpp"
#include "support/errors.hpp"
#include "user_metrics.hpp"

namespace {

using namespace metrikos;
using FloatTable = DeviceTable<DefaultSpace, float>;

static_assert(condensed_size(0) == 0 && condensed_size(1) == 0 && condensed_size(4) == 6);
static_assert(condensed_index(4, 0, 1) == 0 && condensed_index(4, 3, 1) == 4);
static_assert(condensed_index(4, 2, 2) == -1);
constexpr std::int64_t most = std::int64_t{1} << 32;
static_assert(condensed_index(most, most - 2, most - 1) == condensed_size(most) - 1);

template <class Metric>
void expect_upper_triangle(const Metric& metric, int n, int d, Layout layout) {
  const FloatTable x(normal_table<float>(n, d, 1), layout);
  const FloatTable square(n, n);
  const FloatTable list(1, condensed_size(n), layout);
  cdist(DefaultSpace(), x.view(), x.view(), square.view(), metric);
  pdist(DefaultSpace(), x.view(), list.row(0), metric);

  const Table<float> expected = square.download();
  const std::vector<float> actual = list.download().values;
  auto next = actual.begin();
  for (int i = 0; i < n; ++i) {
    for (int j = i + 1; j < n; ++j, ++next)
      ASSERT_NEAR(*next, expected(i, j), 2e-6 * expected(i, j)) << n << ": " << i << ", " << j;
  }
}

TEST(Pdist, IsTheUpperTriangleOfCdist) {
  int turn = 0;
  for (const int n : {0, 1, 2, 33, 129, 257, default_is_host ? 300 : 2100}) {
    for (const int d : {3, 9, 100})
      expect_upper_triangle(Euclidean{}, n, d, all_layouts[turn++ % 4 % 3]);
  }
  expect_upper_triangle(MeanExcess{}, 70, 5, Layout::left);
  expect_upper_triangle(Periodic{Euclidean{}, Box{1, 2, 3}}, default_is_host ? 140 : 1400, 3,
                        Layout::right);
}

TEST(Pdist, ReadsEveryLayout) {
  for (const Layout layout : all_layouts) {
    const FloatTable out(1, 3);
    pdist(DefaultSpace(), FloatTable(table_of<float>({{0, 0}, {3, 4}, {6, 8}}), layout).view(),
          out.row(0));
    EXPECT_EQ(out.download().values, (std::vector<float>{5, 10, 5}));
  }
}

struct WrongEntries {
  Kokkos::View<const float*> list;
  std::int64_t n;

  KOKKOS_FUNCTION void operator()(std::int64_t i, std::int64_t& wrong) const {
    for (std::int64_t j = i + 1; j < n; ++j)
      wrong += list(condensed_index(n, i, j)) != float(j - i) ? 1 : 0;
  }
};

TEST(Pdist, ReachesOffsetsPast32Bits) {
  if (!runs_large_tests())
    GTEST_SKIP() << "needs 9 GB; set METRIKOS_LARGE_TESTS to run it on the host";
  for (const std::int64_t n : {46342, 65537}) {
    const Kokkos::View<float*> list("list", condensed_size(n));
    pdist(DefaultSpace(),
          FloatTable(table_from<float>(n, 1, [](auto i, auto) { return i; })).view(), list);
    std::int64_t wrong = 0;
    Kokkos::parallel_reduce("check", n, WrongEntries{list, n}, wrong);
    EXPECT_EQ(wrong, 0);
  }
}

TEST(Squareform, GoesBothWaysInEveryLayout) {
  for (const Layout layout : all_layouts) {
    for (const int n : {0, 1, 2, 63, 64, 65, 88, 89, 128, 150, 200, 321}) {
      const auto numbered =
          table_from<float>(1, condensed_size(n), [](auto, auto e) { return e + 1; });
      const DeviceTable<DefaultSpace, double> square(n, n, layout);
      squareform(DefaultSpace(), FloatTable(numbered, layout).row(0), square.view());
      Table<double> expected =
          table_from<double>(n, n, [&](auto i, auto j) { return condensed_index(n, i, j) + 1; });
      ASSERT_EQ(square.download().values, expected.values) << n;

      for (int i = 0; i < n; ++i) std::fill_n(&expected(i, 0), i + 1, nan_value);
      const FloatTable list(1, condensed_size(n), layout);
      squareform(DefaultSpace(), DeviceTable<DefaultSpace, double>(expected, layout).view(),
                 list.row(0));
      ASSERT_EQ(list.download().values, numbered.values) << n;
    }
  }
}

TEST(Condensed, SizesMustAgree) {
  const FloatTable list(1, 5);
  EXPECT_EQ(refusal_of([&] { pdist(DefaultSpace(), FloatTable(4, 2).view(), list.row(0)); }),
            "metrikos::pdist: x has 4 rows, which make 6 pairs, but out has room for 5");
  EXPECT_EQ(refusal_of([&] { squareform(DefaultSpace(), list.row(0), FloatTable(4, 4).view()); }),
            "metrikos::squareform: a matrix of 4 rows has 6 pairs, but the list has 5");
  EXPECT_EQ(refusal_of([&] { squareform(DefaultSpace(), FloatTable(4, 3).view(), list.row(0)); }),
            "metrikos::squareform: the matrix is 4 by 3 but must be square");
}

}  // namespace
