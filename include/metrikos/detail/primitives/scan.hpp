#pragma once

#include <metrikos/core/call.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

template <class Count>
struct OffsetsKernel {
  using value_type = Count;
  Count* values;
  Index size;

  KOKKOS_FUNCTION void operator()(Index i, Count& sum, bool is_final) const {
    const Count value = i < size ? values[i] : 0;
    if (is_final) values[i] = sum;
    sum += value;
  }
};

/// Replaces each of `size` counts by the sum of those before it, and writes the total after them.
template <class Space, class Count>
void counts_to_offsets(const Call<Space>& call, Count* values, Index size) {
  const auto turn = turn_to_launch<Space>();
  Kokkos::parallel_scan(call.label("offsets"), light_weight(range_policy(call.space(), size + 1)),
                        OffsetsKernel<Count>{values, size});
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
