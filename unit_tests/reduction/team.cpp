#include <algorithm>

#include "support/lists.hpp"
#include "user_reducers.hpp"

struct RowResults {
  double variance;
  double norm;
  std::int64_t place;
  Census::Result census;
  CountAndSum::Pair pair;
  double product;
};

struct RowsKernel {
  Kokkos::View<const double**, Kokkos::LayoutStride> x;
  Kokkos::View<RowResults**, Kokkos::LayoutRight> results;

  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<>::member_type& member) const {
    using namespace metrikos;
    const auto row = Kokkos::subview(x, member.league_rank(), Kokkos::ALL);
    team::reduce(member, row, StdDev{});  // It has the state of the next, and must not disturb it.
    results(member.league_rank(), member.team_rank()) = {
        team::reduce(member, row, Variance{}),        team::reduce(member, row, Norm{}),
        team::reduce(member, row, SkipNaN{ArgMin{}}), team::reduce(member, row, Census{}),
        team::reduce(member, row, CountAndSum{}),     team::reduce(member, row, Product{})};
  }
};

TEST(TeamReduce, GivesEveryThreadTheResult) {
  const int rows = 3;
  for (const int size : default_is_host ? std::vector{1, 3, 4} : std::vector{1, 7, 32, 96, 100}) {
    if (size > DefaultSpace().concurrency()) continue;
    for (const int length : {2, 5003}) {
      const auto values = normal_list<double>(std::size_t{rows} * length, 1, 1e9);
      const auto list = device_list<double>(values);
      const RowsKernel kernel{metrikos::transposed(as_matrix(list, rows)),
                              decltype(kernel.results)("results", rows, size)};
      Kokkos::parallel_for("rows", Kokkos::TeamPolicy<>(rows, size), kernel);

      const std::vector<RowResults> results = host_list(kernel.results);
      for (int i = 0; i < rows * size; ++i) {
        reference::Values own(length);
        for (int k = 0; k < length; ++k) own[k] = values[k * rows + i / size];
        const long double squares = reference::sum(own, own);
        ASSERT_TRUE(is_relatively_near(results[i].variance, reference::central_moment(own, 2),
                                       32 * epsilon<double>))
            << size;
        ASSERT_TRUE(is_relatively_near(results[i].norm, std::sqrt(squares), 8 * epsilon<double>));
        ASSERT_EQ(results[i].place, std::min_element(own.begin(), own.end()) - own.begin());
        ASSERT_EQ(results[i].census.index_sum, length * (length - 1) / 2);
        ASSERT_EQ(results[i].pair[0], length);
        ASSERT_EQ(results[i].product, length == 2 ? double(own[0]) * double(own[1]) : infinity);
      }
    }
  }
}
