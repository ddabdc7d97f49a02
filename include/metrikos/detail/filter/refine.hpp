// Before the filter's second pass, each query gets a bound. After it, what passed is measured.
#pragma once

#include <metrikos/detail/filter/pass.hpp>
#include <metrikos/detail/search/collect.hpp>
#include <metrikos/detail/search/radius.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// What the second pass needs of each query.
struct QueryBounds {
  float* offsets;
  const float* slacks;
  float* bounds;
  const FilterUnits* units;
  Lists lists;
  Leftovers leftovers;  // Cleared.

  /// For the points up to a Σg² of `square`, in the filter's units.
  METRIKOS_INLINE void set(Index i, float square) const {
    const float bound = units->widened(square);
    const bool is_usable = bound < units->ceiling && slacks[i] < FilterUnits::huge;
    bounds[i] = bound;
    offsets[i] = offsets[i] - slacks[i] - bound / 2;
    lists.counts[i] = is_usable ? 0 : lists.capacity + 1;
    if (i == 0) *leftovers.count = 0;
  }
};

/// The k-th least of the first pass's minima is as far as k different points can be.
struct BoundByMinima {
  QueryBounds bounds;
  const float* minima;
  Index count;
  Index k;

  KOKKOS_FUNCTION void operator()(Index i, const Squad& squad) const {
#ifdef __CUDA_ARCH__
    const auto at = [&](Index place) { return key_of(minima[i * count + place]) << 32 | place; };
    const auto kth = distance_of<float>(kth_of(squad, count, k, at, Key{0}, ~Key{0}) >> 32);
#else
    const float kth = about_kth_of(minima + i * count, int(count), k);
#endif
    if (squad.lane() == 0) bounds.set(i, 2 * kth);
  }
};

template <class Formula>
struct BoundByRadiusKernel {
  QueryBounds bounds;
  Radii radii;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const double scale = bounds.units->scale;
    const double square =
        radii[i].value >= 0 ? square_at<Formula>(radii[i].value) * scale * scale : 0;
    bounds.set(i, float(std::fmin(square, double(FilterUnits::huge))));
  }
};

template <class T, class Formula>
METRIKOS_INLINE void measure_list(const Measurer<T, Formula>& measured, const Squad& squad, Index i,
                                  Candidate* list, Index count) {
  constexpr int together = 6;  // So that a host's additions need not wait for each other.
  Index place = squad.lane();
  for (; !in_gpu_code && place + together <= count; place += together) {
    typename Measurer<T, Formula>::Distance distances[together];
    const auto point = [&](int own) { return measured.y.row(list[place + own].index); };
    const bool are_found = measure_together<T>(measured.formula, measured.x.row(i), point,
                                               measured.x.columns, distances);
    for (int own = 0; own < together; ++own)
      list[place + own].key =
          key_of(are_found ? distances[own] : measured(i, list[place + own].index));
  }
  for (; place < count; place += squad.size())
    list[place] = measured.candidate(i, list[place].index);
  squad.barrier();
}

/// Gives each query its k best, or leaves it over.
template <class T, class Formula>
struct RefineNearest {
  Measurer<T, Formula> measured;
  Lists lists;
  const FilterUnits* units;
  Leftovers leftovers;
  Index k;
  Candidate* best;

  KOKKOS_FUNCTION void operator()(Index i, const Squad& squad) const {
    Candidate* const list = lists[i];
    Index count = lists.counts[i];
    if (count < k || count > lists.capacity) {
      if (squad.lane() == 0) leftovers.add(i);
      return;
    }
    cut(squad, list, count, k, [own_units = *units](const Candidate& own, const Candidate& kth) {
      return Interval::of(own.key).lower <= own_units.widened(Interval::of(kth.key).upper);
    });
    measure_list(measured, squad, i, list, count);
    copy_best(squad, list, count, k, best + i * k);
  }
};

/// Leaves in each complete list the points that are truly within its bound.
template <class T, class Formula>
struct RefineWithin {
  Measurer<T, Formula> measured;
  Lists lists;
  Index self;

  KOKKOS_FUNCTION void operator()(Index i, const Squad& squad) const {
    Candidate* const list = lists[i];
    if (lists.counts[i] > lists.capacity) return;
    measure_list(measured, squad, i, list, lists.counts[i]);
    const Index count = keep_if(
        squad, list, lists.counts[i],
        [&](const Candidate& candidate) {
          return candidate < lists.bounds[i] && candidate.index != self + i;
        },
        list);
    if (squad.lane() == 0) lists.counts[i] = count;
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
