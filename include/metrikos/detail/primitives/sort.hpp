// A stable sort of keys with values.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include <metrikos/core/call.hpp>
#include <metrikos/detail/primitives/scan.hpp>

namespace metrikos::detail {

struct KeyedValues {
  std::uint32_t* keys;
  Index* values;
};

/// One pass of a radix sort: each stretch of the input counts its digits, and then places them.
struct RadixPass {
  static constexpr int digit_bits = 8;
  static constexpr int digits = 1 << digit_bits;
  struct Count {};
  struct Place {};

  KeyedValues from;
  KeyedValues to;
  Index size;
  Index stretch_length;
  Index stretches;
  int shift;
  Index* tallies;  // By digit, then by stretch: first counts, and then where each begins.

  template <class Step>
  KOKKOS_FUNCTION void run(Index stretch) const {
    constexpr bool placing = std::is_same_v<Step, Place>;
    Index next[digits];
    for (int digit = 0; digit < digits; ++digit)
      next[digit] = placing ? tallies[digit * stretches + stretch] : 0;
    const Index end = stretch + 1 < stretches ? (stretch + 1) * stretch_length : size;
    for (Index i = stretch * stretch_length; i < end; ++i) {
      const Index place = next[(from.keys[i] >> shift) % digits]++;
      if constexpr (placing) {
        to.keys[place] = from.keys[i];
        to.values[place] = from.values[i];
      }
    }
    if constexpr (!placing) {
      for (int digit = 0; digit < digits; ++digit)
        tallies[digit * stretches + stretch] = next[digit];
    }
  }
};

template <class Step>
struct RadixKernel {
  RadixPass pass;

  KOKKOS_FUNCTION void operator()(Index stretch) const { pass.run<Step>(stretch); }
};

/// Sorts by the keys' lowest `bits`, and returns whichever of the two buffers holds the result.
template <class Space>
KeyedValues stable_sort(Call<Space>& call, KeyedValues data, KeyedValues spare, Index size,
                        int bits) {
  const Index stretches = std::clamp<Index>(size / 4096, 1, call.space().concurrency());
  const Index tally_count = stretches * RadixPass::digits;
  Index* const tallies = call.template temporary<Index>(tally_count + 1, "sort");
  const auto policy = range_policy(call.space(), stretches);
  for (int shift = 0; shift < bits; shift += RadixPass::digit_bits) {
    const RadixPass pass{data, spare, size, size / stretches, stretches, shift, tallies};
    Kokkos::parallel_for(call.label("sort_count"), policy, RadixKernel<RadixPass::Count>{pass});
    counts_to_offsets(call, tallies, tally_count);
    Kokkos::parallel_for(call.label("sort_place"), policy, RadixKernel<RadixPass::Place>{pass});
    std::swap(data, spare);
  }
  return data;
}

#ifdef KOKKOS_ENABLE_CUDA
/// The same, through CUB.
KeyedValues stable_sort(Call<Kokkos::Cuda>& call, KeyedValues data, KeyedValues spare, Index size,
                        int bits);
#endif

}  // namespace metrikos::detail
