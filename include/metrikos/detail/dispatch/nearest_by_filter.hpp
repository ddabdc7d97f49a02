// A k-nearest search through the filter: bound by a sample, pass, and measure what passed.
#pragma once

#include <metrikos/detail/dispatch/nearest_blocks.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

template <class Space, class T, class Tile, class Formula>
void find_nearest_by_filter(Call<Space>& call, const tuning::Search& tuning,
                            const Matrix<const T>& x, const SearchPoints<T, Tile>& points,
                            const Formula& formula, Index k, const NearestSink& sink) {
  Matrix<const T> y = points.rows;
  if (!y.is_row_major() && 4 * x.rows * k > y.rows) {  // Many single rows will be read.
    y = gathered(call, y, Subset{{y.rows}}, {y.rows}, {x.rows},
                 call.template temporary<T>(y.rows * y.columns, "points"));
  }
  const auto rounded = rounded_of(call, SearchPoints<T, Tile>{y, points.rounded});
  const ExactNearest<Space, T, Formula> exact(call, tuning, x.rows, y, formula, k, true);

  // The sample needs some minima for each neighbour, or too many of its best would share one.
  const double work = double(y.rows) * double(Decoded<T>(y).columns + 32);
  const double best_ratio = std::sqrt(work / double(k) / tuning.filtered_candidate_cost);
  const Index least_tiles = ceil_div<Index>(3 * k, Tile::threads_per_query);
  const Index tiles = std::clamp(Index(double(y.rows) / best_ratio) / Tile::points + 1, least_tiles,
                                 ceil_div<Index>(y.rows, Tile::points));
  const Index sample_size = std::min(tiles * Tile::points, y.rows);
  const double ratio = 1.25 * double(y.rows) / double(sample_size);
  const auto sample = rounded.room(call, sample_size, Role::farthest_case);
  rounded.round(call, y, sample_size, Role::farthest_case, sample);

  const Index capacity = std::min(Index(tuning.room * 1.25 * double(room_for(k, ratio))), y.rows);
  const NearestBlocks<Space, T> blocks(
      call, tuning, x, y, k, std::max(capacity, exact.capacity()),
      y.columns * Index(sizeof(T)) + 2 * Decoded<T>(y).columns + 24 * k);
  Filter<Tile, Space, T> filter(call, tuning, rounded, y.rows, blocks.size());
  const Index run = filter.run_for(blocks.size(), sample_size, tiles / least_tiles);
  const Index minima_each = filter.minima_for(sample_size, run);
  auto* const minima = call.template temporary<float>(blocks.size() * minima_each, "minima");
  T* const left_over = call.template temporary<T>(blocks.size() * x.columns, "queries");
  const Leftovers leftovers = Leftovers::temporary(call, blocks.size());

  blocks.run(sink, [&](const Matrix<const T>& queries, const Lists& lists, Candidate* best) {
    const Index n = queries.rows;
    const auto by_squads = [&](const char* step, Index items, const auto& kernel) {
      for_each_by_squad(call.label(step), call.space(), {n},
                        n >= tuning.busy_threads ? items / 8 : items, kernel);
    };
    filter.take_queries(queries);
    filter.find_minima(sample, sample_size, run, minima);
    by_squads("bound", minima_each,
              BoundByMinima{filter.bounds(lists, leftovers), minima, minima_each, k});
    filter.pass(lists, ratio * double(k));
    by_squads("refine", Index(ratio * double(k)) + 4 * k,
              RefineNearest<T, Formula>{
                  {queries, y, formula}, lists, rounded.units(), leftovers, k, best});
    const Subset rest = leftovers.among(n);
    exact.run(gathered(call, queries, rest, rest.count, rest.count, left_over), rest, lists, best);
  });
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
