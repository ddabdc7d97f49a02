// A file of the user's that is compiled with other flags than the library, and than
// mixed_flags.cpp.
#include "other_flags.hpp"

using namespace metrikos;

PointIndex build_with_other_flags(const Points& x) { return {Space(), x}; }

void check_with_other_flags(const PointIndex& index, const Points& x) {
  expect_right_search(index, x, "an index from another file");

  const Points some = Kokkos::subview(x, std::pair(0, 300), Kokkos::ALL);
  const ViewOn<float**, Space> floats("floats", 300, 300);
  const ViewOn<Half**, Space> halves("halves", 300, 300);
  cdist(Space(), some, some, floats);
  cdist(Space(), some, some, halves);
  expect_distances(some, floats, 0x1p-19, "cdist to float");
  expect_distances(some, halves, 0x1p-10, "cdist to Half");

#if !defined(__FMA__) && \
    !defined(KOKKOS_ENABLE_CUDA)  // Then this file's own functors stay unfused.
  transform(Space(), some, some, some, [](float a, float b) { return a * a - b * b; });
  expect(reduce(Space(), mapped(LogicalNot{}, some), All{}), "a functor of the user's");
#endif

  expect_the_bits_of_every_metric<float>();
  expect_the_bits_of_every_metric<double>();
}
