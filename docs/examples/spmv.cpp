// Feeds a radius graph to Kokkos Kernels, which sums each point's distances to its neighbours.
#include <cstdio>

#include <Kokkos_Random.hpp>

#include <metrikos/metrikos.hpp>

// Last, because in Kokkos Kernels 3.4 it cannot stand alone.
#include <KokkosSparse_spmv.hpp>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const metrikos::Context context;
  const Kokkos::View<double* [3]> points("points", 4000);
  Kokkos::fill_random(points, Kokkos::Random_XorShift64_Pool<>(1), 1.0);

  const metrikos::Periodic metric{metrikos::Euclidean{}, metrikos::Box{1, 1, 1}};
  const auto graph = metrikos::radius_graph(context, points, 0.2, metric);

  const Kokkos::View<double*> ones("ones", graph.numCols());
  const Kokkos::View<double*> sums("sums", graph.numRows());
  Kokkos::deep_copy(ones, 1);
  KokkosSparse::spmv("N", 1.0, graph, ones, 0.0, sums);

  // In a ball of evenly spread points, that is three quarters of the radius.
  const double mean = metrikos::reduce(context, sums, metrikos::Sum{}) / double(graph.nnz());
  std::printf("the mean distance within 0.2 is %.2f\n", mean);
}
