// Kernels that make one graph with global columns from searches of parts of the points.
#pragma once

#include <cstddef>
#include <cstdint>

#include <metrikos/detail/search/radius.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// A radius for each point of a halo. Those of other ranks look for nothing.
struct HaloRadiiKernel {
  Radii own;
  Index first_own;
  Index own_count;
  Radius* radii;

  KOKKOS_FUNCTION void operator()(Index i) const {
    radii[i] = first_own <= i && i < first_own + own_count ? own[i - first_own] : Radius{-1};
  }
};

struct GlobalColumnsKernel {
  const std::int32_t* places;
  const Index* indices;
  Index* columns;

  KOKKOS_FUNCTION void operator()(Index entry) const { columns[entry] = indices[places[entry]]; }
};

/// Blocks come in ascending order, but those of lower ranks last. So a row has two parts that grow.
template <class Out>
struct LooseEntry {
  std::int32_t row;
  std::int32_t column;  // In its block.
  std::size_t place;    // In its part of the row.
  Out value;
};

template <class Out>
struct SetEntriesAside {
  const std::size_t* offsets;
  const std::int32_t* columns;
  const Out* values;
  std::size_t* part_sizes;
  LooseEntry<Out>* entries;

  KOKKOS_FUNCTION void operator()(Index i, const Squad& squad) const {
    const std::size_t before = part_sizes[i];
    for (std::size_t e = offsets[i] + squad.lane(); e < offsets[i + 1]; e += squad.size())
      entries[e] = {std::int32_t(i), columns[e], before + e - offsets[i], values[e]};
    squad.barrier();
    if (squad.lane() == 0) part_sizes[i] = before + offsets[i + 1] - offsets[i];
  }
};

struct RowSizesKernel {
  const std::size_t* lower_sizes;
  std::size_t* sizes;  // Those of the upper parts, to begin with.

  KOKKOS_FUNCTION void operator()(Index i) const { sizes[i] += lower_sizes[i]; }
};

template <class Out>
struct PlaceEntriesKernel {
  const LooseEntry<Out>* entries;
  Index first_column;
  const std::size_t* offsets;
  const std::size_t* skipped;  // Null for the lower parts, and otherwise their sizes.
  Index* columns;
  Out* values;

  KOKKOS_FUNCTION void operator()(Index number) const {
    const LooseEntry<Out> entry = entries[number];
    const std::size_t e =
        offsets[entry.row] + entry.place + (skipped == nullptr ? 0 : skipped[entry.row]);
    columns[e] = first_column + entry.column;
    values[e] = entry.value;
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
