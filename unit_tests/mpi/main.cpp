#include <mpi.h>

#include <Kokkos_Core.hpp>
#include <gtest/gtest.h>

#include "support/draws.hpp"

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  fix_default_seed();
  testing::InitGoogleTest(&argc, argv);
  const int status = [&] {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    return RUN_ALL_TESTS();
  }();
  MPI_Finalize();
  return status;
}
