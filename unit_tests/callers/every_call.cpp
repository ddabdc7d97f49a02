// Makes every call, and checks what it gives. The program is built with a caller's flags. With the
// argument `hostile`, it traps floating-point exceptions, flushes subnormal numbers to zero, and
// has 128 KiB of stack.
#include <cfenv>
#include <pthread.h>
#include <string>

#include "expect.hpp"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

// On a space other than the default one, every kernel is compiled in this file.
#ifndef METRIKOS_CALLER_SPACE
#define METRIKOS_CALLER_SPACE DefaultExecutionSpace
#endif

namespace {

using namespace metrikos;
using Space = Kokkos::METRIKOS_CALLER_SPACE;
template <class Data>
using View = ViewOn<Data, Space>;

constexpr double epsilon = 0x1p-23;

bool is_near(long double actual, long double expected, double share) {
  return std::fabs(actual - expected) <= share * std::fabs(expected);
}

void distances(const Context<Space>& on) {
  for (const int n : {10, 1500}) {
    for (const int d : {3, 200}) {
      const auto x = uniform<float, Space>(n, d, 1);
      const View<float**> square("square", n, n);
      cdist(on, x, x, square);
      expect_distances(x, square, 22 * epsilon, "cdist");

      const View<float*> list("list", condensed_size(n));
      pdist(on, x, list);
      squareform(on, list, square);
      expect_distances(x, square, 22 * epsilon, "pdist");

      const auto y = uniform<float, Space>(n, d, 2);
      const View<float*> paired("paired", n);
      paired_distances(on, x, y, paired);
      expect(is_near(on_host(paired)(7),
                     reference::minkowski(2)(point_at(on_host(x), 7), point_at(on_host(y), 7)),
                     epsilon),
             "paired_distances");
    }
  }
  const double least =
      distance(Kokkos::Array<double, 2>{3e-308, 3e-308}, Kokkos::Array<double, 2>{4e-308, 4e-308});
  expect(detail::bits_of(least) <= detail::bits_of(1.5e-308), "a distance below the normal range");
}

/// With 3 coordinates these take the tree, and with 64 the filter.
void searches(const Context<Space>& on, int d, float radius) {
  constexpr int n = 2001;
  const auto x = uniform<float, Space>(n, d, 3);
  const View<int**> indices("indices", n, 5);
  const View<float**> nearest("nearest", n, 5);
  NeighborIndex index(on, uniform<float, Space>(n, d, 4));
  index.rebuild(on, x);
  index.knn(on, x, indices, nearest);
  expect_nearest<Space>(x, x, indices, nearest, Euclidean{}, "NeighborIndex");

  const View<int*> next("next", n);
  const View<float*> gaps("gaps", n);
  knn_graph(on, x, next, gaps);
  expect(on_host(next)(n - 1) == on_host(indices)(n - 1, 1), "knn_graph");

  const auto graph = radius_graph(on, x, radius);
  const std::int64_t pairs = graph.nnz();
  expect(pairs > n && std::int64_t(radius_neighbors(on, x, x, radius).nnz()) == pairs + n,
         "radius_graph");

  const Kokkos::View<float*, Kokkos::HostSpace> edges("edges", 2);
  edges(1) = radius;
  const View<std::int64_t*> counts("counts", 1);
  pair_histogram(on, x, edges, counts);
  expect(2 * on_host(counts)(0) == pairs, "pair_histogram");

  const auto one = KOKKOS_LAMBDA(float, std::int64_t, std::int64_t) { return 1.0F; };
  reduce_pairs(on, x, x, gaps, one, Sum{}, Within{radius}, ExcludeSelf{});
  expect(reduce(on, gaps, Sum{}) == float(pairs), "reduce_pairs");
  reduce_pairs(on, x, x, gaps, one, Sum{}, Among{graph});
  expect(reduce(on, gaps, Sum{}) == float(pairs), "Among");
}

/// A user's metric, whose sums a compiler may reorder.
struct Quartic {
  KOKKOS_FUNCTION void step(float& state, float u, float v) const {
    state += (u - v) * (u - v) * (u - v) * (u - v) + u / (3 + v);
  }
  KOKKOS_FUNCTION void merge(float& state, float other) const { state += other; }
  KOKKOS_FUNCTION float finish(float state, std::int64_t d) const { return state / float(d); }
  using state_type = float;
};

void other_metrics() {
  expect_search<float, Space>(Quartic{}, 50, 1, "a user's metric");
  const View<float*> weights("weights", 9);
  Kokkos::deep_copy(weights, 0.3F);
  expect_search<float, Space>(Weighted{Euclidean{}, weights}, 9, 1, "Weighted");

  using Point = Kokkos::Array<float, 2>;
  expect(distance(Point{1, 2}, Point{-1, -2}, BrayCurtis{}) > 1e38,
         "BrayCurtis of opposite points");
  expect(is_near(distance(Point{0, 0}, Point{1e13F, 0}, Minkowski{3}), 1e13, 8 * epsilon),
         "large cubes");
}

void other_reducers(const Context<Space>& on) {
  const View<double*> x("x", 1000);
  const View<double*> weights("weights", 1000);
  const auto host = Kokkos::create_mirror_view(x);
  for (int i = 0; i < 1000; ++i) host(i) = i;
  Kokkos::deep_copy(x, host);
  Kokkos::deep_copy(weights, 1e-290);
  expect(reduce(on, x, Product{}) == 0, "Product");
  expect(is_near(reduce(on, weighted(x, weights), Variance{}), 83333.25, 0x1p-47), "weighted");
  expect(reduce(on, mapped(Subtract{}, x, 1000), Max{}) == -1, "mapped");
  expect(is_near(reduce(on, x, Norm{2}), std::sqrt(332833500.0L), 0x1p-51), "Norm");
  expect(is_near(reduce(on, x, LogSumExp{}), 999.45867514538708189L, 0x1p-51), "LogSumExp");

  const View<int*> offsets("offsets", 2);
  Kokkos::deep_copy(Kokkos::subview(offsets, 1), 11);
  const View<double*> out("out", 1);
  reduce(on, x, out, Variance{}, Segments{offsets});
  expect(is_near(on_host(out)(0), 10, 0x1p-47), "Segments");

  using Policy = Kokkos::TeamPolicy<Space>;
  Kokkos::parallel_for(
      Policy(on.space(), 1, 1), KOKKOS_LAMBDA(const Policy::member_type& member) {
        out(0) = team::reduce(member, x, Mean{});
      });
  expect(on_host(out)(0) == 499.5, "team::reduce");
}

void reductions(const Context<Space>& on) {
  constexpr int n = 1 << 22;
  const View<double*> tenths("tenths", n);
  Kokkos::deep_copy(tenths, 0.1);
  expect(is_near(reduce(on, tenths, Sum{}), n * static_cast<long double>(0.1), 0x1p-52), "Sum");
  expect(reduce(on, tenths, Variance{}) == 0, "Variance of a constant");
  const Summary summary = reduce(on, tenths, Describe{});
  expect(summary.mean() == 0.1 && std::isnan(summary.kurtosis()), "Describe");

  const auto x = uniform<double, Space>(5000, 40, 4, 1e6);
  const View<double**> reversed("reversed", 5000, 40);
  const auto values = on_host(x);
  const auto mirror = Kokkos::create_mirror_view(reversed);
  std::reverse_copy(values.data(), values.data() + x.size(), mirror.data());
  Kokkos::deep_copy(reversed, mirror);
  expect(have_same_bits(reduce(on, x, ReproducibleSum{}), reduce(on, reversed, ReproducibleSum{})),
         "ReproducibleSum");

  const View<double*> variances("variances", 40);
  const View<double**> matrix("matrix", 40, 40);
  reduce(on, x, variances, Variance{}, Axis{0});
  covariance(on, x, matrix);
  expect(is_near(on_host(matrix)(9, 9), on_host(variances)(9), 0x1p-46), "covariance");

  const View<int*> labels("labels", 5000);
  const View<double**> groups("groups", 2, 40);
  reduce(on, x, groups, Variance{}, Groups{labels});
  expect(is_near(on_host(groups)(0, 9), on_host(variances)(9), 0x1p-46), "Groups");
}

/// At the lower scale, many remainders are subnormal on their way to a normal result.
void divisions(const Context<Space>& on, double scale) {
  constexpr int n = 20000;
  const auto b = uniform<float, Space>(n, 1, 5, scale);
  const auto a = uniform<float, Space>(n, 1, 6, 2000);
  transform(on, b, float(scale), b, Add{});
  transform(on, a, 1000.0F, a, Subtract{});
  transform(on, a, a, Floor{});
  transform(on, a, b, a, Multiply{});  // So each quotient is nearly whole.
  const auto as = on_host(a);
  const auto bs = on_host(b);
  const View<float**> out("out", n, 1);
  const auto expect_each = [&](const char* what, const auto& exact) {
    const auto found = on_host(out);
    for (int i = 0; i < n; ++i) {
      const long double expected =
          exact(static_cast<long double>(as(i, 0)), static_cast<long double>(bs(i, 0)));
      if (std::fabs(expected) >= 0x1p-126) expect(found(i, 0) == float(expected), what);
    }
  };
  const auto floored = [](long double x, long double y) {
    return std::fmod(x, y) + (std::fmod(x, y) < 0 ? y : 0);
  };
  transform(on, a, b, out, TruncateMod{});
  expect_each("TruncateMod", [](long double x, long double y) { return std::fmod(x, y); });
  transform(on, a, b, out, FloorMod{});
  expect_each("FloorMod", floored);
  transform(on, a, b, out, FloorDivide{});
  expect_each("FloorDivide",
              [&](long double x, long double y) { return std::rint((x - floored(x, y)) / y); });
  transform(on, a, b, out, TruncateDivide{});
  expect_each("TruncateDivide",
              [](long double x, long double y) { return std::trunc(float(x / y)); });
  transform(on, a, b, out, Divide{});
  expect_each("Divide", [](long double x, long double y) { return x / y; });
  expect(allclose(on, a, a), "allclose");
}

/// With η = z, the whole line gives √π and √π / 2.
void cells(const Context<Space>& on) {
  constexpr long double root_pi = 1.772453850905516027298L;
  const View<double**> bounds("bounds", 100, 2);
  const View<double**> coefficients("coefficients", 100, 4);
  Kokkos::deep_copy(Kokkos::subview(bounds, Kokkos::ALL, 0), -50);
  Kokkos::deep_copy(Kokkos::subview(bounds, Kokkos::ALL, 1), 50);
  Kokkos::deep_copy(Kokkos::subview(coefficients, Kokkos::ALL, 1), 1);
  const View<double**> moments("moments", 100, 3);
  cubic_cell_moments(on, bounds, coefficients, moments, View<CellStatus*>("status", 100));
  expect(is_near(on_host(moments)(99, 2), root_pi / 2, 1e-13), "cubic_cell_moments");

  Kokkos::Array<double, 1> mass{};
  cubic_cell_moments(CubicCell{-50, 50, 0, 1, 0, 0}, mass);
  expect(is_near(mass[0], root_pi, 1e-13), "cubic_cell_moments of one cell");
}

/// Threads inherit the environment of the thread that starts them, so this comes before Kokkos.
void make_environment_hostile() {
  feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
#ifdef __x86_64__
  _mm_setcsr(_mm_getcsr() | 0x8040);
#endif
}

void* make_every_call(void* is_hostile) {
  if (*static_cast<bool*>(is_hostile)) make_environment_hostile();
  const int traps = fegetexcept();
  int count = 0;
  const Kokkos::ScopeGuard kokkos(count, nullptr);
  std::feclearexcept(FE_ALL_EXCEPT);

  const Context<Space> on;
  distances(on);
  searches(on, 3, 0.1F);
  searches(on, 64, 2.6F);
  other_metrics();
  reductions(on);
  other_reducers(on);
  divisions(on, 1);
  divisions(on, 1e-36);
  cells(on);
  expect_the_bits_of_every_metric<float>();
  expect_the_bits_of_every_metric<double>();

  expect(std::fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW) == 0, "an exception flag");
  expect(fegetexcept() == traps, "the traps afterwards");
  return nullptr;
}

}  // namespace

int main(int argc, char** argv) {
  bool is_hostile = argc > 1 && std::string(argv[1]) == "hostile";
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  // CUDA's libraries keep more than that in each thread's stack for themselves.
  if (is_hostile && detail::is_host_space<Kokkos::DefaultExecutionSpace>)
    pthread_attr_setstacksize(&attributes, 128 << 10);
  pthread_t thread{};
  if (pthread_create(&thread, &attributes, make_every_call, &is_hostile) != 0) return 2;
  pthread_join(thread, nullptr);
  std::printf("%d results were wrong\n", failures);
  return failures == 0 ? 0 : 1;
}
