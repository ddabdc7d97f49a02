#include "shares.hpp"
#include "support/errors.hpp"
#include "support/lists.hpp"
#include "support/scarcity.hpp"
#include "support/table.hpp"

namespace {

using namespace metrikos;

class Errors : public Ranks {
 protected:
  /// Of a search with these sizes, on this rank.
  template <class Metric = Euclidean>
  std::string refusal(int rows, int d, int k, int result_rows, const Metric& metric = {}) {
    const DeviceTable<DefaultSpace, float> points(rows, d);
    const DeviceTable<DefaultSpace, std::int64_t> indices(result_rows, k);
    const DeviceTable<DefaultSpace, float> distances(result_rows, k);
    return refusal_of([&] {
      mpi::knn_graph(comm, context, points.view(), indices.view(), distances.view(), metric);
    });
  }

  bool is_last = rank + 1 == size;
  std::string last = std::to_string(size - 1);
};

TEST_P(Errors, OnOneRankAreThrownOnAll) {
  EXPECT_EQ(refusal(4, 3, 2, is_last ? 5 : 4),
            "metrikos::mpi::knn_graph: points has 4 rows but indices has 5 (on rank " + last + ")");
  EXPECT_EQ(refusal(4, 3, 2, 4), "accepted");
}

TEST_P(Errors, NameWhatTheRanksDisagreeOn) {
  if (size == 1) GTEST_SKIP();
  const auto difference = [&](const std::string& first, const std::string& other) {
    return "metrikos::mpi::knn_graph: rank 0 has " + first + " but rank " + last + " has " + other;
  };
  EXPECT_EQ(refusal(4, is_last ? 2 : 3, 2, 4), difference("d = 3", "d = 2"));
  EXPECT_EQ(refusal(4, 3, is_last ? 1 : 2, 4), difference("k = 2", "k = 1"));
  EXPECT_EQ(is_last ? refusal(4, 3, 2, 4, Cosine{}) : refusal(4, 3, 2, 4),
            difference("metric = Euclidean", "metric = Cosine"));
  EXPECT_EQ(refusal(4, 3, 2, 4, Periodic{Euclidean{}, Box{1, is_last ? 2.5 : 2, 3}}),
            difference("a box length = 2", "a box length = 2.5"));
}

// It stops at the exchange of terms, since weighted kernels take long to compile.
TEST_P(Errors, SeeThatTheRanksHaveOtherWeights) {
  if (size == 1) GTEST_SKIP();
  const auto refusal_with = [&](const std::vector<float>& values) {
    const DeviceTable<DefaultSpace, float> table(table_from<float>(
        3, 2, [&](auto k, auto column) { return column == 0 ? values[k] : rank; }));
    const Weighted metric{Euclidean{}, Kokkos::subview(table.view(), Kokkos::ALL, 0)};
    detail::Call<DefaultSpace> call("test", context);
    detail::Agreement ranks(comm, "test");
    return refusal_of([&] {
      ranks.guarding([&] { add_metric(call, ranks, Periodic{metric, Box{1, 1, 1}}); });
    });
  };
  EXPECT_EQ(refusal_with({is_last ? -0.0F : 0.0F, 1, 2}), "accepted");
  const std::string message = is_last ? refusal_with({0, 2, 1}) : refusal_with({0, 1, 2});
  EXPECT_NE(message.find("rank " + last + " has a hash of the weights"), std::string::npos)
      << message;
}

TEST_P(Errors, RefuseARadiusPastHalfTheBoxOnAnyRank) {
  const DeviceTable<DefaultSpace, double> points(2, 3);
  const Box box{2, 3, 4};
  const auto radii = device_list<double>(std::vector{1.0, is_last ? 1.5 : 1});
  const auto graph_of = [&](const auto& radius, const Periodic<Euclidean>& metric) {
    return refusal_of([&] { mpi::radius_graph(comm, context, points.view(), radius, metric); });
  };
  const std::string refused = graph_of(radii, {{}, box});
  EXPECT_EQ(
      refused.find("metrikos::mpi::radius_graph: the largest radius is 1.5, but may be at most 1:"),
      0U)
      << refused;
  EXPECT_NE(refused.find("(on rank " + last), std::string::npos);
  EXPECT_NE(graph_of(1.5, {{}, box}), "accepted");
  EXPECT_EQ(graph_of(radii, {{}, box, NearestImage{}}), "accepted");
  EXPECT_EQ(graph_of(1.0, is_last ? Periodic{Euclidean{}, box, NearestImage{}}
                                  : Periodic{Euclidean{}, box}) == "accepted",
            size == 1);
}

TEST_P(Errors, JudgeSizesByTheJoinedData) {
  EXPECT_EQ(refusal(2, 3, 2 * size - 1, 2), "accepted");
  EXPECT_EQ(refusal(2, 3, 2 * size, 2), "metrikos::mpi::knn_graph: k is " +
                                            std::to_string(2 * size) + " but there are only " +
                                            std::to_string(2 * size - 1) + " other points");
  const DeviceTable<DefaultSpace, double> none(0, 3);
  EXPECT_EQ(refusal_of([&] { mpi::reduce(comm, context, none.view(), SkipNaN{ArgMax{}}); }),
            "metrikos::mpi::reduce: an axis without values has no minimum or maximum");
}

TEST_P(Errors, RefuseToKeepTheSharedAxis) {
  const DeviceTable<DefaultSpace, double> x(3, 3);
  const Kokkos::View<double*> out("out", 3);
  EXPECT_EQ(refusal_of([&] { mpi::reduce(comm, context, x.view(), out, Variance{}, Axis{1}); }),
            "metrikos::mpi::reduce: the ranks share axis 0, so it must be among those that are "
            "reduced (on rank 0)");
  EXPECT_EQ(
      refusal_of([&] { mpi::reduce(MPI_COMM_NULL, context, x.view(), out, Variance{}, Axis{0}); }),
      "metrikos::mpi::reduce: the communicator is MPI_COMM_NULL");
}

TEST_P(Errors, SeeThatOnlySomeRanksWantIndices) {
  if (size == 1) GTEST_SKIP();
  const DeviceTable<DefaultSpace, double> x(3, 3);
  const Kokkos::View<double*> values("values", 3);
  const Kokkos::View<std::int64_t*> indices("indices", 3);
  const std::string message = refusal_of([&] {
    rank == 0 ? mpi::reduce(comm, context, x.view(), values, indices, SkipNaN{Max{}}, Axis{0})
              : mpi::reduce(comm, context, x.view(), values, SkipNaN{Max{}}, Axis{0});
  });
  EXPECT_NE(message.find("rank 1 has the type of indices = void"), std::string::npos) << message;
}

TEST_P(Errors, InTheMiddleOfPassingBlocksReachEveryRank) {
  settings().block_bytes = 100;
  const DeviceTable<DefaultSpace, float> points(20, 4);
  detail::Call<DefaultSpace> call("test", context);
  detail::Agreement ranks(comm, "test");
  ranks.conclude(20, 20);
  const auto fail = [&](const auto&... /*block*/) {
    if (is_last) throw std::length_error("no room");
  };
  std::string message;
  try {
    for_each_block(call, ranks, detail::matrix_of<const float>(points.view()),
                   if_it_has_queries(ranks), fail, fail);
  } catch (const std::length_error& error) {
    message = error.what();
  }
  EXPECT_EQ(message, "no room (on rank " + last + ")");
}

TEST_P(Errors, ThatOnlyARankWithRowsCanSeeReachEveryRank) {
  // The row is refused before it is read, so it needs no values.
  const Kokkos::View<std::uint64_t**> bits(Kokkos::view_alloc(Kokkos::WithoutInitializing, "bits"),
                                           is_last ? 1 : 0, 1 << 25);
  const Kokkos::View<float**> out("out", bits.extent(0), 1);
  EXPECT_EQ(refusal_of([&] { mpi::cdist(comm, context, bits, bits, out, BitHamming{}); }),
            "metrikos::mpi::cdist: rows of 33554432 columns have 2^31 bits or more, which is too "
            "many to count" +
                (size == 1 ? "" : " (on rank " + last + ")"));
}

TEST_P(Errors, OfAnyTypeAfterTheFirstExchangeReachEveryRank) {
  const auto throw_on_last = [&](const auto& error) {
    detail::Agreement ranks(comm, "test");
    ranks.guarding([&] {
      ranks.conclude(0);
      if (is_last) throw error;
    });
  };
  EXPECT_THROW(throw_on_last(std::invalid_argument("late")), std::invalid_argument);
  EXPECT_THROW(throw_on_last(1), std::runtime_error);
}

TEST_P(Errors, OfAnyAllocationOnOneRankReachAllAndLeaveTheContextUsable) {
  using On = Context<DefaultSpace>;
  const DeviceTable<DefaultSpace, float> near(normal_table<float>(60, 3, rank));
  const DeviceTable<DefaultSpace, float> far(normal_table<float>(60, 9, rank), Layout::left);
  const DeviceTable<DefaultSpace, double> wide(normal_table<double>(60, 40, rank));
  const DeviceTable<DefaultSpace, std::int64_t> indices(60, 2);
  const DeviceTable<DefaultSpace, float> distances(60, 2);
  const DeviceTable<DefaultSpace, float> all(60, std::int64_t{60} * size);
  const DeviceTable<DefaultSpace, double> square(40, 40);
  const Kokkos::View<double*, Kokkos::HostSpace> edges("edges", 2);
  edges(1) = 2;
  const Kokkos::View<std::int64_t*> counts("counts", 1);

  std::vector<std::function<void(const On&)>> calls{
      [&](const On& on) { mpi::reduce(comm, on, wide.view(), SkipNaN{ArgMax{}}); },
      [&](const On& on) { mpi::covariance(comm, on, wide.view(), square.view()); },
      [&](const On& on) { mpi::cdist(comm, on, far.view(), far.view(), all.view(), Manhattan{}); }};
  for (const auto& x : {near.view(), far.view()}) {
    calls.emplace_back(
        [&, x](const On& on) { mpi::knn_graph(comm, on, x, indices.view(), distances.view()); });
    calls.emplace_back([&, x](const On& on) { mpi::radius_graph(comm, on, x, 2.0); });
    calls.emplace_back([&, x](const On& on) { mpi::pair_histogram(comm, on, x, edges, counts); });
  }

  int failures = 0;
  for (const auto& call : calls) {
    for (int granted = 0, has_refused = 1; has_refused != 0; ++granted, failures += has_refused) {
      const Scarcity scarcity(is_last ? granted : -1);
      const On on{DefaultSpace()};
      bool has_thrown = false;
      try {
        call(on);
      } catch (const std::exception&) {
        has_thrown = true;
      }
      has_refused = int(scarcity.has_refused());
      MPI_Bcast(&has_refused, 1, MPI_INT, size - 1, comm);
      EXPECT_EQ(has_thrown, has_refused != 0);
      if (has_thrown) call(on);
      on.release();
      EXPECT_TRUE(scarcity.temporaries.empty());
    }
  }
  EXPECT_GT(failures, 20);
}

INSTANTIATE_TEST_SUITE_P(Settings, Errors, testing::Bool());

}  // namespace
