#include <metrikos/metrikos.hpp>

static_assert(METRIKOS_VERSION >= 100);

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::DefaultExecutionSpace on;
  const Kokkos::View<float**> x("x", 1, 4);
  const Kokkos::View<float**> y("y", 1, 4);
  const Kokkos::View<float**> out("out", 1, 1);
  Kokkos::deep_copy(y, 3);

  const auto gives = [&](const auto& metric, float expected) {
    metrikos::cdist(on, x, y, out, metric);
    return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), out)(0, 0) == expected;
  };
  const bool right = gives(metrikos::Euclidean{}, 6) && gives(metrikos::Minkowski{1}, 12) &&
                     gives(metrikos::Chebyshev{}, 3);
  return right ? 0 : 1;
}
