// Segments and Groups.
#include <algorithm>
#include <numeric>

#include "support/lists.hpp"
#include "user_reducers.hpp"

namespace {

using namespace metrikos;
using detail::Index;
using Rows = std::vector<Index>;

/// Whole numbers, so that their sums are exact in any order.
struct Data {
  Data(Index rows, Index width) : columns(width), values(rows * width) {
    std::minstd_rand random(1);
    for (double& value : values) value = double(random() % 1000);
    list = device_list<double>(values);
  }

  auto matrix() const { return as_matrix(list, columns); }

  void expect_census(const std::vector<Census::Result>& results,
                     const std::vector<Rows>& members) const {
    for (std::size_t i = 0; i < results.size(); ++i) {
      const Rows& rows = members[i / columns];
      double squares = 0;
      for (const Index row : rows) squares += std::pow(values[row * columns + i % columns], 2);
      ASSERT_EQ(results[i].count, Index(rows.size())) << "output " << i;
      ASSERT_EQ(results[i].index_sum, std::accumulate(rows.begin(), rows.end(), Index{0}))
          << "output " << i;
      if (!rows.empty()) {
        ASSERT_EQ(results[i].mean_square, squares / double(rows.size())) << "output " << i;
      }
    }
  }

  template <class Domain>
  void expect_census_over(const Domain& domain, const std::vector<Rows>& members) const {
    const Kokkos::View<Census::Result*> out("out", members.size() * columns);
    reduce(DefaultSpace(), matrix(), as_matrix(out, columns), Census{}, domain);
    expect_census(host_list(out), members);
  }

  Index columns;
  std::vector<double> values;
  Kokkos::View<double*, DefaultSpace::memory_space> list;
};

std::vector<Rows> rows_between(const Rows& offsets, Index rows) {
  std::vector<Rows> members(offsets.size() - 1);
  for (std::size_t s = 0; s < members.size(); ++s) {
    for (Index i = std::max<Index>(offsets[s], 0); i < std::min(offsets[s + 1], rows); ++i)
      members[s].push_back(i);
  }
  return members;
}

/// Mostly short segments, some empty, and two that hold most of the rows.
Rows uneven_offsets(Index rows) {
  std::minstd_rand random(2);
  Rows offsets{1};
  for (Index s = 0; offsets.back() < rows; ++s) {
    const Index length = s == 3 ? rows / 2 : s == 9 ? rows / 4 : Index(random() % 20);
    offsets.push_back(std::min(offsets.back() + length, rows));
  }
  return offsets;
}

Rows wild_offsets(Index rows) {
  return {-5, rows / 2, 3, 2 * rows, 0, INT64_MAX, 0, rows, INT64_MIN, rows, 7, rows, 9};
}

TEST(Segments, OfVeryDifferentLengths) {
  for (const auto& [rows, columns] : {std::pair(150, 1), {200003, 1}, {40001, 3}, {3001, 131}}) {
    const Rows offsets = uneven_offsets(rows);
    Data(rows, columns)
        .expect_census_over(Segments{device_list<int>(offsets)}, rows_between(offsets, rows));
  }
}

TEST(Segments, AreClampedToTheRowsWhateverTheOffsets) {
  for (const Index rows : {0, 100, 100003}) {
    const Rows offsets = wild_offsets(rows);
    Data(rows, 2).expect_census_over(Segments{device_list<Index>(offsets)},
                                     rows_between(offsets, rows));
  }
}

TEST(Segments, WithTheGpusKernelsInSmallTeams) {
  using namespace detail;
  const Index rows = 700;
  for (const Rows& offsets : {uneven_offsets(rows), wild_offsets(rows)}) {
    for (const Index columns : {1, 3}) {
      const Data data(rows, columns);
      const auto count = Index(offsets.size()) - 1;
      const auto list = device_list<Index>(offsets);
      const Kokkos::View<Census::Result*> out("out", count * columns);
      const Argument output = argument("out", as_matrix(out, columns));
      const auto problem = problem_of(Elements<double>{data.list.data()}, UserFormula<Census>{},
                                      ValueSink<Census::Result>{out.data()},
                                      {argument("x", data.matrix())}, {output, output}, 1, true);
      Call<DefaultSpace> call("forced", DefaultSpace());
      reduce_segments<LaneWalk>(call, problem, {{0, 0, columns}},
                                {IntegerList(vector_of<const Index>(list)), count, rows, nullptr},
                                shrunk_tuning(std::min(int(DefaultSpace().concurrency()), 8)));
      data.expect_census(host_list(out), rows_between(offsets, rows));
    }
  }
}

TEST(Segments, GiveNanAndMinusOneForAnEmptyExtreme) {
  const auto x = device_list<float>(std::vector<float>{4, 9, 1, 8, 8});
  const Kokkos::View<float*> values("values", 3);
  const Kokkos::View<Index*> indices("indices", 3);
  reduce(DefaultSpace(), x, values, indices, Max{},
         Segments{device_list<std::size_t>(Rows{0, 2, 2, 5})});
  EXPECT_EQ(host_list(indices), (Rows{1, -1, 3}));
  EXPECT_EQ(host_list(values)[2], 8);
  EXPECT_TRUE(std::isnan(host_list(values)[1]));
}

TEST(Groups, InAnyOrderWithLabelsToSkip) {
  std::minstd_rand random(3);
  for (const auto& [rows, groups, columns] :
       {std::tuple(0, 2, 1), {50, 256, 2}, {120001, 3, 1}, {60001, 70000, 3}}) {
    Rows labels(rows);
    std::vector<Rows> members(groups);
    for (Index i = 0; i < rows; ++i) {
      labels[i] = i % 2 == 0    ? 1
                  : i % 11 == 0 ? (Index{1} << 32) + 1
                                : Index(random() % (groups + 2)) - 1;
      if (0 <= labels[i] && labels[i] < groups) members[labels[i]].push_back(i);
    }
    Data(rows, columns).expect_census_over(Groups{device_list<Index>(labels)}, members);
  }
}

TEST(Groups, RepeatTheirBitsAtAnyThreadCount) {
  const auto x = device_list<double>(normal_list<double>(200003, 1));
  const auto labels = device_list<std::int8_t>(normal_list<double>(200003, 2, 0, 2));
  const auto sums = [&](const auto& on) {
    const Kokkos::View<double*> out("out", 5);
    reduce(on, x, out, Sum{}, Groups{labels});
    return host_list(out);
  };
  const auto first = sums(DefaultSpace());
  for (int repeat = 0; repeat < 5; ++repeat) EXPECT_EQ(sums(DefaultSpace()), first);
#ifdef METRIKOS_TESTS_SERIAL_TOO
  EXPECT_EQ(sums(Kokkos::Serial()), first);
#endif
}

}  // namespace
