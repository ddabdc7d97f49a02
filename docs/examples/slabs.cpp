// Each rank owns a slab of a periodic cubic crystal, and finds its atoms' neighbours among them
// all.
#include <cstdio>

#include <metrikos/mpi.hpp>

using Points = Kokkos::View<double* [3]>;

constexpr int side = 24;  // Each rank has this many planes of side × side atoms, a unit apart.

Points slab_of(int rank) {
  Points atoms("atoms", side * side * side);
  Kokkos::parallel_for(
      "place", atoms.extent(0), KOKKOS_LAMBDA(int i) {
        const int cell[]{i % side, i / side % side, i / (side * side) + rank * side};
        for (int k = 0; k < 3; ++k) atoms(i, k) = cell[k];
      });
  return atoms;
}

int main(int argc, char** argv) {
  using namespace metrikos;
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    int rank = 0;
    int ranks = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    const Context context;
    const Periodic metric{Euclidean{}, Box{side, side, side * ranks}};
    const auto graph = mpi::radius_graph(MPI_COMM_WORLD, context, slab_of(rank), 1.5, metric);
    const Summary distances = mpi::reduce(MPI_COMM_WORLD, context, graph.values, Describe{});
    if (rank == 0)
      std::printf("%.0f pairs at a mean distance of %.4f\n", distances.count(), distances.mean());
  }
  MPI_Finalize();
}
