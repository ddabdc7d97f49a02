#pragma once

#include <metrikos/detail/backend/words.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// Calls `visit(slot, value)` for those of the first `count` values that are not above `limit`,
/// which few are. A visit may lower the limit. A GPU keeps all `Slots` in registers, and gets one
/// copy of `visit`'s code.
template <int Slots, class T, class Visit>
METRIKOS_INLINE void for_each_not_above(const T* values, int count, const T& limit,
                                        const Visit& visit) {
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
  for (int first = 0; first < count; first += 32) {
    const int some = count - first < 32 ? count - first : 32;
    unsigned marks = 0;
    for (int own = 0; own < some; ++own) marks |= unsigned(!(values[first + own] > limit)) << own;
    for (; marks != 0; marks &= marks - 1)
      visit(first + lowest_bit(marks), values[first + lowest_bit(marks)]);
  }
#endif
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
