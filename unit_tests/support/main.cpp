#include <Kokkos_Core.hpp>
#include <gtest/gtest.h>

#include "support/draws.hpp"

int main(int argc, char** argv) {
  fix_default_seed();
  testing::InitGoogleTest(&argc, argv);
  if (testing::GTEST_FLAG(list_tests)) return RUN_ALL_TESTS();  // Needs no device.
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return RUN_ALL_TESTS();
}
