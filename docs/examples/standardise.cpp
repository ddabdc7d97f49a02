// Gives each row of a matrix mean 0 and standard deviation 1, in place.
#include <cstdio>

#include <Kokkos_Core.hpp>

#include <metrikos/metrikos.hpp>

int main(int argc, char** argv) {
  using namespace metrikos;
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Context on{Kokkos::DefaultExecutionSpace()};

  const Kokkos::View<float**> x("x", 100, 8);
  Kokkos::deep_copy(Kokkos::subview(x, Kokkos::ALL, std::pair(0, 2)), 50);

  const Kokkos::View<float*> of_rows("of_rows", x.extent(0));
  reduce(on, x, of_rows, Mean{}, Axis{1});
  transform(on, x, expanded(of_rows, 1), x, Subtract{});
  reduce(on, x, of_rows, StdDev{}, Axis{1});
  transform(on, x, expanded(of_rows, 1), x, SafeDivide{});  // A constant row becomes zeros.

  std::printf("mean square %g\n", reduce(on, mapped(Multiply{}, x, x), Mean{}));  // 1
}
