// What differs between compilers: loop hints, inlining and instruction sets.
#pragma once

#include <metrikos/config.hpp>
#include <metrikos/detail/compat/ieee.hpp>

// METRIKOS_UNROLL            a short loop over registers
// METRIKOS_VECTORIZE         independent iterations: SIMD lanes on the host, registers on a GPU
// METRIKOS_DEVICE_UNROLL(n)  for GPUs alone: unroll n times, or fully without n
#ifdef __CUDA_ARCH__
#define METRIKOS_UNROLL METRIKOS_PRAGMA(unroll)
#define METRIKOS_VECTORIZE METRIKOS_PRAGMA(unroll)
#define METRIKOS_DEVICE_UNROLL(...) METRIKOS_PRAGMA(unroll __VA_ARGS__)
#else
#define METRIKOS_DEVICE_UNROLL(...)
#if defined(__NVCC__)  // Its front end rejects most of the host compilers' loop pragmas.
#define METRIKOS_UNROLL
#define METRIKOS_VECTORIZE
#else
#define METRIKOS_UNROLL METRIKOS_PRAGMA(GCC unroll 32)
#ifdef __clang__
#define METRIKOS_VECTORIZE
#else  // GCC unrolls short loops before its vectoriser sees them, unless told not to.
#define METRIKOS_VECTORIZE METRIKOS_PRAGMA(GCC ivdep) METRIKOS_PRAGMA(GCC unroll 1)
#endif
#endif
#endif

// Unrolls a loop over a host's vectors n times.
#ifdef __NVCC__
#define METRIKOS_HOST_UNROLL(n)
#else
#define METRIKOS_HOST_UNROLL(n) METRIKOS_PRAGMA(GCC unroll n)
#endif

// Lets a template for both sides call whatever it is given, although that may be for the host
// alone.
#ifdef __NVCC__
#define METRIKOS_CALLS_EITHER_SIDE METRIKOS_PRAGMA(nv_exec_check_disable)
#else
#define METRIKOS_CALLS_EITHER_SIDE
#endif

// For a function that holds a host kernel. In a file with plainer flags than the library's, it is
// compiled for the library's instructions, which the program needs anyway. The caller's functors
// must not be fused there unless their file could fuse them, and Clang has no way to say that.
#if !defined(METRIKOS_LIBRARY_TARGET) || defined(__clang__) || defined(__CUDA_ARCH__)
#define METRIKOS_ON_LIBRARY_TARGET
#elif defined(__FMA__)
#define METRIKOS_ON_LIBRARY_TARGET __attribute__((target(METRIKOS_LIBRARY_TARGET), flatten))
#else
#define METRIKOS_ON_LIBRARY_TARGET \
  __attribute__((target(METRIKOS_LIBRARY_TARGET), flatten, optimize("fp-contract=off")))
#endif

// For a function in which nothing is fused into a multiply-add. Only GCC needs it: that fuses the
// same source in one loop and not in another.
#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDA_ARCH__)
#define METRIKOS_UNFUSED METRIKOS_HOST_KERNEL __attribute__((optimize("fp-contract=off")))
#else
#define METRIKOS_UNFUSED __attribute__((always_inline)) inline
#endif

// For the lambdas on the way from such a function to a formula, which must end up inside it.
#ifdef __NVCC__
#define METRIKOS_INLINE_LAMBDA
#else
#define METRIKOS_INLINE_LAMBDA __attribute__((always_inline))
#endif

// Makes the compiler read memory again, rather than keep values that it has read.
#define METRIKOS_FORGET_LOADS asm volatile("" ::: "memory")

// Kokkos' KOKKOS_FORCEINLINE_FUNCTION forces nothing on most hosts, and a call stops vectorisation.
#define METRIKOS_INLINE KOKKOS_FUNCTION __attribute__((always_inline)) inline

// The same for a function on a host's vector types, which no GPU code may name.
#define METRIKOS_HOST_INLINE __attribute__((always_inline)) inline

// For a function that holds a host's hot loop: it is inlined nowhere, and everything in it is.
#define METRIKOS_HOST_KERNEL METRIKOS_ON_LIBRARY_TARGET __attribute__((noinline, flatten))
