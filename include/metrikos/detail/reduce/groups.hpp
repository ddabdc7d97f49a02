// Turns labels into segments, by sorting the rows' numbers. A stable sort keeps results repeatable.
#pragma once

#include <cstdint>

#include <metrikos/core/call.hpp>
#include <metrikos/detail/primitives/sort.hpp>
#include <metrikos/detail/reduce/segments.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

using LabelledRows = KeyedValues<std::uint32_t, Index>;

/// Rows that belong to no group sort last.
struct LabelKernel {
  IntegerList labels;
  Index groups;
  LabelledRows rows;

  KOKKOS_FUNCTION void operator()(Index row) const {
    const Index label = labels[row];
    rows.keys[row] = std::uint32_t(0 <= label && label < groups ? label : groups);
    rows.values[row] = row;
  }
};

struct GroupStartKernel {
  const std::uint32_t* sorted_labels;
  Index rows;
  Index* offsets;

  KOKKOS_FUNCTION void operator()(Index group) const {
    Index low = 0;
    for (Index high = rows; low < high;) {
      const Index middle = low + (high - low) / 2;
      if (sorted_labels[middle] < group) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    offsets[group] = low;
  }
};

/// There are fewer than 2^32 groups.
template <class Space>
SegmentTable segments_of_groups(Call<Space>& call, const IntegerList& labels, Index rows,
                                Index groups) {
  const auto buffer = [&] {
    return LabelledRows{call.template temporary<std::uint32_t>(rows, "labels"),
                        call.template temporary<Index>(rows, "order")};
  };
  LabelledRows order = buffer();
  run_range(call.label("labels"), call.space(), rows, LabelKernel{labels, groups, order});

  int bits = 1;
  while (groups >> bits > 0) ++bits;
  if (rows > 0) order = stable_sort(call, order, buffer(), rows, bits);

  Index* const offsets = call.template temporary<Index>(groups + 1, "offsets");
  run_range(call.label("offsets"), call.space(), groups + 1,
            GroupStartKernel{order.keys, rows, offsets});
  return {IntegerList(Vector<const Index>{offsets, groups + 1, 1}), groups, rows, order.values};
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
