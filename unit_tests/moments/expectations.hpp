#pragma once

#include <vector>

#include <gtest/gtest.h>

#include <metrikos/moments.hpp>

#include "support/random_cells.hpp"
#include "support/reference_cells.hpp"
#include "support/spaces.hpp"
#include "support/table.hpp"

using Cells = std::vector<metrikos::CubicCell>;
using References = std::vector<reference::CellMoments>;

struct Integrated {
  Table<double> moments;
  std::vector<metrikos::CellStatus> status;

  const double* row(std::size_t i) const { return moments.values.data() + i * moments.columns; }
};

/// What `call(cells, moments, status)` writes. The cells are a matrix of six columns.
template <class Space = DefaultSpace, class Call>
Integrated written_by(const Cells& cells, int degree, Layout layout, const Call& call) {
  const auto n = std::int64_t(cells.size());
  const DeviceTable<Space, double> fields(
      table_from<double>(n, 6,
                         [&](auto i, auto field) {
                           const auto& [left, right, c0, c1, c2, c3] = cells[i];
                           return std::array{left, right, c0, c1, c2, c3}[field];
                         }),
      layout);
  const DeviceTable<Space, double> moments(n, degree + 1, layout);
  const DeviceTable<Space, metrikos::CellStatus> status(n, 1, layout);
  call(fields.view(), moments.view(), Kokkos::subview(status.view(), Kokkos::ALL, 0));
  return {moments.download(), status.download().values};
}

template <class Space = DefaultSpace>
Integrated integrated(const Cells& cells, int degree, Layout layout = Layout::right) {
  return written_by<Space>(
      cells, degree, layout, [](const auto& fields, const auto& moments, const auto& status) {
        metrikos::cubic_cell_moments(Space(), Kokkos::subview(fields, Kokkos::ALL, std::pair(0, 2)),
                                     Kokkos::subview(fields, Kokkos::ALL, std::pair(2, 6)), moments,
                                     status);
      });
}

inline testing::AssertionResult are_accurate(const Cells& cells, const Integrated& actual,
                                             const References& expected) {
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const double share = expected[i].share_of_error(actual.row(i), actual.moments.columns);
    if (actual.status[i] == metrikos::CellStatus::ok && share <= 1) continue;
    const auto& [left, right, c0, c1, c2, c3] = cells[i];
    return testing::AssertionFailure()
           << "cell " << i << ", {" << left << ", " << right << ", " << c0 << ", " << c1 << ", "
           << c2 << ", " << c3 << "}, has status " << int(actual.status[i]) << " and " << share
           << " of the allowed error up to degree " << actual.moments.columns - 1;
  }
  return testing::AssertionSuccess();
}

inline Cells hostile_cells(int count, unsigned seed) {
  RandomCells random(seed);
  Cells cells;
  for (int i = 0; i < count; ++i) {
    cells.push_back(i % 16 == 0   ? random.typical()
                    : i % 16 == 1 ? random.tail()
                    : i % 16 == 2 ? random.peaked()
                                  : random.hostile());
  }
  return cells;
}

inline References references_for(const Cells& cells) {
  References all;
  for (const metrikos::CubicCell& cell : cells)
    all.push_back(reference::CellIntegral::of(cell, 32));
  return all;
}
