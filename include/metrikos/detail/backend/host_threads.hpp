// What a host thread needs in order to run kernels beside other threads, and on a small stack.
#pragma once

#include <cstddef>
#include <mutex>
#include <vector>

#include <metrikos/detail/compat/kokkos.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// Scratch for a kernel that runs on the calling thread. It is on loan from memory that the thread
/// keeps until it ends, so that later tiny calls allocate nothing. A call inside it gets its own.
class ThreadScratch {
 public:
  explicit ThreadScratch(std::size_t bytes);
  ThreadScratch(const ThreadScratch&) = delete;
  ThreadScratch& operator=(const ThreadScratch&) = delete;
  ~ThreadScratch();

  void* data() { return bytes_.data(); }

 private:
  std::vector<char> bytes_;
};

std::recursive_mutex& shared_scratch_mutex();

/// Holds other threads' launches back, if this Kokkos would give them all the same scratch.
template <class Space>
std::unique_lock<std::recursive_mutex> turn_to_launch() {
  if constexpr (instances_share_scratch<Space>) {
    return std::unique_lock(shared_scratch_mutex());
  } else {
    return {};
  }
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
