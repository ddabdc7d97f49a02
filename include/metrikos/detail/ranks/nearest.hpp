// The best candidates so far for each of a rank's queries, as points come from other ranks.
#pragma once

#include <metrikos/detail/search/radius.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// The global index of each row of a block: `first` on, or listed.
struct GlobalIndices {
  Index first;
  const Index* listed = nullptr;

  METRIKOS_INLINE Index operator[](Index j) const {
    return listed == nullptr ? first + j : listed[j];
  }
};

/// Copies the first `to.columns` candidates of each query, with global indices.
struct CopyNearest {
  Matrix<const Candidate> sorted;
  Index first;
  Subset queries;
  GlobalIndices indices;
  Matrix<Candidate> to;

  KOKKOS_FUNCTION void operator()(Index number, const Squad& squad) const {
    for (Index place = squad.lane(); place < to.columns; place += squad.size()) {
      const Candidate own = sorted(number, place);
      to(first + queries[number], place) = {own.key, indices[own.index]};
    }
  }
};

/// Fills each row from column `first` on with what comes after every real candidate.
struct PadNearest {
  Matrix<Candidate> best;
  Index first;

  KOKKOS_FUNCTION void operator()(Index i, const Squad& squad) const {
    for (Index place = first + squad.lane(); place < best.columns; place += squad.size())
      best(i, place) = Candidate::last();
  }
};

/// Merges sorted rows in place, from the back. Row i of `found` belongs to `queries[i]`.
struct MergeNearestKernel {
  Matrix<Candidate> best;
  Matrix<Candidate> found;
  Subset queries;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const Vector<Candidate> held = best.row(queries[i]);
    const Vector<Candidate> fresh = found.row(i);
    Index taken = 0;
    while (taken < fresh.size && fresh[taken] < held[held.size - 1 - taken]) ++taken;
    for (Index kept = held.size - taken; taken > 0;) {
      const Index place = kept + taken - 1;
      held[place] = kept > 0 && fresh[taken - 1] < held[kept - 1] ? held[--kept] : fresh[--taken];
    }
  }
};

/// How far each query must still look.
template <class Distance>
struct RadiiOfNearestKernel {
  Matrix<Candidate> best;
  Radius* radii;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const Candidate worst = best(i, best.columns - 1);
    const auto distance = double(distance_of<Distance>(worst.key));
    const bool is_bounded = worst.index != Candidate::last().index && !std::isnan(distance);
    radii[i] = {is_bounded ? distance : Float<double>::infinity};
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
