// A few neighbouring values that move in one instruction.
#pragma once

#include <cstdint>
#include <type_traits>

#include <metrikos/detail/backend/floating.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// The width of the host's vectors in the library. This file's flags may allow wider or narrower
/// ones.
inline constexpr int host_vector_bytes = METRIKOS_HOST_VECTOR_BYTES;

/// `Lanes` is a power of two.
template <class T, int Lanes>
struct alignas(Lanes * sizeof(T)) Packet {
  T lane[Lanes];
};

/// A packet held as whole words, so that narrow lanes share registers until they are used.
template <class T, int Lanes>
struct Bundle {
  static constexpr bool is_packed = sizeof(T) < 4 && Lanes * sizeof(T) >= 4;
  using Words = std::conditional_t<is_packed, Packet<std::uint32_t, (Lanes * sizeof(T) + 3) / 4>,
                                   Packet<T, Lanes>>;
  Words words;

  /// The address must be aligned for a packet.
  static METRIKOS_INLINE Bundle at(const T* first) {
#ifdef __CUDA_ARCH__
    return {*reinterpret_cast<const Words*>(first)};
#else
    return from([&](int lane) { return first[lane]; });
#endif
  }

  /// At any address that has four readable elements on either side of the packet: a GPU shifts
  /// narrow lanes into place from the words around them.
  static METRIKOS_INLINE Bundle near(const T* first) {
#ifdef __CUDA_ARCH__
    if constexpr (is_packed) {
      const unsigned skew = reinterpret_cast<std::uintptr_t>(first) % 4;
      const auto* const around = reinterpret_cast<const std::uint32_t*>(first - skew / sizeof(T));
      Bundle bundle;
      METRIKOS_UNROLL
      for (int word = 0; word < Lanes / per_word; ++word)
        bundle.words.lane[word] = __funnelshift_r(around[word], around[word + 1], 8 * skew);
      return bundle;
    }
#endif
    return from([&](int lane) { return first[lane]; });
  }

  static METRIKOS_INLINE Bundle filled(T value) {
    Bundle bundle;
    if constexpr (is_packed) {
      for (auto& word : bundle.words.lane) word = bit_cast<Bits>(value) * (~0U / Bits(~0U));
    } else {
      for (T& lane : bundle.words.lane) lane = value;
    }
    return bundle;
  }

  template <class Get>
  static METRIKOS_INLINE Bundle from(const Get& get) {
    Packet<T, Lanes> packet;
    METRIKOS_UNROLL
    for (int lane = 0; lane < Lanes; ++lane) packet.lane[lane] = get(lane);
    if constexpr (is_packed) {
      Bundle bundle{};
      METRIKOS_UNROLL
      for (int lane = 0; lane < Lanes; ++lane) {
        bundle.words.lane[lane / per_word] |= std::uint32_t(bit_cast<Bits>(packet.lane[lane]))
                                              << shift_of(lane);
      }
      return bundle;
    } else {
      return {packet};
    }
  }

  METRIKOS_INLINE T operator[](int lane) const {
    if constexpr (is_packed) {
      return bit_cast<T>(Bits(words.lane[lane / per_word] >> shift_of(lane)));
    } else {
      return words.lane[lane];
    }
  }

 private:
  using Bits = std::conditional_t<sizeof(T) == 1, std::uint8_t, std::uint16_t>;
  static constexpr int per_word = sizeof(T) == 1 ? 4 : 2;
  static METRIKOS_INLINE int shift_of(int lane) { return 32 / per_word * (lane % per_word); }
};

/// Asks a GPU to bring an address into its L2 cache.
METRIKOS_INLINE void prefetch([[maybe_unused]] const void* global) {
#ifdef __CUDA_ARCH__
  asm volatile("prefetch.global.L2 [%0];" : : "l"(global));
#endif
}

/// A store that a GPU's cache need not keep, so that it does not push out what will be read again.
template <class T>
METRIKOS_INLINE void store_once(T* address, T value) {
#ifdef __CUDA_ARCH__
  using Bits =
      std::conditional_t<sizeof(T) == 2, std::uint16_t,
                         typename Float<std::conditional_t<sizeof(T) == 4, float, double>>::Bits>;
  __stcs(reinterpret_cast<Bits*>(address), bit_cast<Bits>(value));
#else
  *address = value;
#endif
}

/// How to hold a packet whose lanes are about to be read: nvcc makes one load of a copy, and host
/// compilers do best with a reference.
#ifdef __CUDA_ARCH__
template <class Packet>
using Loaded = Packet;
#else
template <class Packet>
using Loaded = const Packet&;
#endif

}  // namespace metrikos::detail
METRIKOS_IEEE_END
