// A first program: the distances between points on a circle, and each one's nearest neighbours.
#include <cmath>
#include <cstdio>

#include <metrikos/metrikos.hpp>

Kokkos::View<float* [2]> points_on_a_circle(int n) {
  Kokkos::View<float* [2]> points("points", n);
  Kokkos::parallel_for(
      "place", n, KOKKOS_LAMBDA(int i) {
        points(i, 0) = std::cos(2 * M_PI * i / n);
        points(i, 1) = std::sin(2 * M_PI * i / n);
      });
  return points;
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);

  using namespace metrikos;
  const Context on;  // The default execution space, and temporary memory to reuse.
  const Kokkos::View<float* [2]> points = points_on_a_circle(1000);
  const Kokkos::View<float**> all("all", 1000, 1000), nearest("nearest", 1000, 4);
  const Kokkos::View<int**> indices("indices", 1000, 4);

  cdist(on, points, points, all, Euclidean{});  // Where, inputs, outputs, what to compute.
  knn_graph(on, points, indices, nearest);      // Each point's 4 nearest others.
  std::printf("%s: mean distance %.4f, least %.4f\n", on.space().name(), reduce(on, all, Mean{}),
              reduce(on, nearest, Min{}));
}
