// Reads and writes of a value that other threads of the same kernel may be changing. Kokkos 3.4 has
// no public atomic_load, and later versions may turn a GPU's load into a compare-and-swap.
#pragma once

#include <cstdint>

#include <metrikos/detail/backend/floating.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// T has 4 or 8 bytes.
template <class T>
METRIKOS_INLINE T load_relaxed(const T* address) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t> bits;
  if constexpr (sizeof(T) == 4) {
    asm volatile("ld.relaxed.gpu.b32 %0, [%1];" : "=r"(bits) : "l"(address));
  } else {
    asm volatile("ld.relaxed.gpu.b64 %0, [%1];" : "=l"(bits) : "l"(address));
  }
  return bit_cast<T>(bits);
#elif defined(__CUDA_ARCH__)  // Older GPUs have no memory model, and this is their relaxed access.
  return *static_cast<const volatile T*>(address);
#else
  T value;
  __atomic_load(address, &value, __ATOMIC_RELAXED);
  return value;
#endif
}

METRIKOS_INLINE void store_relaxed(int* address, int value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
  asm volatile("st.relaxed.gpu.b32 [%0], %1;" : : "l"(address), "r"(value) : "memory");
#elif defined(__CUDA_ARCH__)
  *static_cast<volatile int*>(address) = value;
#else
  __atomic_store_n(address, value, __ATOMIC_RELAXED);
#endif
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
