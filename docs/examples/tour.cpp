// A tour of Metrikos on seeded points, or on those of a file: tour [FILE]
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <exception>
#include <limits>
#include <numeric>
#include <random>
#include <vector>

#include <Kokkos_Core.hpp>

#include <metrikos/metrikos.hpp>

#include "read_points.hpp"

namespace {

using Matrix = Kokkos::View<double**, Kokkos::LayoutRight>;

PointList seeded_points() {
  PointList points{16, std::vector<double>(std::size_t{16} * 4096), {}};
  std::mt19937 random(2027);
  for (double& value : points.values) value = double(random()) / double(std::mt19937::max());
  return points;
}

Matrix to_device(const PointList& list) {
  Matrix points("points", list.rows(), list.columns);
  const auto host = Kokkos::create_mirror_view(points);
  std::copy(list.values.begin(), list.values.end(), host.data());
  Kokkos::deep_copy(points, host);
  return points;
}

/// The best of a few calls, in milliseconds.
template <class Call>
double milliseconds(const metrikos::Context<>& context, const Call& call) {
  double best = std::numeric_limits<double>::infinity();
  for (int repeat = 0; repeat < 3; ++repeat) {
    const Kokkos::Timer timer;
    call();
    context.space().fence();
    best = std::min(best, 1e3 * timer.seconds());
  }
  return best;
}

void show_distances(const metrikos::Context<>& context, const Matrix& points) {
  // Only as many rows as keep the result small.
  const std::size_t n = points.extent(0);
  const std::size_t rows = std::clamp<std::size_t>((1 << 24) / n, 1, n);
  const auto first = Kokkos::subview(points, Kokkos::make_pair(std::size_t{0}, rows), Kokkos::ALL);
  const Matrix distances("distances", rows, n);

  std::printf("\nDistances from the first %zu points to all %zu\n", rows, n);
  std::printf("%-14s %14s %14s %12s %10s %14s\n", "metric", "point 0 to 1", "mean", "nearest to 0",
              "ms", "pairs/s");
  const auto show = [&](const char* name, const auto& metric) {
    const double time =
        milliseconds(context, [&] { metrikos::cdist(context, first, points, distances, metric); });

    const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), distances);
    const double* const all = host.data();
    const double mean = std::accumulate(all, all + host.size(), 0.0) / double(host.size());
    std::printf("%-14s %14.9g %14.9g %12td %10.3f %14.3g\n", name, host(0, 1), mean,
                std::min_element(all + 1, all + n) - all, time, 1e3 * double(host.size()) / time);
  };
  show("Euclidean", metrikos::Euclidean{});
  show("Manhattan", metrikos::Manhattan{});
  show("Chebyshev", metrikos::Chebyshev{});
  show("Minkowski{3}", metrikos::Minkowski{3});
  show("Hamming", metrikos::Hamming{});
}

#ifdef METRIKOS_ENABLE_KOKKOSKERNELS
void show_graph(const metrikos::Context<>& context, const Matrix& all) {
  const std::size_t n = std::min<std::size_t>(all.extent(0), 1 << 14);
  const auto points = Kokkos::subview(all, Kokkos::make_pair(std::size_t{0}, n), Kokkos::ALL);
  const std::size_t k = std::min<std::size_t>(n - 1, 128);
  const Kokkos::View<int**> indices("indices", n, k);
  const Matrix distances("distances", n, k);
  metrikos::knn_graph(context, points, indices, distances);
  const auto nearest = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), distances);

  // The median distance to the eighth neighbour suits points of any scale and dimension.
  std::vector<double> eighths(n);
  for (std::size_t i = 0; i < n; ++i) eighths[i] = nearest(i, std::min<std::size_t>(k, 8) - 1);
  std::sort(eighths.begin(), eighths.end());
  const double radius = eighths[n / 2];

  // A point in a dense clump gets a negative radius, and so an empty row, to keep the graph small.
  const Kokkos::View<double*> radii("radii", n);
  const auto host = Kokkos::create_mirror_view(radii);
  for (std::size_t i = 0; i < n; ++i)
    host(i) = k < n - 1 && nearest(i, k - 1) <= radius ? -1 : radius;
  Kokkos::deep_copy(radii, host);

  metrikos::NeighborGraph<double> graph;
  const double time =
      milliseconds(context, [&] { metrikos::radius_graph(context, points, radii, graph); });
  std::printf("\nThe first %zu points have %zu neighbours within %.9g, found in %.3f ms\n", n,
              std::size_t(graph.nnz()), radius, time);
  if (const auto crowded = std::count(host.data(), host.data() + n, -1.0); crowded > 0)
    std::printf("not counting those of %td points that have %zu or more each\n", crowded, k);
}
#endif

void show_reductions(const metrikos::Context<>& context, const Matrix& points) {
  metrikos::Summary all;
  const double time =
      milliseconds(context, [&] { all = metrikos::reduce(context, points, metrikos::Describe{}); });
  std::printf("\nAll %.0f coordinates, described in %.3f ms\n", all.count(), time);
  std::printf("from %.9g to %.9g, mean %.9g, deviation %.9g, skewness %.9g\n", all.min(), all.max(),
              all.mean(), all.stddev(), all.skewness());

  const Kokkos::View<double*> variances("variances", points.extent(1));
  metrikos::reduce(context, points, variances, metrikos::Variance{}, metrikos::Axis{0});
  std::printf("column %lld varies the most\n",
              static_cast<long long>(metrikos::reduce(context, variances, metrikos::ArgMax{})));
}

void show_elementwise(const metrikos::Context<>& context, const Matrix& points) {
  using namespace metrikos;
  const Matrix floors("floors", points.extent(0), points.extent(1));
  const double time =
      milliseconds(context, [&] { transform(context, points, 0.3, floors, FloorDivide{}); });
  const auto error = mapped(SquaredDifference{}, points, mapped(Multiply{}, floors, 0.3));
  std::printf("\nRounded down to multiples of 0.3 in %.3f ms, with mean squared error %.9g\n", time,
              reduce(context, error, Mean{}));
}

/// The density exp(-(z² + η(z)²) / 2) with η(z) = z + z³/3, in cells from -8 to 8.
void show_cells(const metrikos::Context<>& context) {
  const int n = 4096;
  PointList list{6, {}, {}};
  for (int i = 0; i < n; ++i)
    list.values.insert(list.values.end(),
                       {16.0 * i / n - 8, 16.0 * (i + 1) / n - 8, 0, 1, 0, 1.0 / 3});
  const Matrix cells = to_device(list);
  const auto bounds = Kokkos::subview(cells, Kokkos::ALL, Kokkos::make_pair(0, 2));
  const auto coefficients = Kokkos::subview(cells, Kokkos::ALL, Kokkos::make_pair(2, 6));
  const Matrix moments("moments", n, 3);
  const Kokkos::View<metrikos::CellStatus*> status("status", n);
  const double time = milliseconds(context, [&] {
    metrikos::cubic_cell_moments(context, bounds, coefficients, moments, status);
  });

  const auto total = [&](int k) {
    return metrikos::reduce(context, Kokkos::subview(moments, Kokkos::ALL, k), metrikos::Sum{});
  };
  std::printf("\nMoments of exp(-(z^2 + (z + z^3/3)^2) / 2) in %d cubic cells, in %.3f ms\n", n,
              time);
  std::printf("integral %.9g, variance %.9g\n", total(0), total(2) / total(0));
}

}  // namespace

int main(int argc, char** argv) try {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  if (argc > 2) throw std::runtime_error("usage: tour [FILE]");
  const PointList list = argc == 2 ? read_points(argv[1]) : seeded_points();
  const Matrix points = to_device(list);
  const metrikos::Context context(Kokkos::DefaultExecutionSpace{});

  std::printf("Metrikos %d.%d.%d on %s, concurrency %d\n", METRIKOS_VERSION_MAJOR,
              METRIKOS_VERSION_MINOR, METRIKOS_VERSION_PATCH, context.space().name(),
              int(context.space().concurrency()));
  for (const std::string& note : list.notes) std::printf("%s\n", note.c_str());
  std::printf("%zu points of %zu coordinates, in double\n", points.extent(0), points.extent(1));
  show_distances(context, points);
#ifdef METRIKOS_ENABLE_KOKKOSKERNELS
  show_graph(context, points);
#endif
  show_reductions(context, points);
  show_elementwise(context, points);
  show_cells(context);
} catch (const std::exception& error) {
  std::fprintf(stderr, "tour: %s\n", error.what());
  return 1;
}
