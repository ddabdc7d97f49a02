// Reductions along an axis and over groups, statistics that accumulate over time steps, and a
// reducer of your own.
#include <cmath>
#include <cstdint>
#include <cstdio>

#include <Kokkos_Core.hpp>

#include <metrikos/reduction.hpp>

struct RootMeanSquare {
  KOKKOS_FUNCTION double identity() const { return 0; }
  KOKKOS_FUNCTION void add(double& state, double value, std::int64_t /*index*/) const {
    state += value * value;
  }
  KOKKOS_FUNCTION void merge(double& state, double other) const { state += other; }
  KOKKOS_FUNCTION double finish(double state, std::int64_t count) const {
    return std::sqrt(state / double(count));
  }
};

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

  const double rms = reduce(on, velocities, RootMeanSquare{});
  std::printf("root mean square %.4f\n", rms);  // 1.7321
}
