// Arithmetic on the bits or bytes of a 32-bit word.
#pragma once

#include <cstdint>

#include <metrikos/detail/compat/kokkos.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

METRIKOS_INLINE int popcount(std::uint32_t word) {
#ifdef __CUDA_ARCH__
  return __popc(word);
#else
  return __builtin_popcount(word);
#endif
}

/// The number of the lowest bit that is set. One is.
METRIKOS_INLINE int lowest_bit(std::uint32_t word) {
#ifdef __CUDA_ARCH__
  return __ffs(word) - 1;
#else
  return __builtin_ctz(word);
#endif
}

METRIKOS_INLINE int highest_bit(std::uint32_t word) {
#ifdef __CUDA_ARCH__
  return 31 - __clz(word);
#else
  return 31 - __builtin_clz(word);
#endif
}

/// `word` moved up by one bit, with the sign of `number` in the lowest.
METRIKOS_INLINE std::uint32_t with_sign_bit(std::uint32_t word, std::int32_t number) {
#ifdef __CUDA_ARCH__
  return __funnelshift_l(number, word, 1);
#else
  return word << 1 | (number < 0 ? 1 : 0);
#endif
}

/// `sum`, plus the gap between each two bytes to the power of `Degree`, which is 1 or 2.
template <int Degree>
METRIKOS_INLINE std::uint32_t add_byte_gaps(std::uint32_t sum, std::uint32_t u, std::uint32_t v) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 610
  if constexpr (Degree == 1) {
    asm("vabsdiff4.u32.u32.u32.add %0, %1, %2, %0;" : "+r"(sum) : "r"(u), "r"(v));
    return sum;
  } else {
    const std::uint32_t gaps = __vabsdiffu4(u, v);
    return __dp4a(gaps, gaps, sum);
  }
#else
  METRIKOS_UNROLL
  for (int shift = 0; shift < 32; shift += 8) {
    const int gap = int(u >> shift & 0xff) - int(v >> shift & 0xff);
    sum += std::uint32_t(Degree == 2 ? gap * gap : gap < 0 ? -gap : gap);
  }
  return sum;
#endif
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
