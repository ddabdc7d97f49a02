// What the threads of a team do together: vote, and fill their scratch memory.
#pragma once

#include <cstring>

#include <metrikos/detail/compat/kokkos.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

// A GPU team with more than a warp is a whole thread block, as long as its vector length is 1.

/// Whether `condition` holds for any of the team's `Size` threads. All of them must ask.
template <int Size, class Team>
METRIKOS_INLINE bool team_any([[maybe_unused]] const Team& team, bool condition) {
  if constexpr (Size == 1) {
    return condition;
  } else {
#ifdef __CUDA_ARCH__
    return __syncthreads_or(condition) != 0;
#else
    int votes = int(condition);
    team.team_reduce(Kokkos::Sum<int>(votes));
    return votes != 0;
#endif
  }
}

inline constexpr int cache_line_bytes = 128;

/// Whether a copy goes through a GPU's L1 cache, which joins up ragged ones. Only 16 bytes bypass
/// it.
enum class Cache { use, bypass };

/// Starts a copy from global memory to level-0 scratch; it need not pass through a register.
template <Cache Policy = Cache::use, class T>
METRIKOS_INLINE void start_copy(T* scratch, const T* global) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  [[maybe_unused]] const auto address = unsigned(__cvta_generic_to_shared(scratch));
  if constexpr (Policy == Cache::bypass) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], %2;"
                 :
                 : "r"(address), "l"(global), "n"(sizeof(T)));
  } else if constexpr (sizeof(T) >= 4) {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %2;"
                 :
                 : "r"(address), "l"(global), "n"(sizeof(T)));
  } else {
    *scratch = *global;
  }
#else
  memcpy(static_cast<void*>(scratch), global, sizeof(T));
#endif
}

/// Closes a set of this thread's copies.
METRIKOS_INLINE void seal_copies() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.commit_group;");
#endif
}

/// Waits for the copies that this thread started.
METRIKOS_INLINE void finish_own_copies() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}

/// A barrier after which the whole team sees the copies that any of its threads started, but for
/// those in its last `Pending` sets.
template <int Pending = 0, class Team>
METRIKOS_INLINE void finish_copies(const Team& team) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if constexpr (Pending == 0) {
    finish_own_copies();
  } else {
    asm volatile("cp.async.wait_group %0;" : : "n"(Pending) : "memory");
  }
#endif
  team.team_barrier();
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
