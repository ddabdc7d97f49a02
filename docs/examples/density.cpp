// The normaliser, mean and variance of a density exp(-(z² + η(z)²) / 2), where η is a spline.
#include <cmath>
#include <cstdio>

#include <metrikos/metrikos.hpp>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const metrikos::Context context;

  // η is 1 + z + z³/3 between -1 and 1, and goes on straight outside.
  double spline[3][6]{{-HUGE_VAL, -1, 5.0 / 3, 2, 0, 0},
                      {-1, 1, 1, 1, 0, 1.0 / 3},
                      {1, HUGE_VAL, 1.0 / 3, 2, 0, 0}};
  const Kokkos::View<double* [6], Kokkos::LayoutRight> cells("cells", 3);
  Kokkos::deep_copy(cells, Kokkos::View<double* [6], Kokkos::HostSpace>(spline[0], 3));

  const Kokkos::View<double* [3]> moments("moments", 3);
  const Kokkos::View<metrikos::CellStatus*> status("status", 3);
  metrikos::cubic_cell_moments(context, Kokkos::subview(cells, Kokkos::ALL, std::pair(0, 2)),
                               Kokkos::subview(cells, Kokkos::ALL, std::pair(2, 6)), moments,
                               status);

  // A cell that failed would make these NaN.
  const auto total = [&](int k) {
    return metrikos::reduce(context, Kokkos::subview(moments, Kokkos::ALL, k), metrikos::Sum{});
  };
  const double normaliser = total(0);
  const double mean = total(1) / normaliser;
  std::printf("normaliser %.10f, mean %.10f, variance %.10f\n", normaliser, mean,
              total(2) / normaliser - mean * mean);
}
