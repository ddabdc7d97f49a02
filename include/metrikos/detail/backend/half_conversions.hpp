// Between the bits of the two 16-bit formats and wider numbers. Narrowing rounds to nearest even.
#pragma once

#include <cmath>
#include <cstdint>

#include <metrikos/detail/backend/simd.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// The float that narrows further as `value` itself would: an inexact one is rounded to odd.
METRIKOS_INLINE float narrowing_proxy(double value) {
  const auto nearest = float(value);
  if (double(nearest) == value || std::isnan(value)) return nearest;
  const std::uint32_t truncated =
      bits_of(nearest) - (std::fabs(nearest) > std::fabs(value) ? 1 : 0);
  return bit_cast<float>(truncated | 1U);
}

/// IEEE binary16: 5 bits of exponent and 10 of fraction.
struct Binary16 {
  static METRIKOS_INLINE float widen(std::uint16_t bits) {
#ifdef __CUDA_ARCH__
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
#else
    const std::uint32_t magnitude = bits & 0x7fffU;
    const std::uint32_t rebiased =
        (magnitude << 13) + (magnitude >= 0x7c00 ? 224U << 23 : 112U << 23);
    const std::uint32_t subnormal = bits_of(float(std::int32_t(magnitude)) * 0x1p-24F);
    return bit_cast<float>(select(magnitude < 0x400, subnormal, rebiased) | (bits & 0x8000U) << 16);
#endif
  }

  /// Compilers do not find a host's instruction for this.
  static METRIKOS_INLINE void widen_all(const void* halves, int count, float* to) {
    const auto* const bytes = static_cast<const char*>(halves);
    int done = 0;
#if defined(__F16C__) && !defined(__CUDA_ARCH__)
    for (Simd<float, 32> wide; done + 8 <= count; done += 8) {
      asm("vcvtph2ps %1, %0" : "=x"(wide) : "x"(load_simd<Simd<float, 16>>(bytes + 2 * done)));
      store_simd(to + done, wide);
    }
#endif
    for (std::uint16_t bits = 0; done < count; ++done) {
      memcpy(&bits, bytes + 2 * done, sizeof(bits));
      to[done] = widen(bits);
    }
  }

  static METRIKOS_INLINE std::uint16_t narrow(float value) {
#ifdef __CUDA_ARCH__
    std::uint16_t bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
#else
    const float magnitude = std::fabs(value);
    const std::uint32_t wide = bits_of(magnitude);
    // The last place of 0.5 is worth 2^-24, so the addition does a subnormal's rounding.
    const std::uint32_t subnormal = bits_of(magnitude + 0.5F) - bits_of(0.5F);
    const std::uint32_t normal = (wide - (112U << 23) + 0xfff + (wide >> 13 & 1)) >> 13;
    const std::uint32_t finite = select(magnitude < 0x1p-14F, subnormal, normal);
    const std::uint32_t beyond = std::isnan(value) ? 0x7e00 : 0x7c00;
    return std::uint16_t(select(magnitude < 0x1p16F, finite, beyond) |
                         (bits_of(value) >> 16 & 0x8000));
#endif
  }
};

/// The upper half of a float.
struct Brain16 {
  static METRIKOS_INLINE float widen(std::uint16_t bits) {
    return bit_cast<float>(std::uint32_t(bits) << 16);
  }

  static METRIKOS_INLINE std::uint16_t narrow(float value) {
    const std::uint32_t wide = bits_of(value);
    return std::uint16_t((std::isnan(value) ? wide | 0x400000 : wide + 0x7fff + (wide >> 16 & 1)) >>
                         16);
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
