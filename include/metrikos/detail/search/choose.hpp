// The steps of a k-nearest search that work on one query's list.
#pragma once

#include <metrikos/detail/search/collect.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

struct OpenLists {
  Lists lists;
  Index count;  // That the next pass will leave, if it does not count for itself.

  KOKKOS_FUNCTION void operator()(Index i, const Squad& /*squad*/) const {
    lists.counts[i] = count;
    lists.bounds[i] = Candidate::last();
  }
};

/// The k-th best of any points bounds the k-th best of all.
struct Tighten {
  Lists lists;
  Index k;

  KOKKOS_FUNCTION void operator()(Index i, const Squad& squad) const {
    const Index count = Lesser{}(lists.counts[i], lists.capacity);
    const Candidate bound = count < k ? lists.bounds[i] : keep_best(squad, lists[i], count, k);
    squad.barrier();
    if (squad.lane() != 0) return;
    lists.bounds[i] = bound;
    lists.counts[i] = 0;
  }
};

/// Copies each query's k best to `best`. A squad whose list is incomplete measures all the points.
template <class T, class Formula>
struct Choose {
  enum class From { points, lists, bounds };

  Measurer<T, Formula> measured;
  Lists lists;
  Subset queries;
  Index k;
  Candidate* best;
  From from;

  KOKKOS_FUNCTION void operator()(Index i, const Squad& squad) const {
    Candidate* const own = best + queries[i] * k;
    if (from == From::bounds) {
      if (squad.lane() == 0) *own = unsqueezed(lists.bounds[i].key);
      return;
    }
    Index count = from == From::lists ? lists.counts[i] : 0;
    if (count < k || count > lists.capacity) {
      if (k == 1) {
        const Candidate nearest = least_of(
            squad, measured.y.rows, [&](Index j) { return measured.candidate(i, j); },
            Candidate::last());
        if (squad.lane() == 0) *own = nearest;
        return;
      }
      count = scan(i, squad);
    }
    copy_best(squad, lists[i], count, k, own);
  }

 private:
  /// Fills a list that is cut whenever it is full, and returns its length.
  METRIKOS_INLINE Index scan(Index i, const Squad& squad) const {
    Candidate bound = Candidate::last();
    Index count = 0;
    METRIKOS_DEVICE_UNROLL(1)
    for (Index first = 0; first < measured.y.rows; first += squad.size()) {
      const Index j = first + squad.lane();
      const Candidate candidate =
          j < measured.y.rows ? measured.candidate(i, j) : Candidate::last();
      const Squad::Votes votes = squad.count(candidate < bound);
      const bool is_wanted = candidate < bound;
      if (count + votes.total > lists.capacity) {
        squad.barrier();
        bound = keep_best(squad, lists[i], count, k);
        count = k;
      }
      if (is_wanted) lists[i][count + votes.before] = candidate;
      count += votes.total;
    }
    squad.barrier();
    return count;
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
