// Hands indices back and forth between two files whose flags differ.
#include "other_flags.hpp"

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Points x = uniform<float, Space>(5000, 64, 1);
  expect_right_search(build_with_other_flags(x), x, "an index that other flags built");
  check_with_other_flags(PointIndex(Space(), x), x);
  return failures == 0 ? 0 : 1;
}
