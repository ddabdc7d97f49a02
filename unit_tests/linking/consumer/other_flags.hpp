#pragma once

#include "../../callers/expect.hpp"

using Space = Kokkos::DefaultExecutionSpace;
using Points = ViewOn<float**, Space>;
using PointIndex = metrikos::NeighborIndex<Space, float>;

PointIndex build_with_other_flags(const Points& x);
void check_with_other_flags(const PointIndex& index, const Points& x);

/// Each file has its own copy.
static void expect_right_search(const PointIndex& index, const Points& x, const char* what) {
  const Points queries = uniform<float, Space>(100, 64, 9);
  const ViewOn<int**, Space> indices("indices", 100, 5);
  const Points distances("distances", 100, 5);
  index.knn(Space(), queries, indices, distances);
  expect_nearest<Space>(queries, x, indices, distances, metrikos::Euclidean{}, what);
}
