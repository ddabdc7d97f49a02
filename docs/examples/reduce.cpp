// Reductions along an axis and over groups, and statistics that accumulate over time steps.
#include <cstdio>

#include <Kokkos_Core.hpp>

#include <metrikos/reduction.hpp>

int main(int argc, char** argv) {
  using namespace metrikos;
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Context on{Kokkos::DefaultExecutionSpace()};

  const Kokkos::View<double* [3]> velocities("velocities", 1000);
  const Kokkos::View<int*> species("species", 1000);
  Kokkos::deep_copy(Kokkos::subview(species, std::pair(0, 400)), 1);

  const Kokkos::View<double*> speeds("speeds", 1000);
  const Kokkos::View<double* [3]> drifts("drifts", 2);
  Summary history;
  for (int step = 1; step <= 3; ++step) {
    Kokkos::deep_copy(Kokkos::subview(velocities, Kokkos::ALL, 0), step);
    reduce(on, velocities, speeds, Norm{}, Axis{1});
    reduce(on, velocities, drifts, Mean{}, Groups{species});
    history.merge(reduce(on, speeds, Describe{}));
  }

  std::printf("%g speeds, mean %g, at most %g\n", history.count(), history.mean(),
              history.max());                                    // 3000, 2, 3
  std::printf("largest drift %g\n", reduce(on, drifts, Max{}));  // 3
}
