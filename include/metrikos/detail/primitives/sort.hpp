// A stable sort of keys with values.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include <metrikos/core/call.hpp>
#include <metrikos/detail/primitives/scan.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

template <class SortKey, class Value>
struct KeyedValues {
  SortKey* keys;
  Value* values;
};

/// One pass of a radix sort: each stretch of the input counts its digits, and then places them.
template <class Keyed>
struct RadixPass {
  static constexpr int digit_bits = 8;
  static constexpr int digits = 1 << digit_bits;

  Keyed from;
  Keyed to;
  Index size;
  Index stretch_length;
  Index stretches;
  int shift;
  Index* tallies;  // By digit, then by stretch: first counts, and then where each begins.

  template <bool Placing>
  KOKKOS_FUNCTION void run(Index stretch) const {
    Index next[digits];
    for (int digit = 0; digit < digits; ++digit)
      next[digit] = Placing ? tallies[digit * stretches + stretch] : 0;
    const Index end = stretch + 1 < stretches ? (stretch + 1) * stretch_length : size;
    for (Index i = stretch * stretch_length; i < end; ++i) {
      const Index place = next[(from.keys[i] >> shift) % digits]++;
      if constexpr (Placing) {
        to.keys[place] = from.keys[i];
        to.values[place] = from.values[i];
      }
    }
    if constexpr (!Placing) {
      for (int digit = 0; digit < digits; ++digit)
        tallies[digit * stretches + stretch] = next[digit];
    }
  }
};

template <class Keyed, bool Placing>
struct RadixKernel {
  RadixPass<Keyed> pass;

  KOKKOS_FUNCTION void operator()(Index stretch) const { pass.template run<Placing>(stretch); }
};

/// Sorts by the keys' lowest `bits`, and returns whichever of the two buffers holds the result.
template <class Space, class Keyed>
Keyed stable_sort(Call<Space>& call, Keyed data, Keyed spare, Index size, int bits) {
  const Index stretches = std::clamp<Index>(size / 4096, 1, call.space().concurrency());
  const Index tally_count = stretches * RadixPass<Keyed>::digits;
  Index* const tallies = call.template temporary<Index>(tally_count + 1, "sort");
  for (int shift = 0; shift < bits; shift += RadixPass<Keyed>::digit_bits) {
    const RadixPass<Keyed> pass{data, spare, size, size / stretches, stretches, shift, tallies};
    run_range(call.label("sort_count"), call.space(), stretches, RadixKernel<Keyed, false>{pass},
              block_grain);
    counts_to_offsets(call, tallies, tally_count);
    run_range(call.label("sort_place"), call.space(), stretches, RadixKernel<Keyed, true>{pass},
              block_grain);
    std::swap(data, spare);
  }
  return data;
}

#ifdef KOKKOS_ENABLE_CUDA
/// The same, through CUB, for the types that the library uses.
template <class Keyed>
Keyed stable_sort(Call<Kokkos::Cuda>& call, Keyed data, Keyed spare, Index size, int bits);
#endif

}  // namespace metrikos::detail
METRIKOS_IEEE_END
