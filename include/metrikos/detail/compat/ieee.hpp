// Keeps the library's arithmetic IEEE in a file that is compiled with looser flags, or refuses that
// file. Every header puts its code between METRIKOS_IEEE_BEGIN and METRIKOS_IEEE_END, so that
// the caller's own code keeps the caller's flags.
#pragma once

#define METRIKOS_PRAGMA(text) _Pragma(#text)

// GCC has no pragma that undoes these flags, but it reveals each of them.
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || \
    defined(__NO_SIGNED_ZEROS__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__) || \
    (defined(__GCC_IEC_559) && __GCC_IEC_559 == 0)
#error \
    "Metrikos needs IEEE arithmetic: add -fno-fast-math (with icpx, -fp-model=precise) after this file's other flags"
#endif

// With -1, GCC means that it mixes in the x87, and Clang only that it may reassociate.
#if __FLT_EVAL_METHOD__ == 2 || (__FLT_EVAL_METHOD__ < 0 && !defined(__clang__))
#error "Metrikos needs IEEE arithmetic, without the x87's extra digits: add -msse2 -mfpmath=sse"
#endif

static_assert(sizeof(1.0) == sizeof(double),
              "Metrikos needs IEEE arithmetic: add -fno-single-precision-constant");

#if defined(__clang__) && !defined(__CUDA_ARCH__)

// On a target without float_control, reassociation stays off for the rest of the file.
#define METRIKOS_IEEE_BEGIN                                     \
  METRIKOS_PRAGMA(clang diagnostic push)                        \
  METRIKOS_PRAGMA(clang diagnostic ignored "-Wignored-pragmas") \
  METRIKOS_PRAGMA(float_control(precise, on, push))             \
  METRIKOS_PRAGMA(clang fp reassociate(off))
#define METRIKOS_IEEE_END METRIKOS_PRAGMA(float_control(pop)) METRIKOS_PRAGMA(clang diagnostic pop)

// Clang defines no macro for the flags below. But only with them can its optimiser tell the value
// of some expressions without knowing their operand.
#ifndef __NVCC__
#define METRIKOS_MAY_HAVE_LOOSE_MATH

namespace metrikos::detail {

/// Whether the caller's own code may be reassociated, or its quotients turned into products.
__attribute__((always_inline)) inline bool caller_has_loose_math() {
  long long bits = 0;
  asm("" : "+r"(bits));
  const auto unknown = __builtin_bit_cast(double, bits);
  const double quotient = unknown / 3;
  const double product = unknown * (1.0 / 3);
  return __builtin_constant_p((unknown + 1) - unknown) ||
         __builtin_constant_p(__builtin_bit_cast(long long, quotient) ^
                              __builtin_bit_cast(long long, product));
}

#if __has_attribute(error)
__attribute__((error("Metrikos needs IEEE arithmetic: add -fhonor-nans -fhonor-infinities"))) void
refuse_finite_math();

/// -fno-honor-nans and -fno-honor-infinities outlast the pragma, so they are refused.
__attribute__((used)) static void check_finite_math(double unknown) {
  if (__builtin_constant_p(__builtin_isnan(unknown)) ||
      __builtin_constant_p(__builtin_isinf(unknown)))
    refuse_finite_math();
}
#endif

}  // namespace metrikos::detail
#endif

#else
#define METRIKOS_IEEE_BEGIN
#define METRIKOS_IEEE_END
#endif
