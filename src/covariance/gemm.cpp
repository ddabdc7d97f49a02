#include <metrikos/config.hpp>
#include <metrikos/detail/dispatch/column_products.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <mutex>

#ifdef METRIKOS_ENABLE_KOKKOSKERNELS
#include <KokkosBlas3_gemm.hpp>
#endif

namespace metrikos::detail {

// A host BLAS is not used: its bits would change with the number of threads.
#ifdef KOKKOSKERNELS_ENABLE_TPL_CUBLAS
bool multiply_by_gemm(const Kokkos::Cuda& space, const double* z, Index rows, Index columns,
                      double* products) {
  if (rows == 0 || rows > std::numeric_limits<int>::max()) return false;
  using Device = Kokkos::Device<Kokkos::Cuda, Kokkos::CudaSpace>;
  using Unmanaged = Kokkos::MemoryTraits<Kokkos::Unmanaged>;
  const Kokkos::View<const double**, Kokkos::LayoutLeft, Device, Unmanaged> transpose(z, columns,
                                                                                      rows);
  const Kokkos::View<double**, Kokkos::LayoutLeft, Device, Unmanaged> result(products, columns,
                                                                             columns);
  // Kokkos Kernels has one cuBLAS handle, whose stream it sets for each call.
  static std::mutex turns;
  const std::lock_guard<std::mutex> turn(turns);
  KokkosBlas::gemm(space, "N", "T", 1.0, transpose, transpose, 0.0, result);
  return true;
}
#else
bool multiply_by_gemm(const Kokkos::Cuda&, const double*, Index, Index, double*) { return false; }
#endif

}  // namespace metrikos::detail
#endif
