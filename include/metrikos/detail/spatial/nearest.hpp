// A thread finds a query's k nearest points in a tree, and keeps the best so far in a heap.
#pragma once

#include <metrikos/detail/search/lists.hpp>
#include <metrikos/detail/spatial/probe.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// The worst is on top. A float's candidate is squeezed into one key.
template <class T>
class Heap {
 public:
  using Entry = std::conditional_t<sizeof(T) == 4, Key, Candidate>;

  /// A spare entry gives the last parent a second child.
  static METRIKOS_INLINE int room_for(int size) { return size == 0 ? 0 : size | 1; }

  METRIKOS_INLINE Heap(Entry* entries, int stride, int size)
      : entries_(entries),
        stride_(stride),
        size_(size),
        top_(entry_of({Key(~typename Float<T>::Bits{0}), INT32_MAX})) {
    for (int place = 0; place < room_for(size); ++place) at(place) = place < size ? top_ : Entry{};
  }

  METRIKOS_INLINE bool admits(const Candidate& candidate) const {
    return entry_of(candidate) < top_;
  }
  METRIKOS_INLINE T worst_distance() const { return distance_of<T>(candidate_of(top_).key); }

  METRIKOS_INLINE void replace_worst(const Candidate& candidate) { sink(entry_of(candidate)); }

  /// Empties it.
  METRIKOS_INLINE void write_sorted(Candidate* to) {
    for (int rank = size_ - 1; rank >= 0; --rank) {
      to[rank] = candidate_of(top_);
      sink(Entry{});
    }
  }

 private:
  static METRIKOS_INLINE Entry entry_of(const Candidate& candidate) {
    if constexpr (sizeof(T) == 4) {
      return squeezed(candidate);
    } else {
      return candidate;
    }
  }

  static METRIKOS_INLINE Candidate candidate_of(const Entry& entry) {
    if constexpr (sizeof(T) == 4) {
      return unsqueezed(entry);
    } else {
      return entry;
    }
  }

  METRIKOS_INLINE Entry& at(int place) { return entries_[place * stride_]; }

  METRIKOS_INLINE void sink(Entry entry) {
    int place = 0;
    METRIKOS_DEVICE_UNROLL(1)
    for (int child = 1; child < size_; child = 2 * place + 1) {
      const Entry first = at(child);
      const Entry second = at(child + 1);
      const Entry worse = Greater{}(first, second);
      if (!(entry < worse)) break;
      at(place) = worse;
      place = child + (first < second ? 1 : 0);
    }
    at(place) = entry;
    top_ = at(0);
  }

  Entry* entries_;
  int stride_;
  int size_;
  Entry top_;
};

/// A team is one warp, with its heaps side by side in scratch.
template <class T, class Formula>
struct TreeNearestKernel {
  using Entry = typename Heap<T>::Entry;

  TreeSearch<T, Formula> search;
  Index first_warp;  // This launch's.
  Index warps;
  int each;  // A host's thread takes so many in a row.
  int k;
  Candidate* best;
  Index* rows;

  /// A query that has visited about so many points is left over, while there is room.
  Index patience;
  Leftovers leftovers;
  Index most_leftovers;

  template <class Team>
  METRIKOS_INLINE void operator()(const Team& team) const {
    const Squad warp = Squad::warp(team.team_rank());
    Entry* const heaps = team_storage<Entry>(team, search.lanes * Heap<T>::room_for(k));
    const Index first = Index{team.league_rank()} * each;
    for (Index number = first; number < Lesser{}(first + each, warps); ++number) {
      Probe<T, Formula> probe(search, first_warp + number, warp);
      Heap<T> heap(heaps + warp.lane(), search.lanes, probe.has_query() ? k : 0);
      fill(heap, probe, warp);
      if (!probe.has_query()) return;
      const Index own = number * search.lanes + warp.lane();
      rows[own] = probe.query().index;
      heap.write_sorted(best + own * k);
    }
  }

 private:
  METRIKOS_INLINE void fill(Heap<T>& heap, Probe<T, Formula>& probe, const Squad& warp) const {
    const Site<T>* const sites = search.tree.points.sites;
    const auto candidate = [&](const Site<T>& site, Index index) {
      return Candidate{key_of(search.distance(probe.query(), site)), index};
    };
    // A query that is not finite is at least this far from every point.
    const Key least = probe.is_finite() ? 0 : candidate(Site<T>{}, 0).key;
    Index work = 0;
    probe.run(
        warp,
        // Among equal distances, only a lower index is worth a visit.
        [&](unsigned /*number*/, const Node& node) {
          if (!probe.is_finite()) return !heap.admits({least, node.least_index});
          return node.only_site >= 0 &&
                 !heap.admits(candidate(sites[node.only_site], node.least_index));
        },
        [&](const LeafGaps& gaps) {
          const LeafPoints near = gaps.up_to(probe.limit());
          near.for_each([&](std::int32_t position) {
            const Site<T> site = sites[position];
            if (const Candidate own = candidate(site, site.index); heap.admits(own))
              heap.replace_worst(own);
          });
          if (near.bits != 0) probe.limit_to(heap.worst_distance());
          work += 2 + popcount(near.bits);
          if (work > patience && near.bits != 0 &&
              leftovers.add_up_to(most_leftovers, probe.query().index))
            probe.stop();
        });
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
