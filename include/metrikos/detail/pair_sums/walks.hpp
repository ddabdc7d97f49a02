// Three ways to share pairs between threads. A walk has `items()`, each for a squad of `threads`.
// For an item it calls `visit(i, j, distance, point i, point j)` in a fixed order, and returns the
// Share. It may instead hand several consecutive points to `visit_all(i, j, distances, Measurer)`.
#pragma once

#include <metrikos/detail/search/measurer.hpp>
#include <metrikos/detail/spatial/probe.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// A thread's pairs are part number `part` of those of query `row`, or none if that is -1.
struct Share {
  Index row;
  Index part = 0;
};

/// So many consecutive points go to `visit_all`.
inline constexpr int measured_together = 16;

enum class Pairing { all, distinct, once };

/// Which pairs count.
struct PairFilter {
  Pairing pairing = Pairing::all;
  bool has_radius = false;
  Radii radii{};

  template <class Distance>
  METRIKOS_INLINE Candidate bound(Index i) const {
    return has_radius ? radii[i].template bound<Distance>() : Candidate::last();
  }

  /// `distance()` measures the pair, and `limit` is the bound of query i.
  template <class T, class Formula, class Distance, class Visit>
  METRIKOS_INLINE void visit_pair(const Measurer<T, Formula>& pairs, Index i, Index j,
                                  const Candidate& limit, const Distance& distance,
                                  const Visit& visit) const {
    if (j == i && pairing != Pairing::all) return;
    const auto r = distance();
    if (!has_radius || Candidate{key_of(r), 0} < limit)
      visit(i, j, r, pairs.x.row(i), pairs.y.row(j));
  }
};

/// Neighbouring threads take neighbouring queries and the same points, which on the host are
/// column-major.
template <class T, class Formula>
struct EveryPairWalk {
  Measurer<T, Formula> pairs;
  PairFilter filter;
  Index parts;
  Divisor queries;

  using Coordinate = T;
  static constexpr int threads = 1;
  static constexpr int together = measured_together;
  static constexpr const char* name = "every_pair";
  Index items() const { return pairs.x.rows * parts; }
  METRIKOS_INLINE const Formula& formula() const { return pairs.formula; }

  template <class Visit, class VisitAll>
  METRIKOS_INLINE Share operator()(Index item, unsigned /*lane*/, const Visit& visit,
                                   [[maybe_unused]] const VisitAll& visit_all) const {
    using Distance = searched_t<T, Formula>;
    const auto place = queries.divide(item);
    const Index part = place.quotient;
    const Index i = place.rest;
    const Index length = ceil_div<Index>(pairs.y.rows, parts * together) * together;
    const Index end = Lesser{}((part + 1) * length, pairs.y.rows);
    const Candidate bound = filter.bound<Distance>(i);
    METRIKOS_DEVICE_UNROLL(1)
    for (Index first = Greater{}(part * length, filter.pairing == Pairing::once ? i : 0);
         first < end; first += together) {
      Distance found[together];  // A GPU keeps these in memory, and `distances` in registers.
      bool are_found = false;
      if constexpr (can_measure_together<Formula>) {
        Distance distances[together]{};
        are_found = first + together <= end && measure_from(i, first, distances);
        const bool has_self = filter.pairing != Pairing::all && first <= i && i < first + together;
        if (are_found && !filter.has_radius && !has_self) {
          visit_all(i, first, distances, pairs);
          continue;
        }
        METRIKOS_UNROLL
        for (int own = 0; own < together; ++own) found[own] = distances[own];
      }
      METRIKOS_DEVICE_UNROLL(1)
      for (Index j = first; j < Lesser{}(first + together, end); ++j)
        filter.visit_pair(
            pairs, i, j, bound, [&] { return are_found ? found[j - first] : pairs(i, j); }, visit);
    }
    return {i, part};
  }

 private:
  template <class Distances>
  METRIKOS_INLINE bool measure_from(Index i, Index first, Distances& distances) const {
    const Matrix<const T>& y = pairs.y;
    const T* const corner = y.data + first * y.row_stride;
    const auto point = [&](int own) METRIKOS_INLINE_LAMBDA {
      return Vector<const T>{corner + own * (in_gpu_code ? y.row_stride : 1), y.columns,
                             y.column_stride};
    };
    return measure_together<T>(pairs.formula, pairs.x.row(i), point, y.columns, distances);
  }
};

/// The pairs of a CRS graph. Whatever that holds, nothing outside it or the points is read.
template <class T, class Formula, class Offset, class Column>
struct GraphWalk {
  Measurer<T, Formula> pairs;
  PairFilter filter;
  Vector<const Offset> offsets;
  Vector<const Column> columns;

  using Coordinate = T;
  static constexpr int threads = 1;
  static constexpr Index parts = 1;
  static constexpr const char* name = "graph_pairs";
  Index items() const { return pairs.x.rows; }
  METRIKOS_INLINE const Formula& formula() const { return pairs.formula; }

  template <class Visit, class VisitAll>
  METRIKOS_INLINE Share operator()(Index i, unsigned /*lane*/, const Visit& visit,
                                   const VisitAll& /*visit_all*/) const {
    const Candidate bound = filter.bound<searched_t<T, Formula>>(i);
    const Index end = Lesser{}(Index(offsets[i + 1]), columns.size);
    METRIKOS_DEVICE_UNROLL(1)
    for (Index entry = Greater{}(Index(offsets[i]), Index{0}); entry < end; ++entry) {
      const auto j = Index(columns[entry]);
      if (0 <= j && j < pairs.y.rows)
        filter.visit_pair(
            pairs, i, j, bound, [&] { return pairs(i, j); }, visit);
    }
    return {i};
  }
};

template <class T, class Formula, class Offset, class Column>
GraphWalk<T, Formula, Offset, Column> graph_walk(const Matrix<const T>& x, const Matrix<const T>& y,
                                                 const Formula& formula, const PairFilter& filter,
                                                 const Vector<const Offset>& offsets,
                                                 const Vector<const Column>& columns) {
  return {{x, y, formula}, filter, offsets, columns};
}

template <class T, class Formula, int Warp>
struct TreeWalk {
  TreeSearch<T, Formula> search;
  PairFilter filter;  // It has a radius.

  using Coordinate = T;
  static constexpr int threads = Warp;
  static constexpr Index parts = 1;
  static constexpr const char* name = "tree_pairs";
  Index items() const { return search.warps(); }
  METRIKOS_INLINE const Formula& formula() const { return search.formula; }

  template <class Visit, class VisitAll>
  METRIKOS_INLINE Share operator()(Index item, unsigned lane, const Visit& visit,
                                   const VisitAll& /*visit_all*/) const {
    const Squad warp = Squad::warp(lane);
    Probe<T, Formula> probe(search, item, warp);
    const Site<T>& query = probe.query();

    // Few threads have pairs in any one leaf, so they save them up and then work together.
    constexpr int saved = 64;
    std::int32_t positions[saved + leaf_size];
    int count = 0;
    const auto visit_saved = [&] {
      METRIKOS_DEVICE_UNROLL(1)
      for (int own = 0; own < count; ++own) {
        const Site<T> site = search.tree.points.sites[positions[own]];
        if (filter.pairing == Pairing::distinct && site.index == query.index) continue;
        visit(Index{query.index}, Index{site.index}, search.distance(query, site), query, site);
      }
      count = 0;
    };
    for_leaves_within(
        search, probe, warp, filter.radii[query.index],
        filter.pairing == Pairing::once ? probe.number() + 1 : 0, [&](const LeafPoints& within) {
          within.for_each([&](std::int32_t position) { positions[count++] = position; });
          if (warp.count(count > saved).total != 0) visit_saved();
        });
    visit_saved();
    return {probe.has_query() ? query.index : -1};
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
