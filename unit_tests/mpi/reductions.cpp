#include "reduction/user_reducers.hpp"
#include "shares.hpp"
#include "support/lists.hpp"
#include "support/table.hpp"

namespace {

using namespace metrikos;
using Numbers = DeviceTable<DefaultSpace, double>;

TEST_P(Ranks, MergeMomentsFarFromZero) {
  const auto table = normal_table<double>(1003, 70, 1, 1e9);
  const Numbers x(table, rank % 2 == 0 ? Layout::right : Layout::left);
  const Kokkos::View<double*> out("out", 70);
  mpi::reduce(comm, context, own_rows(x.view()), out, Variance{1}, Axis{0});
  const std::vector<double> variances = host_list(out);
  EXPECT_TRUE(is_same_everywhere(variances));
  for (int j = 0; j < 70; ++j) {
    reference::Values column(1003);
    for (int i = 0; i < 1003; ++i) column[i] = table(i, j);
    EXPECT_TRUE(is_relatively_near(variances[j], reference::central_moment(column, 2) * 1003 / 1002,
                                   32 * epsilon<double>));
  }
}

TEST_P(Ranks, GiveTheBitsOfOneProcessForAReproducibleSum) {
  const auto z = normal_table<double>(5000, 2, 1);
  const Numbers x(table_from<double>(
      5000, 2, [&](auto i, auto k) { return std::ldexp(z(i, k), int(i * 37 % 200) - 100); }));
  EXPECT_EQ(mpi::reduce(comm, DefaultSpace(), own_rows(x.view(), 0), ReproducibleSum{}),
            reduce(context, x.view(), ReproducibleSum{}));
}

TEST_P(Ranks, CountIndicesThroughAllTheRows) {
  // Column 0 ties everywhere, 1 has a late maximum twice, and 2 is NaN until its last row.
  const Numbers x(table_from<double>(100, 3, [](auto i, auto k) {
    return k == 0 ? 1 : k == 1 ? double(i == 60 || i == 99) * 5 : i < 99 ? nan_value : 0;
  }));
  const auto own = own_rows(x.view(), 0);
  const Kokkos::View<double*> values("values", 3);
  const Kokkos::View<std::int64_t*> indices("indices", 3);
  mpi::reduce(comm, context, own, values, indices, SkipNaN{Max{}}, Axis{0});
  EXPECT_EQ(host_list(values), (std::vector<double>{1, 5, 0}));
  EXPECT_EQ(host_list(indices), (std::vector<std::int64_t>{0, 60, 99}));
  EXPECT_EQ(mpi::reduce(comm, context, own, SkipNaN{ArgMax{}}), 60 * 3 + 1);

  const Numbers ones(table_from<double>(100, 3, [](auto, auto) { return 1; }));
  EXPECT_EQ(mpi::reduce(comm, context, own_rows(ones.view()), Census{}).index_sum, 300 * 299 / 2);
}

TEST_P(Ranks, KeepSeveralAxesWhateverTheirLayouts) {
  const auto list = device_list<double>(normal_list<double>(9 * 4 * 3, 1));
  const Kokkos::View<double***, Kokkos::LayoutRight> joined(list.data(), 9, 4, 3);
  const auto own = Kokkos::subview(joined, share_of(9), Kokkos::ALL, Kokkos::ALL);
  const Numbers expected(4, 3);
  const Numbers out(4, 3, all_layouts[rank % 3]);
  reduce(context, joined, expected.view(), ReproducibleSum{}, Axis{0});
  mpi::reduce(comm, context, own, out.view(), ReproducibleSum{}, Axis{-3});
  EXPECT_EQ(out.download().values, expected.download().values);
}

TEST_P(Ranks, FindTheCovarianceOfTheJoinedRows) {
  for (const int d : {3, 40}) {
    const Numbers x(normal_table<double>(700, d, 1, 1e8));
    const Numbers expected(d, d);
    const Numbers out(d, d);
    covariance(context, x.view(), expected.view(), 1);
    mpi::covariance(comm, context, own_rows(x.view()), out.view(), 1);
    const std::vector<double> actual = out.download().values;
    const std::vector<double> wanted = expected.download().values;
    EXPECT_TRUE(is_same_everywhere(actual));
    for (int e = 0; e < d * d; ++e) EXPECT_NEAR(actual[e], wanted[e], 32 * epsilon<double>);
  }
}

INSTANTIATE_TEST_SUITE_P(Settings, Ranks, testing::Bool());

}  // namespace
