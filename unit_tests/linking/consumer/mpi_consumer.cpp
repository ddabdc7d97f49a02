#include <metrikos/mpi/traffic.hpp>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  const metrikos::mpi::Traffic sent = metrikos::mpi::traffic(MPI_COMM_WORLD);
  MPI_Finalize();
  return sent.bytes == 0 ? 0 : 1;
}
