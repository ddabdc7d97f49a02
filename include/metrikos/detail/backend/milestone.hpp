// Orders the work of two instances without making the host wait.
#pragma once

#include <memory>

#include <metrikos/detail/compat/kokkos.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// A point in an instance's queue. A host's kernels are done when their launch returns, so there it
/// needs no state.
template <class Space>
class Milestone {
 public:
  /// Moves it to the end of the work that is now queued on `space`.
  void place(const Space& /*space*/) {}
  /// Makes the later work of `space` wait for it, if it has been placed.
  void hold_back(const Space& /*space*/) const {}
};

/// Instances with the same queue need no milestones between them.
template <class Space>
const void* queue_of(const Space& /*space*/) {
  return nullptr;
}

#ifdef KOKKOS_ENABLE_CUDA
template <>
class Milestone<Kokkos::Cuda> {
 public:
  void place(const Kokkos::Cuda& space);
  void hold_back(const Kokkos::Cuda& space) const;

 private:
  std::shared_ptr<CUevent_st> event_;
};

inline const void* queue_of(const Kokkos::Cuda& space) { return space.cuda_stream(); }
#endif

}  // namespace metrikos::detail
METRIKOS_IEEE_END
