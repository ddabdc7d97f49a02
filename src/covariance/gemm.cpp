#include <metrikos/config.hpp>
#include <metrikos/detail/dispatch/column_products.hpp>

#ifdef KOKKOS_ENABLE_CUDA
#include <limits>
#include <memory>
#include <stdexcept>

#ifdef METRIKOS_ENABLE_KOKKOSKERNELS
#include <KokkosKernels_config.h>
#endif
#ifdef KOKKOSKERNELS_ENABLE_TPL_CUBLAS
#include <cublas_v2.h>
#endif

namespace metrikos::detail {

// A host BLAS is not used: its bits would change with the number of threads.
#ifdef KOKKOSKERNELS_ENABLE_TPL_CUBLAS
namespace {

void check(const Checks& checks, cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS)
    throw std::runtime_error(std::string("metrikos::") + checks.function() +
                             ": cuBLAS failed: " + cublasGetStatusString(status));
}

// Kokkos Kernels has one handle for the process, which ties all its users to one GPU and one
// workspace. This one belongs to the call's Context. The kernel before has selected the device.
cublasHandle_t handle_of(Call<Kokkos::Cuda>& call) {
  std::shared_ptr<void>& held = call.blas_handle();
  if (!held) {
    cublasHandle_t handle = nullptr;
    check(call, cublasCreate(&handle));
    std::shared_ptr<cublasContext> made(handle, cublasDestroy);
    check(call, cublasSetStream(handle, call.space().cuda_stream()));
    held = made;
  }
  return static_cast<cublasHandle_t>(held.get());
}

}  // namespace

bool multiply_by_gemm(Call<Kokkos::Cuda>& call, const double* z, Index rows, Index columns,
                      double* products) {
  if (rows == 0 || rows > std::numeric_limits<int>::max()) return false;
  const auto d = int(columns);
  const double one = 1;
  const double zero = 0;
  run_on_caller(call.label("gemm"), call.space(), [&] {  // So that tools see it.
    check(call, cublasDgemm(handle_of(call), CUBLAS_OP_N, CUBLAS_OP_T, d, d, int(rows), &one, z, d,
                            z, d, &zero, products, d));
  });
  return true;
}
#else
bool multiply_by_gemm(Call<Kokkos::Cuda>&, const double*, Index, Index, double*) { return false; }
#endif

}  // namespace metrikos::detail
#endif
