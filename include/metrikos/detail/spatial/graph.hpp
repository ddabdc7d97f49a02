// A radius graph from a tree: count, list the points by position, and put each row in order.
#pragma once

#include <metrikos/detail/pairs/store.hpp>
#include <metrikos/detail/primitives/sort_rows.hpp>
#include <metrikos/detail/spatial/probe.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

template <class T, class Formula>
struct TreeRows {
  TreeSearch<T, Formula> search;
  Radii radii;
  bool leaves_out_self;  // Then the queries are the points.
  std::size_t* offsets;
  std::int32_t* positions;  // If this is null, the rows' sizes go to `offsets` instead.

  KOKKOS_FUNCTION void operator()(Index item, const Squad& squad) const {
    const Squad warp = Squad::warp(squad.lane());
    Probe<T, Formula> probe(search, item, warp);
    const Index i = probe.query().index;
    std::int32_t* next = positions == nullptr ? nullptr : positions + offsets[i];
    int count = 0;
    for_leaves_within(search, probe, warp, radii[i], 0, [&](LeafPoints within) {
      if (leaves_out_self) within.bits &= ~within.bit_of(probe.number());
      count += popcount(within.bits);
      if (positions != nullptr) within.for_each([&](std::int32_t position) { *next++ = position; });
    });
    if (positions == nullptr && probe.has_query()) offsets[i] = std::size_t(count);
  }
};

/// Turns a row of positions into one of ascending columns, with their distances.
template <class T, class Formula, class Out>
struct FinishRow {
  TreeSearch<T, Formula> search;
  Matrix<const T> points;
  const std::size_t* offsets;
  std::int32_t* columns;
  Out* values;

  KOKKOS_FUNCTION void operator()(Index number, const Squad& squad) const {
    const Site<T> query = search.queries.sites[number];
    const auto first = Index(offsets[query.index]);
    const auto count = Index(offsets[query.index + 1]) - first;
    std::int32_t* const row = columns + first;
    if (count == 0) return;
    if (in_gpu_code && squad.size() == 32 && count <= 64)  // With constants, this is twice as fast.
      return by_ranks<2>(Squad::warp(squad.lane()), query, row, values + first, int(count));
    if (count <= held * squad.size())
      return by_ranks<held>(squad, query, row, values + first, int(count));

    for (Index own = squad.lane(); own < count; own += squad.size())
      row[own] = search.tree.points.sites[row[own]].index;
    squad.barrier();
    sort_in_place(squad, row, count);
    for (Index own = squad.lane(); own < count; own += squad.size()) {
      const Vector<const T> point = points.row(row[own]);
      values[first + own] = as_output<Out>(search.distance(query, site_of(point, row[own])));
    }
  }

 private:
  static constexpr int held = in_gpu_code ? 4 : 192;  // Entries of a thread.

  template <int Held>
  METRIKOS_INLINE void by_ranks(const Squad& squad, const Site<T>& query, std::int32_t* row,
                                Out* distances, int count) const {
    const int turns = in_gpu_code ? Held : count;
    const auto for_turns = [&](const auto& visit) {
      METRIKOS_DEVICE_UNROLL()
      for (int turn = 0; turn < turns; ++turn) visit(turn, turn * squad.size() + squad.lane());
    };
    std::int32_t indices[Held];
    T lengths[Held];
    int ranks[Held];
    for_turns([&](int turn, int own) { indices[turn] = row[Lesser{}(own, count - 1)]; });
    for_turns([&](int turn, int /*own*/) {
      const Site<T> site = search.tree.points.sites[indices[turn]];
      indices[turn] = site.index;
      lengths[turn] = search.distance(query, site);
      ranks[turn] = 0;
    });
    for_turns([&](int source, int /*own*/) {
      const int lanes = Lesser{}(count - source * squad.size(), squad.size());
      METRIKOS_DEVICE_UNROLL(8)
      for (int lane = 0; lane < lanes; ++lane) {
        const std::int32_t other = squad.of_lane(lane, indices[source]);
        for_turns([&](int turn, int /*own*/) { ranks[turn] += other < indices[turn] ? 1 : 0; });
      }
    });
    squad.barrier();
    for_turns([&](int turn, int own) {
      if (own >= count) return;
      row[ranks[turn]] = indices[turn];
      distances[ranks[turn]] = as_output<Out>(lengths[turn]);
    });
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
