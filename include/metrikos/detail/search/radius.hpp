// The steps of a radius search that work on one query's list.
#pragma once

#include <cstddef>

#include <metrikos/detail/search/lists.hpp>

namespace metrikos::detail {

/// A search's radius: one number, or one for each query.
struct Radii {
  double of_all;
  Vector<const double> of_each{};

  METRIKOS_INLINE double operator[](Index i) const {
    return of_each.data == nullptr ? of_all : of_each[i];
  }

  Radii from(Index first) const {
    if (of_each.data == nullptr) return *this;
    return {0, {&of_each[first], of_each.size - first, of_each.stride}};
  }
};

template <class Distance>
struct OpenWithin {
  Lists lists;
  Radii radii;

  KOKKOS_FUNCTION void operator()(Index i, const Squad& /*squad*/) const {
    lists.counts[i] = 0;
    lists.bounds[i] = bound_within<Distance>(radii[i]);
  }
};

/// Copies complete lists to their rows, from query `first` on, and readies the other queries for a
/// second search, which is to write there. Without `offsets` that search only counts.
struct Distribute {
  Lists lists;
  Index first;
  const std::size_t* offsets;
  Leftovers leftovers;
  Lists again;

  KOKKOS_FUNCTION void operator()(Index row, const Squad& squad) const {
    const Index i = first + row;
    const Index start = offsets == nullptr ? 0 : Index(offsets[row] - offsets[0]);
    if (lists.counts[i] <= lists.capacity) {
      if (offsets == nullptr) return;
      for (Index place = squad.lane(); place < Index(offsets[row + 1] - offsets[row]);
           place += squad.size())
        again.entries[start + place] = lists[i][place];
    } else if (squad.lane() == 0) {
      const Index number = leftovers.add(i);
      again.counts[number] = start;
      again.bounds[number] = lists.bounds[i];
    }
  }
};

struct RecordSizes {
  const Index* counts;
  Subset queries;
  std::size_t* sizes;

  KOKKOS_FUNCTION void operator()(Index number, const Squad& /*squad*/) const {
    sizes[queries[number]] = std::size_t(counts[number]);
  }
};

}  // namespace metrikos::detail
