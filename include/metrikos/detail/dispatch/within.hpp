// Runs a radius search: count each query's neighbours, make room, and write them in order.
#pragma once

#include <functional>
#include <vector>

#include <metrikos/detail/dispatch/search_points.hpp>
#include <metrikos/detail/primitives/scan.hpp>
#include <metrikos/detail/primitives/sort_rows.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

struct GraphSink {
  /// Takes the row map, and makes room for the entries or throws.
  std::function<void(const std::size_t* offsets, Index entries)> open;

  /// Queues the work that takes `count` entries from number `first` on.
  std::function<void(Index first, Index count, const Candidate* entries)> write;
};

/// Holds the lists of one block of queries at a time. Those that overflow are searched again.
template <class Space, class T, class FilterTile, class Formula>
class WithinSearch {
  static constexpr bool has_filter = !std::is_same_v<FilterTile, NoFilter>;

 public:
  WithinSearch(Call<Space>& call, const tuning::Search& tuning, const Matrix<const T>& x,
               const SearchPoints<T, FilterTile>& points, const Formula& formula,
               const Radii& radii, bool leaves_out_self)
      : call_(call),
        tuning_(tuning),
        pairs_{x, points.rows, formula},
        radii_(radii),
        self_(leaves_out_self ? 0 : no_self) {
    const Matrix<const T>& y = points.rows;
    bool filters = false;
    if constexpr (has_filter)
      filters = Filter<FilterTile, Space, T>::repays(tuning, x.rows, y, points.rounded.has_value());

    // A second filtered pass over all the queries costs less than an exact one over a few.
    constexpr Index entry_bytes = sizeof(Candidate);
    const Index other_bytes = 2 * x.columns * Index(sizeof(T)) + 4 * entry_bytes;
    const Index fitting = (list_budget(tuning, x, y) / x.rows - other_bytes) / entry_bytes;
    const Index ample = std::max(tuning.graph_entries / x.rows, 4 * tuning.filtered_capacity);
    const Index capacity =
        std::min(std::clamp(fitting, filters ? tuning.filtered_capacity : 0, ample), y.rows);
    block_ = block_of(tuning, x, y, capacity * entry_bytes + other_bytes);
    lists_ = Lists::temporary(call, block_, capacity);
    again_ = Lists::temporary(call, block_, 0);
    leftovers_ = Leftovers::temporary(call, block_);
    left_over_ = call.template temporary<T>(block_ * x.columns, "queries");
    if constexpr (has_filter) {
      if (filters) filter_.emplace(call, tuning, rounded_of(call, points), y.rows, block_);
    }
  }

  Index block() const { return block_; }

  void fill_lists(Index first, Index count) {
    first_ = first;
    queries_ = rows_of(pairs_.x, first, count);
    const Measurer<T, Formula> own{queries_, pairs_.y, pairs_.formula};
    by_squads("open", {count}, 1, OpenWithin<searched_t<T, Formula>>{lists_, radii_.from(first)});
    if constexpr (has_filter) {
      if (filter_) {
        filter_->take_queries(queries_);
        run_range(
            call_.label("bound"), call_.space(), count,
            BoundByRadiusKernel<Formula>{filter_->bounds(lists_, leftovers_), radii_.from(first)});
        filter_->pass(lists_, double(tuning_.filtered_capacity) / 8);
        by_squads("refine", {count}, 32, RefineWithin<T, Formula>{own, lists_, self_ + first});

        // Where too many points passed, far fewer may be truly near.
        const Lists own_lists{lists_.entries, lists_.stride, lists_.capacity,
                              again_.counts,  again_.bounds, leftovers_.rows};
        const Subset rest = search_again(0, count, nullptr, own_lists);
        return by_squads("counts", rest.count, 1,
                         CopyCounts<Index>{again_.counts, rest, lists_.counts});
      }
    }
    measure_all(queries_, {{count}}, lists_);
  }

  void record_sizes(std::size_t* sizes) const {
    const Subset all{{queries_.rows}};
    by_squads("sizes", all.count, 1, CopyCounts<std::size_t>{lists_.counts, all, sizes});
  }

  /// Lays the `entries` neighbours of `count` queries of this block end to end.
  void write_rows(Index first, Index count, const std::size_t* offsets, Index entries,
                  Candidate* to) const {
    search_again(first - first_, count, offsets, {to, 0, entries, again_.counts, again_.bounds});
  }

 private:
  template <class Work>
  void by_squads(const char* step, ItemCount items, Index size, const Work& work) const {
    for_each_by_squad(call_.label(step), call_.space(), items, size, work);
  }

  void measure_all(const Matrix<const T>& rows, const Subset& queries, const Lists& lists) const {
    const Index m = pairs_.y.rows;
    collect(call_, tuning_, block_, m, Measurer<T, Formula>{rows, pairs_.y, pairs_.formula},
            Collector{lists, queries, Sample(m, m), Keep::bounded, self_ + first_});
  }

  Subset search_again(Index first, Index count, const std::size_t* offsets, const Lists& to) const {
    clear(call_, leftovers_, leftovers_);
    by_squads("distribute", {count}, offsets == nullptr ? 1 : to.capacity / count,
              Distribute{lists_, first, offsets, leftovers_, to});
    const Subset rest = leftovers_.among(count);
    measure_all(gathered(call_, queries_, rest, rest.count, rest.count, left_over_), rest, to);
    return rest;
  }

  const Call<Space>& call_;
  tuning::Search tuning_;
  Measurer<T, Formula> pairs_;
  Radii radii_;
  Index self_;
  Index block_;
  Lists lists_;
  Lists again_;
  Leftovers leftovers_;
  T* left_over_;
  std::optional<Filter<FilterTile, Space, T>> filter_;
  Index first_ = 0;
  Matrix<const T> queries_{};
};

/// Hands `sink` the points within each query's radius. There is at least one query and one point.
template <class Space, class T, class FilterTile, class Formula>
void find_within(Call<Space>& call, const tuning::Search& tuning, const Matrix<const T>& x,
                 const SearchPoints<T, FilterTile>& points, const Formula& formula,
                 const Radii& radii, bool leaves_out_self, const GraphSink& sink) {
  const Index n = x.rows;
  WithinSearch search(call, tuning, x, points, formula, radii, leaves_out_self);
  auto* const offsets = call.template temporary<std::size_t>(n + 1, "offsets");
  for (Index first = 0; first < n; first += search.block()) {
    search.fill_lists(first, std::min(search.block(), n - first));
    search.record_sizes(offsets + first);
  }
  counts_to_offsets(call, offsets, n);
  const std::vector<std::size_t> starts = call.download(offsets, n + 1);
  const auto entries_of = [&](Index first, Index end) {
    return Index(starts[end] - starts[first]);
  };
  const auto longest_of = [&](Index first, Index end) {
    Index longest = 0;
    for (Index i = first; i < end; ++i) longest = std::max(longest, entries_of(i, i + 1));
    return longest;
  };
  sink.open(offsets, entries_of(0, n));

  const Index room = std::max(std::min(entries_of(0, n), tuning.graph_entries), longest_of(0, n));
  auto* const rows = call.template budgeted<Candidate>(1, 2 * room, "rows");
  for (Index block = 0; block < n; block += search.block()) {
    const Index block_end = std::min(block + search.block(), n);
    if (search.block() < n) search.fill_lists(block, block_end - block);
    for (Index first = block, end = block; first < block_end; first = end) {
      while (end < block_end && entries_of(first, end + 1) <= room) ++end;
      const Index entries = entries_of(first, end);
      if (entries == 0) continue;
      search.write_rows(first, end - first, offsets + first, entries, rows);
      sink.write(
          Index(starts[first]), entries,
          sort_rows<ByIndex>(call, rows, rows + room, entries,
                             RaggedRows{offsets + first, end - first}, longest_of(first, end)));
    }
  }
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
