// Picks the pairs engine's path and tile from the back end, the types and the shape.
#pragma once

#include <metrikos/core/call.hpp>
#include <metrikos/detail/dispatch/host_pairs.hpp>
#include <metrikos/detail/dispatch/products.hpp>
#include <metrikos/detail/dispatch/tuning.hpp>
#include <metrikos/detail/pairs/launch.hpp>
#include <metrikos/detail/pairs/long_rows.hpp>
#include <metrikos/detail/pairs/untiled.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

template <class Tile, class Space>
bool fills_the_gpu(const Space& space, Index n, Index m, Index batches) {
  const double tiles = double(ceil_div<Index>(n, Tile::Rows::points)) *
                       double(ceil_div<Index>(m, Tile::Columns::points));
  const double fill = double(n) * double(m) / (tiles * Tile::Rows::points * Tile::Columns::points);
  return fill >= tuning::least_fill &&
         double(batches) * tiles * Tile::team_size >= tuning::least_occupancy * space.concurrency();
}

/// Tensor cores' indices are ints.
inline bool repays_packing(Index n, Index m, Index d) {
  return std::min(n, m) >= tuning::least_product_points && d >= tuning::least_product_depth &&
         double(n) * double(m) * double(d) >= tuning::least_product_work &&
         std::max({n, m, d}) < 1 << 30 && double(n) * double(m) < 0x1p40;
}

template <class Space, class T, class Formula, class Consumer, class Batching = OneBatch>
void run_pairs(Call<Space>& call, const Matrix<const T>& x, const Matrix<const T>& y,
               const Formula& formula, const Consumer& consumer, const Batching& batches = {}) {
  [[maybe_unused]] const auto run = [&](auto tile, const char* step) {
    for_all_pairs<decltype(tile)>(call.label(step), call.space(), x, y, formula, consumer, batches);
  };
  constexpr std::size_t state_bytes =
      sizeof(typename decltype(sweep_of<tuning::SmallHostTile>(x, y, formula))::State);

  if constexpr (!is_host_space<Space> && !is_periodic<Formula> &&
                std::is_same_v<Batching, OneBatch>) {
    const bool reads_runs =
        x.columns < tuning::least_thin_depth || !y.is_row_major() || has_long_step<Formula>;
    if (x.rows <= tuning::most_untiled_rows(x.columns, has_long_step<Formula>) &&
        y.rows >= tuning::least_untiled_columns && reads_runs) {
      return run_range(call.label("few_rows"), call.space(), y.rows,
                       FewRowsKernel<T, Formula, Consumer>{x, y, formula, consumer});
    }
  }
  if constexpr (is_host_space<Space>) {
    run_host_pairs<tuning::HostTileFor<T, state_bytes>>(call, x, y, formula, consumer, batches);
  } else if constexpr (is_periodic<Formula>) {
    if constexpr (state_bytes <= 8 && !has_long_step<Formula>) {
      using Large = tuning::PeriodicGpuTile<T>;
      if (fills_the_gpu<Large>(call.space(), x.rows, y.rows, batches.count))
        return run(Large{}, "periodic_tiles");
    }
    run(tuning::SmallPeriodicGpuTile{}, "small_periodic_tiles");
  } else {
    if constexpr (can_split_rows<Formula, T> && std::is_same_v<Batching, OneBatch>) {
      if (x.rows * y.rows <= tuning::most_split_pairs && x.columns >= tuning::shortest_split_row)
        return for_pairs_of_long_rows<tuning::SmallGpuTile<T>>(call, x, y, formula, consumer);
    }
    if constexpr (state_bytes <= 8 && !has_long_step<Formula>) {
      constexpr int columns = tuning::tile_columns<T, state_bytes>;
      using Shallow = tuning::ShallowGpuTile<T, columns>;
      using Deep = tuning::DeepGpuTile<T, columns>;
      if constexpr (has_tensor_cores<Space> && is_sum_of_squares<Formula>) {
        if (repays_packing(x.rows, y.rows, x.columns)) {
          const ProductPath<tuning::GpuProductTile<T>, Deep, Space> path(
              call, x.rows, y.rows, x.columns, tuning::gpu_products);
          return for_each_batch(batches, x, y, consumer,
                                [&](const auto& rows, const auto& columns, const auto& own) {
                                  path.run(rows, columns, formula, own);
                                });
        }
      }
      if constexpr (std::is_same_v<Batching, OneBatch>) {
        if (x.rows <= tuning::most_thin_rows && y.rows >= tuning::least_thin_columns &&
            x.columns >= tuning::least_thin_depth && y.is_row_major())
          return run(tuning::ThinGpuTile<T>{}, "thin_tiles");
      }
      if (x.columns <= Shallow::depth &&
          fills_the_gpu<Shallow>(call.space(), x.rows, y.rows, batches.count)) {
        return run(Shallow{}, "shallow_tiles");
      }
      if (fills_the_gpu<Deep>(call.space(), x.rows, y.rows, batches.count))
        return run(Deep{}, "deep_tiles");
    }
    run(tuning::SmallGpuTile<T>{}, "small_tiles");
  }
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
