// A few neighbouring values that move in one instruction.
#pragma once

#include <metrikos/detail/compat/kokkos.hpp>

namespace metrikos::detail {

/// The width of the host's vector registers.
#if defined(__AVX512F__)
inline constexpr int host_vector_bytes = 64;
#elif defined(__AVX__)
inline constexpr int host_vector_bytes = 32;
#else
inline constexpr int host_vector_bytes = 16;
#endif

/// `Lanes` is a power of two.
template <class T, int Lanes>
struct alignas(Lanes * sizeof(T)) Packet {
  T lane[Lanes];

  METRIKOS_INLINE const T& operator[](int i) const { return lane[i]; }
};

// These need an address that is aligned for the packet.

template <int Lanes, class T>
METRIKOS_INLINE Packet<T, Lanes> load_packet(const T* first) {
  return *reinterpret_cast<const Packet<T, Lanes>*>(first);
}

template <int Lanes, class T>
METRIKOS_INLINE void store_packet(T* first, const Packet<T, Lanes>& packet) {
  *reinterpret_cast<Packet<T, Lanes>*>(first) = packet;
}

/// How to hold a packet whose lanes are about to be read: nvcc makes one load of a copy, and host
/// compilers do best with a reference.
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
template <class Packet>
using Loaded = Packet;
#else
template <class Packet>
using Loaded = const Packet&;
#endif

}  // namespace metrikos::detail
