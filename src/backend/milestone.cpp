#include <stdexcept>
#include <string>

#include <metrikos/detail/backend/milestone.hpp>

#ifdef KOKKOS_ENABLE_CUDA

namespace metrikos::detail {
namespace {

void check(cudaError_t error) {
  if (error != cudaSuccess)
    throw std::runtime_error(std::string("metrikos: ordering two instances failed: ") +
                             cudaGetErrorString(error));
}

}  // namespace

void Milestone<Kokkos::Cuda>::place(const Kokkos::Cuda& space) {
  if (!event_) {
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    event_.reset(event, cudaEventDestroy);
  }
  check(cudaEventRecord(event_.get(), space.cuda_stream()));
}

void Milestone<Kokkos::Cuda>::hold_back(const Kokkos::Cuda& space) const {
  if (event_) check(cudaStreamWaitEvent(space.cuda_stream(), event_.get(), 0));
}

}  // namespace metrikos::detail

#endif
