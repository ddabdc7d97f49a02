// Distances with a built-in metric, in a periodic box, and with a metric of your own.
#include <cstdint>
#include <cstdio>

#include <Kokkos_Core.hpp>

#include <metrikos/distance.hpp>

/// The mean fourth power of the gap.
struct Quartic {
  template <class T>
  KOKKOS_FUNCTION void step(T& state, T u, T v) const {
    state += (u - v) * (u - v) * (u - v) * (u - v);
  }
  template <class T>
  KOKKOS_FUNCTION void merge(T& state, T other) const {
    state += other;
  }
  template <class T>
  KOKKOS_FUNCTION T finish(T state, std::int64_t d) const {
    return state / T(d);
  }
};

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Kokkos::DefaultExecutionSpace on;

  const Kokkos::View<float* [2]> points("points", 2);
  const auto host = Kokkos::create_mirror_view(points);
  host(1, 0) = 3;  // The points are (0, 0) and (3, 4).
  host(1, 1) = 4;
  Kokkos::deep_copy(points, host);

  const Kokkos::View<float**> out("out", 2, 2);
  const auto print = [&](const char* name) {
    const auto result = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), out);
    std::printf("%s: %g\n", name, result(0, 1));
  };

  metrikos::cdist(on, points, points, out);
  print("Euclidean");  // 5

  const metrikos::Box box{3, 5};
  metrikos::cdist(on, points, points, out, metrikos::Periodic{metrikos::Euclidean{}, box});
  print("Periodic");  // 1

  metrikos::cdist(on, points, points, out, Quartic{});
  print("Quartic");  // 168.5
}
