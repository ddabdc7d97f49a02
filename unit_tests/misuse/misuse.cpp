// Each call must fail to compile with a message that says what to change; see CMakeLists.txt.
#include <metrikos/metrikos.hpp>

struct NoMetric {};

void misuse(const Kokkos::View<float**>& matrix, const Kokkos::View<const float**>& read_only,
            const Kokkos::View<float*>& vector) {
  [[maybe_unused]] const Kokkos::DefaultExecutionSpace on;
#if defined(MISUSE_RANK)
  metrikos::cdist(on, vector, matrix, matrix);
#elif defined(MISUSE_CONST)
  metrikos::cdist(on, matrix, matrix, read_only);
#elif defined(MISUSE_METRIC)
  metrikos::cdist(on, matrix, matrix, matrix, NoMetric{});
#elif defined(MISUSE_INTEGER_OUT)
  metrikos::cdist(on, matrix, matrix, Kokkos::View<int**>(), metrikos::Manhattan{});
#elif defined(MISUSE_BITS)
  metrikos::pdist(on, matrix, vector, metrikos::BitHamming{});
#elif defined(MISUSE_NARROW_SUM)
  metrikos::reduce(on, Kokkos::View<int*>(), Kokkos::View<int>(), metrikos::Sum{});
#elif defined(MISUSE_WEIGHTED_MAX)
  metrikos::reduce(on, metrikos::weighted(matrix, vector), metrikos::Max{});
#elif defined(MISUSE_INDICES)
  metrikos::knn(on, matrix, matrix, matrix, matrix);
#else
  metrikos::cdist(on, metrikos::expanded(vector, 1), read_only, matrix);
#endif
}
