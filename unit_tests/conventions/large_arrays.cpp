// Arrays of over 2^32 elements, and graphs of over 2^31 entries.
#include <metrikos/metrikos.hpp>

#include "support/lists.hpp"
#include "support/table.hpp"

namespace {

using namespace metrikos;
using Floats = Kokkos::View<float**, Kokkos::LayoutRight>;

class Past32Bits : public testing::Test {
 protected:
  void SetUp() override {
    if (!runs_large_tests()) GTEST_SKIP() << "set METRIKOS_LARGE_TESTS to run it on the host";
    try {
      const Kokkos::View<char*> room(Kokkos::view_alloc(Kokkos::WithoutInitializing, "room"),
                                     std::size_t{48} << 30);
    } catch (const std::exception&) {
      GTEST_SKIP() << "needs 48 GiB";
    }
  }

  template <class View, class... Indices>
  static auto at(const View& view, Indices... indices) {
    return host_list(Kokkos::subview(view, indices...))[0];
  }

  /// Points 0, 1, 2, ... along the last axis.
  static Floats line(int n, int d) {
    const auto table = table_from<float>(n, d, [&](auto i, auto k) { return k == d - 1 ? i : 0; });
    Floats points("line", n, d);
    Kokkos::deep_copy(points, as_matrix(device_list<float>(table.values), d));
    return points;
  }

  /// Zeros, but for a 5 at the end of the last row, which starts at element 2^32.
  static Floats zeros_then_five(std::int64_t d) {
    Floats x("x", (std::int64_t{1} << 32) / d + 1, d);
    Kokkos::deep_copy(Kokkos::subview(x, x.extent(0) - 1, d - 1), 5);
    return x;
  }

  const Context<DefaultSpace> on{DefaultSpace()};
};

TEST_F(Past32Bits, DistanceMatrices) {
  const int n = 92700;
  const Kokkos::View<float*> condensed("condensed", condensed_size(n));
  for (const int d : {1, 32}) {
    Kokkos::deep_copy(condensed, 0);
    pdist(on, line(n, d), condensed);
    EXPECT_EQ(at(condensed, condensed_index(n, n - 9, n - 2)), 7);
    EXPECT_EQ(reduce(on, condensed, Min{}), 1);
  }

  const int side = 65540;
  const Floats square("square", side, side);
  const auto part = Kokkos::subview(condensed, std::pair(std::int64_t{0}, condensed_size(side)));
  for (const int d : {1, 32}) {
    cdist(on, line(side, d), line(side, d), square);
    EXPECT_EQ(at(square, side - 1, 2), side - 3);
    squareform(on, square, part);
    EXPECT_EQ(at(part, condensed_index(side, side - 9, side - 2)), 7);
    Kokkos::deep_copy(square, 0);
    squareform(on, part, square);
    EXPECT_EQ(at(square, side - 1, 2), side - 3);
  }
}

TEST_F(Past32Bits, Points) {
  const Floats x = zeros_then_five(256);
  const std::int64_t last = std::int64_t(x.extent(0)) - 1;
  const Kokkos::View<float**, Kokkos::LayoutStride> fives(
      &x.data()[x.size() - 256], Kokkos::LayoutStride(x.extent(0), 0, 256, 1));
  const Kokkos::View<float*> list("list", x.extent(0));
  paired_distances(on, x, fives, list);
  EXPECT_EQ(reduce(on, list, ArgMin{}), last);

  for (const int n : {1, 64}) {
    const auto queries = Kokkos::subview(fives, std::pair(0, n), Kokkos::ALL);
    const Kokkos::View<int**> indices("indices", n, 2);
    knn(on, queries, x, indices, Floats("distances", n, 2));
    EXPECT_EQ(at(indices, n - 1, 0), last);
    EXPECT_EQ(at(indices, n - 1, 1), 0);
    EXPECT_EQ(host_list(radius_neighbors(on, queries, x, 1).graph.entries),
              std::vector(n, int(last)));
  }
}

TEST_F(Past32Bits, Graphs) {
  const int n = 46400;
  for (const int d : {3, 8}) {
    const auto graph = radius_graph(on, line(n, d), n);
    EXPECT_EQ(graph.nnz(), std::size_t{n} * (n - 1));
    EXPECT_EQ(at(graph.graph.entries, graph.nnz() - 2), n - 3);
    EXPECT_EQ(at(graph.values, graph.nnz() - 2), 2);
  }
}

TEST_F(Past32Bits, ReductionsAndTransforms) {
  const Floats x = zeros_then_five(256);
  const std::int64_t n = x.extent(0);
  transform(on, x, x, x, Multiply{});
  EXPECT_EQ(reduce(on, x, ArgMax{}), std::int64_t(x.size()) - 1);

  const Kokkos::View<float*> rows("rows", n);
  reduce(on, x, rows, Sum{}, Axis{1});
  EXPECT_EQ(at(rows, n - 1), 25);
  const Floats columns("columns", 2, 256);
  const auto expect_last_column = [&] {
    EXPECT_EQ(at(columns, 1, 255), 25);
    Kokkos::deep_copy(columns, 0);
  };
  reduce(on, x, Kokkos::subview(columns, 1, Kokkos::ALL), Sum{}, Axis{0});
  expect_last_column();
  reduce(on, x, columns, Sum{}, Segments{device_list<int>(std::vector{0, 9, int(n)})});
  expect_last_column();
  const Kokkos::View<int*> labels("labels", n);
  Kokkos::deep_copy(Kokkos::subview(labels, n - 1), 1);
  reduce(on, x, columns, Sum{}, Groups{labels});
  expect_last_column();
}

TEST_F(Past32Bits, CellMoments) {
  const std::int64_t n = (1 << 27) + 1;
  const Kokkos::View<double**> bounds("bounds", n, 2);
  Kokkos::deep_copy(Kokkos::subview(bounds, n - 1, 1), infinity);
  const Kokkos::View<double**, Kokkos::LayoutRight> moments("moments", n, 32);
  cubic_cell_moments(on, bounds, Kokkos::View<double**>("coefficients", n, 4), moments,
                     Kokkos::View<CellStatus*>("status", n));
  EXPECT_NEAR(at(moments, n - 1, 3), 2, 1e-13);
  EXPECT_EQ(at(moments, 0, 3), 0);
}

}  // namespace
