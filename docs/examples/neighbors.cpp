// The nearest points to a few queries, in one call and through an index.
#include <cstdio>

#include <metrikos/neighbors.hpp>

/// The points (first, 0), (first + 1, 0), and so on.
Kokkos::View<float* [2]> points_on_a_line(int n, float first) {
  Kokkos::View<float* [2]> points("points", n);
  Kokkos::parallel_for(
      "place", n, KOKKOS_LAMBDA(int i) { points(i, 0) = first + i; });
  return points;
}

void print_first_row(const Kokkos::View<int**>& indices, const Kokkos::View<float**>& distances) {
  const auto which = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), indices);
  const auto how_far = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), distances);
  for (int j = 0; j < which.extent_int(1); ++j) {
    std::printf("%s%d at %g", j == 0 ? "" : ", ", which(0, j), how_far(0, j));
  }
  std::printf("\n");
}

int main(int argc, char** argv) {
  using namespace metrikos;
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Context on;

  const auto points = points_on_a_line(100, 0);    // At 0, 1, 2, ...
  const auto queries = points_on_a_line(10, 7.5);  // At 7.5, 8.5, ...
  const Kokkos::View<int**> indices("indices", 10, 3);
  const Kokkos::View<float**> distances("distances", 10, 3);
  knn(on, queries, points, indices, distances);
  print_first_row(indices, distances);  // 7 at 0.5, 8 at 0.5, 6 at 1.5

  NeighborIndex index(on, points, SquaredEuclidean{});
  index.knn(on, queries, indices, distances);
  print_first_row(indices, distances);  // 7 at 0.25, 8 at 0.25, 6 at 2.25

  const auto moved = points_on_a_line(100, 5);
  index.rebuild(on, moved);
  index.knn(on, queries, indices, distances);
  print_first_row(indices, distances);  // 2 at 0.25, 3 at 0.25, 1 at 2.25
}
