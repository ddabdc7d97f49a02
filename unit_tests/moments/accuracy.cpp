#include <sstream>

#include "expectations.hpp"

template <class Fields, class Moments, class Status>
struct OneCellKernel {
  Fields fields;
  Moments moments;
  Status status;

  KOKKOS_FUNCTION void operator()(int i) const {
    Kokkos::Array<double, 22> own;
    status(i) =
        metrikos::cubic_cell_moments(metrikos::CubicCell{fields(i, 0), fields(i, 1), fields(i, 2),
                                                         fields(i, 3), fields(i, 4), fields(i, 5)},
                                     own);
    for (int k = 0; k < 22; ++k) moments(i, k) = own[k];
  }
};

namespace {

using namespace metrikos;

template <class Fields, class Moments, class Status>
void one_by_one(const Fields& fields, const Moments& moments, const Status& status) {
  Kokkos::parallel_for("one by one", Kokkos::RangePolicy<DefaultSpace>(0, fields.extent(0)),
                       OneCellKernel<Fields, Moments, Status>{fields, moments, status});
}

void expect_accurate_every_way(const Cells& cells, const References& expected,
                               const std::vector<int>& degrees) {
  for (const int degree : degrees)
    EXPECT_TRUE(
        are_accurate(cells, integrated(cells, degree, all_layouts[degree / 3 % 3]), expected));
#ifdef METRIKOS_TESTS_SERIAL_TOO
  EXPECT_TRUE(are_accurate(cells, integrated<Kokkos::Serial>(cells, degrees.back()), expected));
#endif
  const auto in_a_kernel = [](const auto&... views) { one_by_one(views...); };
  EXPECT_TRUE(are_accurate(cells, written_by(cells, 21, Layout::right, in_a_kernel), expected));

  const auto by_teams = [](const auto& fields, const auto& moments, const auto& status) {
    detail::Call<DefaultSpace> call("forced", DefaultSpace());
    detail::CellBatch batch{
        {}, detail::matrix_of<double>(moments), detail::vector_of<CellStatus>(status)};
    for (int field = 0; field < 6; ++field)
      batch.fields[field] = detail::matrix_of<const double>(fields).transposed().row(field);
    detail::integrate_cells(call, batch, 0);
  };
  EXPECT_TRUE(
      are_accurate(cells, written_by(cells, degrees.back(), Layout::left, by_teams), expected));
}

TEST(CellAccuracy, MeetsTheReferenceTable) {
  auto file = open_data("cells/reference.csv");
  if (!file) GTEST_SKIP() << "set METRIKOS_DATA";
  Cells cells;
  References expected;
  std::string line;
  for (std::getline(*file, line); std::getline(*file, line);) {
    std::istringstream fields(line.substr(line.find(',') + 1));
    std::vector<long double> row;
    for (std::string field; std::getline(fields, field, ',');)
      row.push_back(std::strtod(field.c_str(), nullptr));
    ASSERT_EQ(row.size(), 51U);
    cells.push_back({double(row[0]), double(row[1]), double(row[2]), double(row[3]), double(row[4]),
                     double(row[5])});
    expected.push_back({{&row[7], &row[29]}, {row.begin() + 29, row.end()}, double(row[6])});

    // The table also vouches for the reference that the other tests use.
    const auto own = reference::CellIntegral::of(cells.back(), 21);
    const std::vector<double> rounded(own.moments.begin(), own.moments.end());
    EXPECT_LT(expected.back().share_of_error(rounded.data(), 22), 0.01) << line.substr(0, 60);
    EXPECT_NEAR(own.tolerance / expected.back().tolerance, 1, 0.06) << line.substr(0, 60);
  }
  ASSERT_EQ(cells.size(), 440U);
  expect_accurate_every_way(cells, expected, {9, 15, 21});
}

TEST(CellAccuracy, HoldsOnRandomHostileCells) {
  const Cells cells = hostile_cells(runs_large_tests() ? 30000 : 1000, 1);
  expect_accurate_every_way(cells, references_for(cells), {0, 3, 11, 12, 23, 24, 32});
}

TEST(CellAccuracy, HoldsAtTheEndsOfTheRange) {
  const Cells cells{{0, infinity, 0, 0, 0, 0},         {-infinity, infinity, 0, 1e200, 0, 0},
                    {-1, 1, 0, 0, 0, 1e308},           {-1, 1, 0, 0, -1e300, 0},
                    {38, infinity, 0, 0, 0, 0},        {-40.5, -40, 1, 0, 0, 0},
                    {0, 1e-300, 1, 1, 1, 1},           {1e-320, 3e-320, 0, 0, 0, 0},
                    {-1e308, 1e308, 37, 0, 0, 1e-300}, {1, std::nextafter(1.0, 2.0), 0, 1, 0, 0}};
  expect_accurate_every_way(cells, references_for(cells), {0, 32});

  const double root = std::sqrt(std::acos(-1.0) / 2);
  const Integrated half_line = integrated({cells[0]}, 2);
  EXPECT_NEAR(half_line.moments(0, 0), root, 1e-14);
  EXPECT_NEAR(half_line.moments(0, 1), 1, 1e-14);
  EXPECT_NEAR(half_line.moments(0, 2), root, 1e-14);
}

TEST(CellAccuracy, SplitCellsAddUpAndMirroredOnesFlip) {
  for (const CubicCell& cell : hostile_cells(60, 2)) {
    const auto& [left, right, c0, c1, c2, c3] = cell;
    const double cut = std::clamp(
        std::clamp(left, -3.0, 3.0) / 3 + std::clamp(right, -3.0, 3.0) / 1.5, left, right);
    const Integrated parts = integrated({{left, cut, c0, c1, c2, c3},
                                         {cut, right, c0, c1, c2, c3},
                                         {-right, -left, c0, -c1, c2, -c3}},
                                        9);
    std::vector<double> joined;
    std::vector<double> mirrored;
    for (int k = 0; k <= 9; ++k) {
      joined.push_back(parts.moments(0, k) + parts.moments(1, k));
      mirrored.push_back(k % 2 == 0 ? parts.moments(2, k) : -parts.moments(2, k));
    }
    const auto expected = reference::CellIntegral::of(cell, 9);
    EXPECT_LE(expected.share_of_error(joined.data(), 10), 1);
    EXPECT_LE(expected.share_of_error(mirrored.data(), 10), 1);
  }
}

}  // namespace
