// Calls on a GPU with a View in the host's memory.
#include <metrikos/metrikos.hpp>

#ifdef METRIKOS_MISUSE
using namespace metrikos;
using Kokkos::View;

void calls(const Kokkos::Cuda& on, const View<double**>& matrix, const View<double*>& list,
           const View<double**, Kokkos::HostSpace>& on_host) {
  // refused: put the points and out in memory that the execution space can access
  cdist(on, on_host, matrix, matrix);
  // refused: copy the weights to memory that the execution space reads
  pdist(on, matrix, list, Weighted{Euclidean{}, Kokkos::subview(on_host, 0, Kokkos::ALL)});
  // refused: put the queries and points in memory that the execution space can access
  knn(on, on_host, matrix, View<int**>(), matrix);
  // refused: pair_histogram: put the edges in host memory
  pair_histogram(on, matrix, list, View<std::int64_t*>());
  // refused: reduce: put x in memory that the execution space can access
  reduce(on, on_host, list, Sum{}, Axis{0});
  // refused: transform: put out in memory that the execution space can access
  transform(on, matrix, on_host, Floor{});
  // refused: put the cells in memory that the execution space can access
  cubic_cell_moments(on, on_host, matrix, matrix, View<CellStatus*>());
}
#endif
