#include "support/errors.hpp"
#include "support/full_sort.hpp"
#include "support/tool_events.hpp"

namespace {

using namespace metrikos;

Points<float> line(std::int64_t count) {
  return Points<float>(table_from<float>(count, 1, [](auto i, auto) { return i; }));
}

Points<float> points_of(const std::vector<std::vector<double>>& rows) {
  return Points<float>(table_of<float>(rows));
}

TEST(Knn, KeepsTheOrderFarFromTheOrigin) {
  for (const int d : {1, 128}) {
    for (const int copies : {1, default_is_host ? 20 : 2000}) {
      const double first[]{0, 1, 3};
      const Points<float> y(table_from<float>(3 * copies, d, [&](auto i, auto k) {
        return 1e6 + (k > 0 ? 0 : i < 3 ? first[i] : double(i + 9));
      }));
      const Points<float> x(
          table_from<float>(copies, d, [](auto, auto k) { return k > 0 ? 1e6 : 1e6 + 2.25; }));
      EXPECT_TRUE(are_equal(knn_of<float>(x.view(), y.view(), 3, SquaredEuclidean{}),
                            Neighbors(copies, {{2, 0.5625}, {1, 1.5625}, {0, 5.0625}})));
    }
  }
}

TEST(Knn, GivesTheSameBitsInAnyBatchAndAtAnyThreadCount) {
  const Points<float> x(normal_table<float>(1000, 70, 1));
  const Points<float> y(normal_table<float>(default_is_host ? 400 : 100000, 70, 2));
  const auto first = [&](int count) {
    return Kokkos::subview(x.view(), std::pair(0, count), Kokkos::ALL);
  };
  for (const AnyMetric metric : {AnyMetric(Euclidean{}), AnyMetric(Cosine{})}) {
    const Neighbors alone = FullSort::of(first(1), y.view(), metric).nearest(5);
    for (const int batch : {1, 19, 20, 26, 1000})
      EXPECT_TRUE(are_equal({knn_of<float>(first(batch), y.view(), 5, metric)[0]}, alone)) << batch;
  }
}

TEST(Knn, HasNoCapOnK) {
  for (const int n : {1, default_is_host ? 3 : 300}) {
    const Points<float> x(table_from<float>(n, 1, [](auto, auto) { return -1; }));
    for (const int k : {257, 2049, 5000}) {
      Neighbors expected(n);
      for (auto& row : expected) {
        for (int j = 0; j < k; ++j) row.push_back({j, j + 1.0});
      }
      EXPECT_TRUE(are_equal(knn_of<float>(x.view(), line(5000).view(), k), expected));
    }
  }
}

TEST(Knn, GivesTiesToTheLowestIndexAndPutsNaNLast) {
  const auto origin = points_of({{0}});
  EXPECT_TRUE(are_equal(knn_of<float>(origin.view(), points_of({{1}, {-1}, {1}, {-1}}).view(), 3),
                        {{{0, 1}, {1, 1}, {2, 1}}}));
  EXPECT_TRUE(
      are_equal(knn_of<float>(origin.view(), points_of({{nan_value}, {infinity}, {2}}).view(), 3),
                {{{2, 2}, {1, infinity}, {0, nan_value}}}));
}

TEST(Knn, SearchesOnePointIntoViewsOfRankOne) {
  const auto x = points_of({{1, 2}, {4, 6}, {2, 2}});
  const auto y = points_of({{1, 2}});
  const auto nearest = [&](const AnyMetric& metric) {
    return written_by<Half, std::uint64_t>(
        3, 1,
        [&](const auto& indices, const auto& distances) {
          knn(DefaultSpace(), x.view(), y.view(), Kokkos::subview(indices, Kokkos::ALL, 0),
              Kokkos::subview(distances, Kokkos::ALL, 0), metric);
        },
        Layout::strided);
  };
  EXPECT_TRUE(are_equal(nearest(SquaredEuclidean{}), {{{0, 0}}, {{0, 25}}, {{0, 1}}}));
  EXPECT_TRUE(are_equal(nearest(Manhattan{}), {{{0, 0}}, {{0, 7}}, {{0, 1}}}));
}

TEST(Knn, TakesPointsWithoutCoordinates) {
  EXPECT_TRUE(are_equal(knn_of<float>(Points<float>(1, 0).view(), Points<float>(5000, 0).view(), 2),
                        {{{0, 0}, {1, 0}}}));
}

TEST(KnnGraph, LeavesOutEachPointByIndex) {
  // Many points coincide, so a point need not be its own first neighbour, or among them at all.
  const Points<float> x(tied_table<float>(300, 3, 1));
  const FullSort all = FullSort::of(x.view(), x.view());
  for (const Layout layout : all_layouts) {
    for (const int k : {1, 9, 299}) {
      const auto found = written_by<float>(
          300, k,
          [&](const auto& indices, const auto& distances) {
            knn_graph(DefaultSpace(), x.view(), indices, distances);
          },
          layout);
      EXPECT_TRUE(are_equal(found, all.nearest(k, true)));
    }
  }
}

TEST(Knn, StaysWithinItsMemory) {
  const int n = default_is_host ? 6000 : 200000;
  const Points<float> x(normal_table<float>(n, 3, 1));
  const Context context{DefaultSpace()};
  const Neighbors found = written_by<float>(n, 4, [&](const auto& indices, const auto& distances) {
    knn(context, x.view(), x.view(), indices, distances);
    for (const std::string& event :
         tool_events_of([&] { knn(context, x.view(), x.view(), indices, distances); }))
      EXPECT_TRUE(event == "pop" || event == "push Metrikos::knn" ||
                  event.find("for Metrikos::knn::") == 0 || event.find("scan Metrikos::knn::") == 0)
          << event;
  });
  EXPECT_LT(context.reserved_bytes(),
            std::min<std::size_t>((256 << 20) + 20 * x.view().size(), std::size_t{4} * n * n));
  const auto last = Kokkos::subview(x.view(), std::pair(n - 1, n), Kokkos::ALL);
  EXPECT_TRUE(are_equal({found.back()}, FullSort::of(last, x.view()).nearest(4)));
}

TEST(Knn, NamesWhatIsWrong) {
  using Matrix = Kokkos::View<float**>;
  using Numbers = Kokkos::View<std::int32_t**>;
  const DefaultSpace on;
  const Matrix x("x", 2, 3);
  const auto refusal = [&](const Matrix& y, int rows, int k, int distance_columns) {
    return refusal_of(
        [&] { knn(on, x, y, Numbers("i", rows, k), Matrix("d", rows, distance_columns)); });
  };
  EXPECT_EQ(refusal(Matrix("y", 0, 3), 2, 1, 1),
            "metrikos::knn: k is 1 but there are only 0 points");
  EXPECT_EQ(refusal(Matrix("y", 3, 3), 2, 5, 5),
            "metrikos::knn: k is 5 but there are only 3 points");
  EXPECT_EQ(refusal(Matrix("y", 3, 4), 2, 1, 1),
            "metrikos::knn: queries has 3 columns but points has 4");
  EXPECT_EQ(refusal(x, 3, 1, 1), "metrikos::knn: queries has 2 rows but indices has 3");
  EXPECT_EQ(refusal(x, 2, 1, 2), "metrikos::knn: indices is 2 by 1 but distances is 2 by 2");
  EXPECT_EQ(refusal(x, 2, 0, 0), "accepted");
  EXPECT_EQ(refusal_of([&] { knn_graph(on, x, Numbers("i", 2, 2), Matrix("d", 2, 2)); }),
            "metrikos::knn_graph: k is 2 but there are only 1 other points");
  EXPECT_NE(refusal_of([&] { knn(on, x, Matrix("y", 3, 3), Numbers("i", 2, 3), x); }), "accepted");

  const Kokkos::View<float**, Kokkos::LayoutStride> repeated(
      x.data(), Kokkos::LayoutStride(3000000000, 0, 3, 1));
  EXPECT_EQ(refusal_of([&] { knn(on, x, repeated, Numbers("i", 2, 1), Matrix("d", 2, 1)); }),
            "metrikos::knn: 32-bit indices cannot number 3000000000 points");
}

TEST(Knn, NumbersPointsPast32Bits) {
  if (default_is_host) GTEST_SKIP() << "takes a host minutes";
  constexpr std::int64_t m = (std::int64_t{1} << 32) + 5;
  const Kokkos::View<float**, Kokkos::LayoutRight> y("y", m, 1);
  Kokkos::deep_copy(Kokkos::subview(y, m - 2, 0), 7.0F);
  const auto x = points_of({{6}});
  const auto found =
      written_by<float, std::int64_t>(1, 2, [&](const auto& indices, const auto& distances) {
        knn(DefaultSpace(), x.view(), y, indices, distances);
      });
  EXPECT_TRUE(are_equal(found, {{{m - 2, 1}, {0, 6}}}));
}

#ifdef KOKKOS_ENABLE_SERIAL
TEST(Knn, RunsOnSerial) {
  using Serial = Kokkos::Serial;
  const DeviceTable<Serial, float> x(tied_table<float>(700, 9, 1));
  const FullSort all = FullSort::of<Serial>(x.view(), x.view());
  const auto found =
      written_by<float, int, Serial>(700, 6, [&](const auto& indices, const auto& distances) {
        knn_graph(Serial(), x.view(), indices, distances);
      });
  EXPECT_TRUE(are_equal(found, all.nearest(6, true)));
  EXPECT_TRUE(are_equal(rows_of(radius_graph(Serial(), x.view(), 2)), all.within({2}, true)));
}
#endif

}  // namespace
