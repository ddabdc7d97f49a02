#include "expectations.hpp"
#include "support/errors.hpp"
#include "support/tool_events.hpp"

namespace {

using namespace metrikos;

TEST(CellBatches, NameEachCauseAndDisturbNoOtherCell) {
  const std::vector<std::pair<CubicCell, CellStatus>> cases{
      {{1, 0, 0, 0, 0, 0}, CellStatus::invalid_interval},
      {{nan_value, 0, 0, 0, 0, 0}, CellStatus::invalid_interval},
      {{0, nan_value, 0, 0, 0, 0}, CellStatus::invalid_interval},
      {{1, 0, 0, 0, infinity, 0}, CellStatus::nonfinite_coefficient},
      {{1, 1, nan_value, 0, 0, 0}, CellStatus::nonfinite_coefficient},
      {{1, 3, -1.6e308, 0.8e308, 0, 0}, CellStatus::nonfinite_exponent},
      {{0, 3, -1e20, 1e20, 0, 0}, CellStatus::not_converged},
      // These are zero.
      {{2, 2, 1, 1, 1, 1}, CellStatus::ok},
      {{infinity, infinity, 1, 1, 1, 1}, CellStatus::ok},
      {{1, 2, 1e308, 1e308, 1e308, 1e308}, CellStatus::ok},
      {{50, infinity, 0, 0, 0, 1e308}, CellStatus::ok},
      {{-infinity, infinity, 100, 0, 1, 0}, CellStatus::ok}};
  Cells cells;
  for (const auto& [cell, status] : cases) cells.push_back(cell);
  const Integrated batch = integrated(cells, 4);
  for (std::size_t i = 0; i < cases.size(); ++i) {
    Kokkos::Array<double, 5> alone{};
    EXPECT_EQ(cubic_cell_moments(cells[i], alone), cases[i].second) << i;
    EXPECT_EQ(batch.status[i], cases[i].second) << i;
    for (int k = 0; k <= 4; ++k) {
      for (const double moment : {alone[k], batch.row(i)[k]})
        EXPECT_TRUE(cases[i].second == CellStatus::ok ? moment == 0 : std::isnan(moment)) << i;
    }
  }
}

TEST(CellBatches, HaveTheSameBitsInAnyCompanyAndAtAnyThreadCount) {
  const Cells cells = hostile_cells(700, 3);
  const Integrated together = integrated(cells, 15);
  const auto from_six_views = [](const auto& fields, const auto& moments, const auto& status) {
    const auto field = [&](int number) { return Kokkos::subview(fields, Kokkos::ALL, number); };
    cubic_cell_moments(DefaultSpace(), field(0), field(1), field(2), field(3), field(4), field(5),
                       moments, status);
  };
  EXPECT_EQ(written_by(cells, 15, Layout::left, from_six_views).moments.values,
            together.moments.values);
  for (std::size_t i = 0; i < cells.size(); i += 7)
    EXPECT_EQ(integrated({cells[i]}, 15).moments.values,
              std::vector(together.row(i), together.row(i + 1)))
        << i;
}

TEST(CellBatches, AllocateNothingWithAWarmContext) {
  const Context context{DefaultSpace()};
  const Kokkos::View<double* [2]> bounds("bounds", 9);
  const Kokkos::View<double* [4]> coefficients("coefficients", 9);
  const Kokkos::View<double**> moments("moments", 9, 3);
  const Kokkos::View<CellStatus*> status("status", 9);
  const auto call = [&] { cubic_cell_moments(context, bounds, coefficients, moments, status); };
  call();
  const std::string kernel = "for Metrikos::cubic_cell_moments::";
  EXPECT_EQ(
      tool_events_of(call),
      (std::vector<std::string>{"push Metrikos::cubic_cell_moments", kernel + "clear",
                                kernel + "whole", kernel + "panelled", kernel + "hard", "pop"}));
}

TEST(CellBatches, NameWhatIsWrong) {
  using Matrix = Kokkos::View<double**>;
  const auto refusal = [](const Matrix& bounds, const Matrix& coefficients, const Matrix& moments,
                          int statuses) {
    const std::string message = refusal_of([&] {
      cubic_cell_moments(DefaultSpace(), bounds, coefficients, moments,
                         Kokkos::View<CellStatus*>("status", statuses));
    });
    return message.substr(message.find(' ') + 1);
  };
  const Matrix two("two", 3, 2);
  const Matrix four("four", 3, 4);
  const Matrix out("out", 3, 1);
  EXPECT_EQ(refusal(four, four, out, 3), "bounds has 4 columns but needs 2");
  EXPECT_EQ(refusal(two, two, out, 3), "coefficients has 2 columns but needs 4");
  EXPECT_EQ(refusal(two, four, out, 2), "moments has 3 rows but status has 2");
  EXPECT_EQ(refusal(two, Matrix("c", 5, 4), out, 3), "coefficients has 5 rows but moments has 3");
  EXPECT_EQ(refusal(two, four, Matrix("m", 3, 34), 3),
            "moments has 34 columns but must have 1 to 33, for a degree of 0 to 32");
  EXPECT_NE(refusal(two, four, four, 3), "accepted");
  EXPECT_EQ(refusal(Matrix("b", 0, 2), Matrix("c", 0, 4), Matrix("m", 0, 5), 0), "accepted");
}

}  // namespace
