// A formula on several pairs at once. Most are left to the compiler.
#pragma once

#include <type_traits>

#include <metrikos/detail/backend/simd.hpp>
#include <metrikos/metrics/counts.hpp>
#include <metrikos/metrics/integers.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// Whether a host has instructions for the formula's steps on whole vectors of words.
template <class Formula>
inline constexpr bool has_word_steps = (has_byte_instructions &&
                                        std::is_base_of_v<BitCount<std::uint32_t>, Formula>);
template <int Degree>
inline constexpr bool has_word_steps<ByteSum<Degree>> = has_byte_instructions;

/// Folds u and each of `v` into that lane's state.
template <class Formula, class State, class T, int Lanes>
METRIKOS_INLINE void step_lanes(const Formula& formula, State* states, T u,
                                const Packet<T, Lanes>& v, Index k) {
#ifndef __CUDA_ARCH__
  if constexpr (has_word_steps<Formula> && sizeof(v) == host_vector_bytes) {
    auto sums = load_simd<SimdWords>(states);
    const SimdWords us = in_every_lane(std::int32_t(u));
    if constexpr (std::is_base_of_v<BitCount<std::uint32_t>, Formula>) {
      add_differing_bits(sums, us, load_simd<SimdWords>(&v));
    } else {
      add_byte_gaps<Formula::degree>(sums, us, load_simd<SimdWords>(&v));
    }
    return store_simd(states, sums);
  }
#endif
  METRIKOS_VECTORIZE
  for (int lane = 0; lane < Lanes; ++lane) step(formula, states[lane], u, v.lane[lane], k);
}

/// Finishes `count` states, which come in whole blocks of `Block`.
template <int Block, class Formula, class State, class Distance>
METRIKOS_INLINE void finish_lanes(const Formula& formula, const State* states, int count, Index d,
                                  Distance* distances) {
#ifndef __CUDA_ARCH__
  if constexpr (std::is_same_v<Formula, IntegerPowerSum<2, 2>> &&
                Block * sizeof(State) % host_vector_bytes == 0)
    return take_roots(states, count, distances);
#endif
  METRIKOS_VECTORIZE
  for (int c = 0; c < count; ++c) distances[c] = formula.finish(states[c], d);
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
