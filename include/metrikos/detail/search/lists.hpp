// Where a search gathers its candidates: a list for each query, in no particular order.
#pragma once

#include <algorithm>

#include <metrikos/detail/backend/atomics.hpp>
#include <metrikos/detail/primitives/select.hpp>
#include <metrikos/detail/search/candidate.hpp>
#include <metrikos/detail/search/subsets.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

struct Lists {
  Candidate* entries;
  Index stride;  // From one list to the next. With 0, each count starts as its list's offset.
  Index capacity;
  Index* counts;                  // They keep counting once a list is full.
  Candidate* bounds;              // Only what comes before its query's bound is wanted.
  const Index* owners = nullptr;  // If not null, list i lies where list owners[i] would.

  template <class Space>
  static Lists temporary(Call<Space>& call, Index queries, Index capacity) {
    return {call.template budgeted<Candidate>(0, queries * capacity, "candidates"), capacity,
            capacity, call.template temporary<Index>(queries, "counts"),
            call.template temporary<Candidate>(queries, "bounds")};
  }

  METRIKOS_INLINE Candidate* operator[](Index i) const {
    return entries + (owners == nullptr ? i : owners[i]) * stride;
  }

  /// Other threads may be appending.
  METRIKOS_INLINE Index count_so_far(Index i) const { return load_relaxed(counts + i); }

  METRIKOS_INLINE void append(Index i, const Candidate& candidate) const {
    const Index place = Kokkos::atomic_fetch_add(counts + i, Index{1});
    if (place < capacity) (*this)[i][place] = candidate;
  }

  /// For a list that no other thread uses. Once full it is a heap, whose top gives the bound.
  METRIKOS_INLINE void keep_best(Index i, Candidate candidate) const {
    Candidate* const heap = (*this)[i];
    const auto sink = [&](Index place, Candidate own) {
      for (Index child = 2 * place + 1; child < capacity; child = 2 * place + 1) {
        child += Index(heap[child] < heap[Lesser{}(child + 1, capacity - 1)]);
        if (!(own < heap[child])) break;
        heap[place] = heap[child];
        place = child;
      }
      heap[place] = own;
    };
    if (counts[i] == capacity) {
      sink(0, candidate);
    } else {
      heap[counts[i]++] = candidate;
      if (counts[i] < capacity) return;
      for (Index place = capacity / 2 - 1; place >= 0; --place) sink(place, heap[place]);
    }
    bounds[i] = heap[0];
  }
};

/// Keeps those of a list's `count` ≥ k candidates that `may_stay(candidate, kth)`, given the k-th
/// best, and returns that one. The k best may stay.
template <class MayStay>
METRIKOS_INLINE Candidate cut(const Squad& squad, Candidate* list, Index& count, Index k,
                              const MayStay& may_stay) {
  // A long list is first cut by the k-th of a part of it, since that takes many passes to find.
  Index part = k > 1 && count > 8 * k + 64 ? Index(std::sqrt(float(count) * float(k))) : count;
  for (;; part = count) {
#ifdef __CUDA_ARCH__
    const Candidate kth = kth_of(
        squad, part, k, [=](Index place) { return list[place]; }, Candidate::first(),
        Candidate::last());
#else
    std::nth_element(list, list + k - 1, list + part);
    const Candidate kth = list[k - 1];
#endif
    const bool is_final = part == count;
    count = keep_if(
        squad, list, count, [&](const Candidate& own) { return may_stay(own, kth); }, list);
    if (is_final) return kth;
  }
}

/// Leaves the k best at the front of a list, and returns the least bound that admits them.
METRIKOS_INLINE Candidate keep_best(const Squad& squad, Candidate* list, Index count, Index k) {
  return cut(squad, list, count, k,
             [](const Candidate& own, const Candidate& kth) { return !(kth < own); })
      .next();
}

METRIKOS_INLINE void copy_best(const Squad& squad, Candidate* list, Index count, Index k,
                               Candidate* to) {
  if (count > k) keep_best(squad, list, count, k);
  for (Index place = squad.lane(); place < k; place += squad.size()) to[place] = list[place];
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
