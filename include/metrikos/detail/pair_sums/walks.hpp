// Three ways to share pairs between threads. A walk has `items()`, each for a squad of `threads`.
// For an item it calls `visit(i, j, distance, point i, point j)` in a fixed order, and returns the
// Share.
#pragma once

#include <metrikos/detail/search/collect.hpp>
#include <metrikos/detail/spatial/probe.hpp>

namespace metrikos::detail {

/// A thread's pairs are part number `part` of those of query `row`, or none if that is -1.
struct Share {
  Index row;
  Index part = 0;
};

enum class Pairing { all, distinct, once };

/// Which pairs count.
struct PairFilter {
  Pairing pairing = Pairing::all;
  bool has_radius = false;
  Radii radii{};

  template <class T, class Formula, class Columns, class Visit>
  METRIKOS_INLINE void visit_row(const Measurer<T, Formula>& pairs, Index i, Index first, Index end,
                                 const Columns& column, const Visit& visit) const {
    const Candidate bound =
        has_radius ? radii[i].template bound<searched_t<T, Formula>>() : Candidate::last();
    METRIKOS_DEVICE_UNROLL(1)
    for (Index number = first; number < end; ++number) {
      const Index j = column(number);
      if (j < 0 || (j == i && pairing != Pairing::all)) continue;
      const auto distance = pairs(i, j);
      if (!has_radius || Candidate{key_of(distance), 0} < bound)
        visit(i, j, distance, pairs.x.row(i), pairs.y.row(j));
    }
  }
};

/// Neighbouring threads take neighbouring queries and the same points.
template <class T, class Formula>
struct EveryPairWalk {
  Measurer<T, Formula> pairs;
  PairFilter filter;
  Index parts;
  Divisor queries;

  using Coordinate = T;
  static constexpr int threads = 1;
  static constexpr const char* name = "every_pair";
  Index items() const { return pairs.x.rows * parts; }
  METRIKOS_INLINE const Formula& formula() const { return pairs.formula; }

  template <class Visit>
  METRIKOS_INLINE Share operator()(Index item, unsigned /*lane*/, const Visit& visit) const {
    const auto [part, i] = queries.divide(item);
    const Index length = ceil_div(pairs.y.rows, parts);
    filter.visit_row(
        pairs, i, Greater{}(part * length, filter.pairing == Pairing::once ? i : 0),
        Lesser{}((part + 1) * length, pairs.y.rows), [](Index j) { return j; }, visit);
    return {i, part};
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

  template <class Visit>
  METRIKOS_INLINE Share operator()(Index i, unsigned /*lane*/, const Visit& visit) const {
    filter.visit_row(
        pairs, i, Greater{}(Index(offsets[i]), Index{0}),
        Lesser{}(Index(offsets[i + 1]), columns.size),
        [&](Index entry) {
          return Index(columns[entry]) < pairs.y.rows ? Index(columns[entry]) : -1;
        },
        visit);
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

  template <class Visit>
  METRIKOS_INLINE Share operator()(Index item, unsigned lane, const Visit& visit) const {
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
