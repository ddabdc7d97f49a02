// Inputs and checks for programs that are built with a caller's flags. They need no test library,
// and their references stay right when the compiler reorders sums.
#pragma once

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <vector>

#include <metrikos/metrikos.hpp>

#include "../support/reference_distances.hpp"

inline int failures = 0;

inline void expect(bool condition, const char* what, const char* detail = "") {
  if (!condition && ++failures <= 20) std::printf("Wrong: %s %s\n", what, detail);
}

template <class T>
bool have_same_bits(T a, T b) {
  return metrikos::detail::bits_of(a) == metrikos::detail::bits_of(b);
}

template <class Data, class Space>
using ViewOn = Kokkos::View<Data, Kokkos::LayoutRight, typename Space::memory_space>;

template <class View>
auto on_host(const View& view) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
}

/// Uniform in [0, scale).
template <class T, class Space>
ViewOn<T**, Space> uniform(int rows, int columns, std::uint64_t seed, double scale = 1) {
  ViewOn<T**, Space> view("uniform", rows, columns);
  const auto host = Kokkos::create_mirror_view(view);
  for (std::size_t e = 0; e < host.size(); ++e) {
    seed = seed * 6364136223846793005 + 1442695040888963407;
    host.data()[e] = T(double(seed >> 11) * 0x1p-53 * scale);
  }
  Kokkos::deep_copy(view, host);
  return view;
}

template <class Host>
reference::Point point_at(const Host& points, std::size_t i) {
  return {&points(i, 0), &points(i, 0) + points.extent(1)};
}

/// Checks some rows of a matrix of Euclidean distances, to a relative `error`.
template <class Points, class Out>
void expect_distances(const Points& x, const Out& out, double error, const char* what) {
  const auto points = on_host(x);
  const auto found = on_host(out);
  for (std::size_t i = 0; i < points.extent(0); i += 37) {
    for (std::size_t j = 0; j < points.extent(0); ++j) {
      const auto exact = reference::minkowski(2)(point_at(points, i), point_at(points, j));
      expect(std::fabs(found(i, j) - exact) <= error * exact, what);
    }
  }
}

/// Calls `distance` as a user's kernel does.
template <class Points, class Out, class Metric>
struct MeasureEveryPair {
  Points x;
  Points y;
  Out out;
  Metric metric;

  KOKKOS_FUNCTION void operator()(int pair) const {
    const int i = pair / int(y.extent(0));
    const int j = pair % int(y.extent(0));
    out(i, j) = metrikos::distance(Kokkos::subview(x, i, Kokkos::ALL),
                                   Kokkos::subview(y, j, Kokkos::ALL), metric);
  }
};

/// Checks that a search found each query's nearest points, with the bits of this file's `distance`.
template <class Space, class Points, class Indices, class Metric>
void expect_nearest(const Points& x, const Points& y, const Indices& indices,
                    const Points& distances, const Metric& metric, const char* what) {
  const Points all("all", x.extent(0), y.extent(0));
  Kokkos::parallel_for(Kokkos::RangePolicy<Space>(0, all.size()),
                       MeasureEveryPair<Points, Points, Metric>{x, y, all, metric});
  const auto measured = on_host(all);
  const auto columns = on_host(indices);
  const auto found = on_host(distances);
  for (std::size_t i = 0; i < x.extent(0); ++i) {
    std::vector<std::pair<double, int>> sorted(y.extent(0));
    for (int j = 0; j < int(sorted.size()); ++j) sorted[j] = {measured(i, j), j};
    std::partial_sort(sorted.begin(), sorted.begin() + found.extent(1), sorted.end());
    for (std::size_t rank = 0; rank < found.extent(1); ++rank) {
      expect(columns(i, rank) == sorted[rank].second, what, "(a neighbour)");
      expect(have_same_bits<double>(found(i, rank), sorted[rank].first), what,
             "(a distance's bits)");
    }
  }
}

template <class T, class Space = Kokkos::DefaultExecutionSpace, class Metric>
void expect_search(const Metric& metric, int d, double scale, const char* what) {
  const auto x = uniform<T, Space>(20, d, 1, scale);
  const auto y = uniform<T, Space>(100, d, 2, scale);
  const ViewOn<int**, Space> indices("indices", 20, 40);
  const ViewOn<T**, Space> distances("distances", 20, 40);
  metrikos::knn(Space(), x, y, indices, distances, metric);
  expect_nearest<Space>(x, y, indices, distances, metric, what);
}

/// The library holds these searches, so they compare its arithmetic with this file's.
template <class T>
void expect_the_bits_of_every_metric() {
  using namespace metrikos;
  for (const char* name : {"Euclidean", "SquaredEuclidean", "Manhattan", "Chebyshev", "Cosine",
                           "Correlation", "Hamming", "Canberra", "BrayCurtis", "JensenShannon"}) {
    for (const int d : {1, 3, 200})
      expect_search<T>(AnyMetric::parse(name), d == 1 && name[0] == 'C' ? 2 : d, 1, name);
  }
  for (const double scale : {1e-17, 1e-15, 1e-12})
    expect_search<T>(AnyMetric(), 9, scale, "tiny gaps");
  for (const double p : {0.5, 2.5, 3.0, 20.0})
    expect_search<T>(AnyMetric(Minkowski{p}), 9, 255, "Minkowski");
  expect_search<T>(AnyMetric(Haversine{}), 2, 3, "Haversine");
  for (const Box& box :
       {Box{0.7, 0.9, 0}, Box::triclinic({0.7, 0, 0}, {0.3, 0.9, 0}, {-0.2, 0.4, 0.8})})
    expect_search<T>(Periodic{Euclidean{}, box}, 3, 5, "Periodic");
}
