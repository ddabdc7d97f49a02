// What a host thread needs in order to run kernels beside other threads, and on a small stack.
#pragma once

#include <cstddef>
#include <mutex>

#include <metrikos/detail/compat/kokkos.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// Scratch for a kernel that runs on the calling thread. The thread keeps it until it ends, so that
/// later tiny calls allocate nothing.
void* thread_scratch(std::size_t bytes);

/// Holds other threads' launches back, if this Kokkos would give them all the same scratch.
std::unique_lock<std::mutex> turn_to_launch();

}  // namespace metrikos::detail
METRIKOS_IEEE_END
