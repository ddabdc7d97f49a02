#include "shares.hpp"
#include "support/draws.hpp"
#include "support/full_sort.hpp"
#include "support/lists.hpp"

namespace {

using namespace metrikos;

class Searches : public Ranks {
 protected:
  /// Each search and count across the ranks equals that of one process.
  template <class T, class Metric>
  void expect_joined(const Table<T>& table, double radius, const Metric& metric, int k = 5) {
    const Points<T> points(table, all_layouts[rank % 3]);
    const auto all = points.view();
    const auto own = own_rows(all);
    const auto nearest = [&](const auto& queries, const auto& search) {
      return written_by<float, std::int64_t>(queries.extent(0), k, search);
    };

    const auto queries = own_rows(all, 0);
    EXPECT_TRUE(are_equal(nearest(queries,
                                  [&](auto indices, auto distances) {
                                    mpi::knn(comm, context, queries, own, indices, distances,
                                             metric);
                                  }),
                          own_part(nearest(all,
                                           [&](auto indices, auto distances) {
                                             knn(context, all, all, indices, distances, metric);
                                           }),
                                   0)));
    EXPECT_TRUE(are_equal(nearest(own,
                                  [&](auto indices, auto distances) {
                                    mpi::knn_graph(comm, DefaultSpace(), own, indices, distances,
                                                   metric);
                                  }),
                          own_part(nearest(all, [&](auto indices, auto distances) {
                            knn_graph(context, all, indices, distances, metric);
                          }))));

    const auto graph = mpi::radius_graph(comm, context, own, radius, metric);
    EXPECT_EQ(graph.numCols(), table.rows);
    EXPECT_TRUE(
        are_equal(rows_of(graph), own_part(rows_of(radius_graph(context, all, radius, metric)))));

    std::vector<double> radii(table.rows);
    for (std::size_t i = 0; i < radii.size(); ++i)
      radii[i] = i == 7 ? nan_value : radius * double(i % 3);
    EXPECT_TRUE(are_equal(
        rows_of(
            mpi::radius_graph(comm, context, own, device_list<double>(own_part(radii)), metric)),
        own_part(rows_of(radius_graph(context, all, device_list<double>(radii), metric)))));

    const Kokkos::View<double*, Kokkos::HostSpace> edges("edges", 5);
    for (int edge = 0; edge < 5; ++edge) edges(edge) = edge * radius / 4;
    const Kokkos::View<std::int64_t*> counts("counts", 4);
    const Kokkos::View<std::int64_t*> expected("expected", 4);
    mpi::pair_histogram(comm, context, own, edges, counts, metric);
    pair_histogram(context, all, edges, expected, metric);
    EXPECT_EQ(host_list(counts), host_list(expected));
  }
};

/// In a cube of side 12, in the order of the first coordinate. Whole numbers make ties.
Table<float> slabs(int rows, int d, double grain = 1) {
  const auto z = tied_table<float>(rows, d, 1, unsigned(12 / grain));
  return table_from<float>(rows, d, [&](auto i, auto k) {
    return grain * (k == 0 ? std::floor(12 / grain * double(i) / rows) : z(i, k));
  });
}

TEST_P(Searches, PassBlocksOfLongRows) {
  expect_joined(tied_table<float>(300, 9, 1), 2, Euclidean{});
  expect_joined(normal_table<float>(200, 3, 1), 0.01, Cosine{}, 150);
}

TEST_P(Searches, SendHalosInFewDimensions) {
  expect_joined(slabs(3000, 3), 1, Euclidean{});
  expect_joined(slabs(200, 1, 0.01), 0.1, Euclidean{}, 120);
  const Box boxes[]{Box{12, 12, 0}, Box::triclinic({12, 0, 0}, {5, 12, 0}, {-3, 4, 12})};
  for (const Box& box : boxes) {
    expect_joined(slabs(700, 3), 2, Periodic{Euclidean{}, box});
    expect_joined(slabs(2500, 3, 0.001), 1.1, Periodic{Euclidean{}, box});
  }
}

TEST_P(Searches, AreExactWithPointsThatAreFarOrNotFinite) {
  for (const double odd : {nan_value, infinity, 3e38}) {
    Table<float> points = slabs(100, 3);
    points(3, 1) = points(99, 0) = float(odd);
    expect_joined(points, 2, Euclidean{});
    expect_joined(points, 1e300, Euclidean{}, 99);
  }
}

TEST_P(Searches, DrawnAtRandom) {
  for (int round = 0; round < 4; ++round) {
    Draws draws(round);
    const std::int64_t n = 8 + draws.size("n", 600);
    const int k = int(draws.size("k", double(n - 1) / 4));
    const int d = int(draws.size("d", draws.one_in(3) ? 40 : 3));
    const auto points = draws.one_in(2) ? slabs(int(n), d, 0.25) : draws.points<float>(n, d);
    SCOPED_TRACE(draws.notes());
    expect_joined(points, draws.uniform(0, 2), Euclidean{}, k);
  }
}

TEST_P(Searches, FallBackToBlocksIfTheRanksPointsAreMixed) {
  settings().halo_bytes = 0;
  expect_joined(tied_table<float>(600, 3, 1, 9), 1.5, Euclidean{});
}

TEST_P(Searches, SendNothingToARankThatIsOutOfReach) {
  // Each rank has a line of 100 points, and its first is next to the last of the rank before.
  const Points<float> own(
      table_from<float>(100, 2, [&](auto i, auto k) { return k * (100 * rank + i); }));
  settings().longest_message = 1 << 30;
  const auto graph = mpi::radius_graph(comm, context, own.view(), 1);
  const int neighbors = int(rank > 0) + int(rank + 1 < size);
  EXPECT_EQ(graph.nnz(), std::size_t(2 * 99 + neighbors));
  EXPECT_EQ(mpi::traffic(comm).messages, 3 * neighbors);
  EXPECT_EQ(mpi::traffic(comm).bytes, (8 + 2 * 4 + 8) * neighbors);
}

TEST_P(Searches, FillEachRanksRowsOfADistanceMatrix) {
  const Points<float> x(normal_table<float>(40, 7, 1));
  const Points<float> y(normal_table<float>(333, 7, 2), Layout::left);
  const auto own = own_rows(x.view(), 0);
  const Points<float> out(own.extent(0), 333, all_layouts[rank % 3]);
  const Points<float> expected(own.extent(0), 333);
  mpi::cdist(comm, context, own, own_rows(y.view()), out.view(), Manhattan{});
  cdist(context, own, y.view(), expected.view(), Manhattan{});
  EXPECT_EQ(out.download().values, expected.download().values);
}

INSTANTIATE_TEST_SUITE_P(Settings, Searches, testing::Bool());

}  // namespace
