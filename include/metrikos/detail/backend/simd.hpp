// What a host's compiler does not find by itself, on the vector types that GCC and Clang share.
#pragma once

#include <cstdint>
#include <cstring>
#include <utility>

#include <metrikos/detail/backend/packet.hpp>

// A file with plainer flags than the library's is warned that it would pass wide vectors in another
// way, but none crosses a call. GCC gives that warning at the end of the file, so it stays off.
#if defined(METRIKOS_LIBRARY_TARGET) && !defined(__NVCC__)
#pragma GCC diagnostic ignored "-Wpsabi"
#endif

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

template <class T, int Bytes>
struct SimdOf {
  typedef T type __attribute__((vector_size(Bytes)));  // NOLINT(modernize-use-using): GCC needs it.
};

template <class T, int Bytes = host_vector_bytes>
using Simd = typename SimdOf<T, Bytes>::type;

template <class T>
inline constexpr int simd_lanes = host_vector_bytes / int(sizeof(T));

template <class Vector>
METRIKOS_HOST_INLINE Vector load_simd(const void* first) {
  Vector vector;
  std::memcpy(&vector, first, sizeof(vector));
  return vector;
}

template <class Vector>
METRIKOS_HOST_INLINE void store_simd(void* first, Vector vector) {
  std::memcpy(first, &vector, sizeof(vector));
}

template <class T>
METRIKOS_HOST_INLINE Simd<T> in_every_lane(T value) {
  return value - Simd<T>{};
}

#ifdef __aarch64__
inline constexpr int simd_registers = 32;
#else
inline constexpr int simd_registers = host_vector_bytes == 64 ? 32 : 16;
#endif

using SimdWords = Simd<std::int32_t>;

// An instruction is used if this file has it at the library's width. Its twin gives the same bits.
#if METRIKOS_HOST_VECTOR_BYTES == 64 ? defined(__AVX512BW__) : defined(__AVX2__)
#define METRIKOS_X86_INSTRUCTION(name, result, a, b) \
  asm(name " %2, %1, %0" : "=v"(result) : "v"(a), "v"(b))
#endif
#if METRIKOS_HOST_VECTOR_BYTES == 64 ? defined(__AVX512F__) : defined(__AVX512VL__)
#define METRIKOS_HAS_AVX512
#endif

/// Each word of u and v holds two 16-bit integers. Adds their two products to that word of `sums`.
METRIKOS_HOST_INLINE void add_pair_products(SimdWords& sums, SimdWords u, SimdWords v) {
#if defined(METRIKOS_HAS_AVX512) && defined(__AVX512VNNI__)
  asm("vpdpwssd %2, %1, %0" : "+v"(sums) : "v"(u), "v"(v));
#elif defined(METRIKOS_X86_INSTRUCTION)
  // As one statement, or GCC would keep every product and run out of registers.
  asm("vpmaddwd %3, %2, %1; vpaddd %1, %0, %0" : "+v"(sums), "=v"(u) : "v"(u), "v"(v));
#elif defined(__SSE2__) && !defined(__AVX__) && METRIKOS_HOST_VECTOR_BYTES == 16
  asm("pmaddwd %1, %0" : "+x"(u) : "x"(v));
  sums += u;
#else
  const SimdWords low_u = ((u & 0xffff) ^ 0x8000) - 0x8000;
  const SimdWords low_v = ((v & 0xffff) ^ 0x8000) - 0x8000;
  sums += low_u * low_v + (u >> 16) * (v >> 16);
#endif
}

#ifdef METRIKOS_X86_INSTRUCTION
inline constexpr bool has_byte_instructions = true;

/// Adds each word's four bytes.
METRIKOS_HOST_INLINE void add_bytes(SimdWords& sums, Simd<std::uint8_t> bytes) {
  SimdWords pairs;
  METRIKOS_X86_INSTRUCTION("vpmaddubsw", pairs, bytes, in_every_lane(0x01010101));
  add_pair_products(sums, pairs, in_every_lane(0x00010001));
}

/// `add_byte_gaps` for each word of v.
template <int Degree>
METRIKOS_HOST_INLINE void add_byte_gaps(SimdWords& sums, SimdWords u, SimdWords v) {
  const auto us = Simd<std::uint8_t>(u);
  const auto vs = Simd<std::uint8_t>(v);
  if constexpr (Degree == 1) {
    add_bytes(sums, (us < vs ? vs : us) - (us < vs ? us : vs));
  } else {
    using Shorts = Simd<std::uint16_t>;
    const auto even = SimdWords((Shorts(us) & 0xff) - (Shorts(vs) & 0xff));
    const auto odd = SimdWords((Shorts(us) >> 8) - (Shorts(vs) >> 8));
    add_pair_products(sums, even, even);
    add_pair_products(sums, odd, odd);
  }
}

/// Adds the number of bits in which each word of u and v differ.
METRIKOS_HOST_INLINE void add_differing_bits(SimdWords& sums, SimdWords u, SimdWords v) {
#if defined(METRIKOS_HAS_AVX512) && defined(__AVX512VPOPCNTDQ__)
  asm("vpopcntd %1, %0" : "=v"(u) : "v"(u ^ v));
  sums += u;
#else
  static constexpr std::int32_t a = 0x02010100, b = a + 0x01010101, c = b + 0x01010101;
  static constexpr std::int32_t nibble_counts[]{a, b, b, c, a, b, b, c, a, b, b, c, a, b, b, c};
  // A block of pairs shares the nibbles of single points. GCC would find u's before broadcasting.
  asm("" : "+v"(u));
  const auto count = [&](int shift) {
    Simd<std::uint8_t> counts;
    SimdWords nibbles;
    METRIKOS_X86_INSTRUCTION("vxorps", nibbles, u >> shift & 0x0f0f0f0f, v >> shift & 0x0f0f0f0f);
    METRIKOS_X86_INSTRUCTION("vpshufb", counts, load_simd<SimdWords>(nibble_counts), nibbles);
    return counts;
  };
  add_bytes(sums, count(0) + count(4));
#endif
}
#undef METRIKOS_X86_INSTRUCTION
#else
inline constexpr bool has_byte_instructions = false;

template <int Degree>
void add_byte_gaps(SimdWords& sums, SimdWords u, SimdWords v);
void add_differing_bits(SimdWords& sums, SimdWords u, SimdWords v);
#endif

template <class Words, std::size_t... Lane>
METRIKOS_HOST_INLINE Simd<float> as_floats(Words words, std::index_sequence<Lane...> /*lanes*/) {
  return Simd<float>{float(words[Lane])...};
}

METRIKOS_HOST_INLINE Simd<float> as_floats(SimdWords words) {
  return as_floats(words, std::make_index_sequence<simd_lanes<float>>());
}

/// A bit for each word that is negative.
METRIKOS_HOST_INLINE unsigned sign_bits(SimdWords words) {
  unsigned bits = 0;
#if defined(__AVX__) && METRIKOS_HOST_VECTOR_BYTES <= 32
  asm("vmovmskps %1, %0" : "=r"(bits) : "x"(words));
#else
  for (int lane = 0; lane < simd_lanes<float>; ++lane)
    bits |= unsigned(words[lane] >> 31) & 1U << lane;
#endif
  return bits;
}

/// The square roots of `count` values, which fill whole vectors. Unless a file is compiled
/// with -fno-math-errno, std::sqrt is not vectorised.
template <class T>
METRIKOS_HOST_INLINE void take_roots(const T* values, int count, T* roots) {
#if METRIKOS_HOST_VECTOR_BYTES == 64 ? defined(__AVX512F__) : defined(__AVX__)
  for (int first = 0; first < count; first += simd_lanes<T>) {
    auto own = load_simd<Simd<T>>(values + first);
    if constexpr (sizeof(T) == 4) {
      asm("vsqrtps %0, %0" : "+v"(own));
    } else {
      asm("vsqrtpd %0, %0" : "+v"(own));
    }
    store_simd(roots + first, own);
  }
#else
  for (int i = 0; i < count; ++i) roots[i] = square_root(values[i]);
#endif
}

/// Lanes from the first or the second half of a and of b, in turns.
template <int Half, class Vector, std::size_t... Lane>
METRIKOS_HOST_INLINE Vector zipped(Vector a, Vector b, std::index_sequence<Lane...> /*lanes*/) {
  return Vector{(Lane % 2 == 0 ? a : b)[Half * sizeof...(Lane) / 2 + Lane / 2]...};
}

/// Transposes a square whose sides have 16 bytes.
template <class T>
METRIKOS_HOST_INLINE void transpose_square(const T* from, std::int64_t from_stride, T* to,
                                           std::int64_t to_stride) {
  constexpr int side = 16 / int(sizeof(T));
  using Bits =
      std::conditional_t<side <= 4, std::conditional_t<side == 2, std::uint64_t, std::uint32_t>,
                         std::conditional_t<side == 8, std::uint16_t, std::uint8_t>>;
  using Row = Simd<Bits, 16>;
  Row rows[side];
  METRIKOS_UNROLL
  for (int r = 0; r < side; ++r) rows[r] = load_simd<Row>(from + r * from_stride);
  METRIKOS_UNROLL
  for (int round = 0; round < __builtin_ctz(side); ++round) {
    Row next[side];
    METRIKOS_UNROLL
    for (int r = 0; r < side / 2; ++r) {
      next[2 * r] = zipped<0>(rows[r], rows[r + side / 2], std::make_index_sequence<side>());
      next[2 * r + 1] = zipped<1>(rows[r], rows[r + side / 2], std::make_index_sequence<side>());
    }
    METRIKOS_UNROLL
    for (int r = 0; r < side; ++r) rows[r] = next[r];
  }
  METRIKOS_UNROLL
  for (int r = 0; r < side; ++r) store_simd(to + r * to_stride, rows[r]);
}

/// Copies element (r, c) of a matrix with these strides to `to[c * to_stride + r]`.
template <class T>
METRIKOS_INLINE void copy_transposed(const T* from, std::int64_t row_stride,
                                     std::int64_t column_stride, int rows, int columns, T* to,
                                     std::int64_t to_stride) {
#ifndef __CUDA_ARCH__
  if constexpr (sizeof(T) <= 8) {
    constexpr int side = 16 / int(sizeof(T));
    if (column_stride == 1 && rows >= side && columns >= side) {
      // The last squares overlap their neighbours.
      for (int top = 0; top < rows; top += side) {
        const int r = top + side <= rows ? top : rows - side;
        for (int c = 0; c + side < columns; c += side)
          transpose_square(from + r * row_stride + c, row_stride, to + c * to_stride + r,
                           to_stride);
        const int last = columns - side;
        transpose_square(from + r * row_stride + last, row_stride, to + last * to_stride + r,
                         to_stride);
      }
      return;
    }
  }
#endif
  for (int c = 0; c < columns; ++c) {
    METRIKOS_VECTORIZE
    for (int r = 0; r < rows; ++r) to[c * to_stride + r] = from[r * row_stride + c * column_stride];
  }
}

/// `value`, of which the compiler then knows nothing.
METRIKOS_HOST_INLINE std::int64_t opaque(std::int64_t value) {
  asm("" : "+r"(value));
  return value;
}

inline constexpr int host_line_bytes = 64;

/// Asks a host to bring so many bytes into its caches, starting `ahead` bytes after `base`. They
/// need not exist.
METRIKOS_INLINE void prefetch_on_host([[maybe_unused]] const void* base,
                                      [[maybe_unused]] std::int64_t ahead,
                                      [[maybe_unused]] std::int64_t bytes) {
#ifndef __CUDA_ARCH__
  const std::uintptr_t first = reinterpret_cast<std::uintptr_t>(base) + ahead;
  for (std::int64_t byte = 0; byte < bytes; byte += host_line_bytes)
    __builtin_prefetch(reinterpret_cast<const void*>(first + byte), 0, 2);  // NOLINT
#endif
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
