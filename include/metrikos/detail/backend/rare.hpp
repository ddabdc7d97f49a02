#pragma once

#include <metrikos/detail/backend/words.hpp>

namespace metrikos::detail {

/// Calls `visit(slot, value)` for those of the first `count` values that are not above `limit`,
/// which few are. A GPU keeps all `Slots` in registers, and gets one copy of `visit`'s code.
template <int Slots, class T, class Visit>
METRIKOS_INLINE void for_each_not_above(const T* values, int count, T limit, const Visit& visit) {
#ifdef __CUDA_ARCH__
  unsigned marks = 0;
  METRIKOS_UNROLL
  for (int slot = 0; slot < Slots; ++slot) marks |= values[slot] > limit ? 0 : 1U << slot;
  METRIKOS_DEVICE_UNROLL(1)
  for (marks &= (1U << count) - 1; marks != 0; marks &= marks - 1) {
    const int marked = lowest_bit(marks);
    T value = values[0];
    METRIKOS_UNROLL
    for (int slot = 1; slot < Slots; ++slot) value = slot == marked ? values[slot] : value;
    visit(marked, value);
  }
#else
  for (int slot = 0; slot < count; ++slot) {
    if (!(values[slot] > limit)) visit(slot, values[slot]);
  }
#endif
}

}  // namespace metrikos::detail
