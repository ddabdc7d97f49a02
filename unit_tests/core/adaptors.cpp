#include <gtest/gtest.h>

#include <metrikos/core/adaptors.hpp>

#include "support/errors.hpp"

namespace {

using metrikos::expanded;
using metrikos::transposed;

TEST(Adaptors, TransposedSwapsTwoAxes) {
  const Kokkos::View<int** [4], Kokkos::HostSpace> view("view", 2, 3);
  EXPECT_EQ(&transposed(view)(1, 3, 2), &view(1, 2, 3));
  EXPECT_EQ(&transposed(view, 0, -1)(3, 2, 1), &view(1, 2, 3));
  EXPECT_EQ(transposed(view, 0, 2).extent(0), 4U);
  EXPECT_EQ(refusal_of([&] { transposed(view, 0, 3); }),
            "metrikos::transposed: axis 3 is not between -3 and 2");
}

TEST(Adaptors, ExpandedInsertsAnAxis) {
  const Kokkos::View<int**, Kokkos::LayoutLeft, Kokkos::HostSpace> view("view", 2, 3);
  EXPECT_EQ(&expanded(view, 0)(0, 1, 2), &view(1, 2));
  EXPECT_EQ(&expanded(view, 1)(1, 0, 2), &view(1, 2));
  EXPECT_EQ(&expanded(view, -1)(1, 2, 0), &view(1, 2));
  EXPECT_EQ(expanded(view, 1).extent(1), 1U);

  const Kokkos::View<int, Kokkos::HostSpace> scalar("scalar");
  EXPECT_EQ(&expanded(scalar, 0)(0), &scalar());
}

}  // namespace
