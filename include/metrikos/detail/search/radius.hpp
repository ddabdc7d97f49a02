// The steps of a radius search that work on one query's list.
#pragma once

#include <cstddef>

#include <metrikos/detail/search/lists.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// A search's radius: one number, or one for each query.
struct Radii {
  Radius of_all;
  const Radius* of_each = nullptr;

  METRIKOS_INLINE Radius operator[](Index i) const {
    return of_each == nullptr ? of_all : of_each[i];
  }

  Radii from(Index first) const { return {of_all, of_each == nullptr ? nullptr : of_each + first}; }
};

/// An encoding, for `packed`.
struct AsRadii {
  using Word = Radius;

  static Index words_for(Index /*d*/) { return 1; }

  template <class Element>
  static METRIKOS_INLINE Radius word(const Vector<const Element>& row, Index /*number*/) {
    return Radius::of(number_t<Element>(row[0]));
  }
};

template <class Distance>
struct OpenWithin {
  Lists lists;
  Radii radii;

  KOKKOS_FUNCTION void operator()(Index i, const Squad& /*squad*/) const {
    lists.counts[i] = 0;
    lists.bounds[i] = radii[i].template bound<Distance>();
  }
};

/// Copies complete lists to their rows, from query `first` on, and readies the other queries for a
/// second search, which is to write there. Without `offsets` it only does the second.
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

template <class Count>
struct CopyCounts {
  const Index* counts;
  Subset queries;
  Count* to;

  KOKKOS_FUNCTION void operator()(Index number, const Squad& /*squad*/) const {
    to[queries[number]] = Count(counts[number]);
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
