// Distances with built-in metrics, in periodic boxes, and with metrics of your own.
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

/// 1 - Σ min(u, v) / Σ max(u, v), which needs two sums.
struct Ruzicka {
  template <class T>
  using state_for = Kokkos::Array<T, 2>;

  template <class T>
  KOKKOS_FUNCTION void step(state_for<T>& sums, T u, T v) const {
    merge(sums, {u < v ? u : v, u < v ? v : u});
  }
  template <class T>
  KOKKOS_FUNCTION void merge(state_for<T>& sums, const state_for<T>& other) const {
    sums[0] += other[0];
    sums[1] += other[1];
  }
  template <class T>
  KOKKOS_FUNCTION T finish(const state_for<T>& sums, std::int64_t /*d*/) const {
    return 1 - sums[0] / sums[1];
  }
};

int main(int argc, char** argv) {
  using namespace metrikos;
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

  cdist(on, points, points, out);
  print("Euclidean");  // 5

  const AnyMetric chosen = AnyMetric::parse("cityblock");
  cdist(on, points, points, out, chosen);
  print(chosen.name());  // Manhattan: 7

  cdist(on, points, points, out, Periodic{Euclidean{}, Box{3, 5}});
  print("Periodic");  // 1

  cdist(on, points, points, out, Quartic{});
  print("Quartic");  // 168.5

  const Kokkos::Array<double, 2> u{1, 3};
  const Kokkos::Array<double, 2> v{2, 2};
  std::printf("Ruzicka: %g\n", distance(u, v, Ruzicka{}));  // 0.4
}
