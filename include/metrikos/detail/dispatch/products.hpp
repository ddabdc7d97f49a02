// Runs the pairs engine's tensor-core path: find a centre, pack, multiply, and redo the tiles that
// gave up.
#pragma once

#include <algorithm>

#include <metrikos/core/call.hpp>
#include <metrikos/detail/dispatch/tuning.hpp>
#include <metrikos/detail/pairs/launch.hpp>
#include <metrikos/detail/products/centre.hpp>
#include <metrikos/detail/products/kernel.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// The temporary memory for problems of one shape, and the kernels that use it. `Fallback` is the
/// register tile that takes over where too much cancels.
template <class Tile, class Fallback, class Space>
class ProductPath {
  using Atom = typename Tile::Atom;
  using T = typename Tile::T;

 public:
  ProductPath(Call<Space>& call, Index n, Index m, Index d, const tuning::Products& tuning)
      : call_(call),
        tuning_(tuning),
        down_(ceil_div<Index>(n, Tile::points)),
        across_(ceil_div<Index>(m, Tile::points)),
        x_(Operand<Atom>::temporary(call, down_ * Tile::groups, d)),
        y_(Operand<Atom>::temporary(call, across_ * Tile::groups, d)),
        centre_(call.template temporary<T>(d, "centre")),
        corners_(call.template temporary<TileCorner>(down_ * across_, "tiles")),
        counters_(call.template temporary<int>(3, "counters")) {}

  template <class Formula, class Consumer>
  void run(const Matrix<const T>& x, const Matrix<const T>& y, const Formula& formula,
           const Consumer& consumer) const {
    const Space& space = call_.space();
    int* const has_low_parts = counters_ + 2;
    run_range(call_.label("centre"), space, x.columns,
              CentreOfSampleKernel<T>{x, y, centre_, counters_});

    using Pack = OperandsKernel<Atom, Tile::groups>;
    const Index warps = std::clamp<Index>(x_.steps / 4, 1, tuning_.pack_warps);
    run_teams<Pack::most_warps * Atom::lanes, 2, typename Pack::Scratch>(
        call_.label("fragments"), space, x_.groups + y_.groups,
        Pack{x, y, centre_, x_, y_, has_low_parts}, int(warps) * Atom::lanes);

    using Kernel = ProductsKernel<Tile, Formula, Consumer>;
    const int sweep_log2 = y.rows * y.columns * Index(sizeof(T)) > tuning_.cached_bytes ? 3 : 0;
    const Index teams = (ceil_div(down_, Index{1} << sweep_log2) << sweep_log2) * across_;
    const bool has_sample =
        teams >= tuning_.least_sampled && (!is_split<T> || x.columns < tuning_.unsampled_depth);
    const Index sample = has_sample ? ceil_div<Index>(teams, Kernel::sample_stride) : 0;
    // With few coordinates the products save little, and so a few wasted tiles undo that.
    const double bearable = 0.8 * double(x.columns) / double(x.columns + 16);
    const TileList given_up{corners_, counters_, counters_ + 1,
                            int(bearable * double(sample) / (consumer.upper_only ? 2 : 1))};
    const bool reads_rows_whole = x.column_stride == 1 && y.column_stride == 1;
    Kernel kernel{x,
                  y,
                  x_,
                  y_,
                  has_low_parts,
                  formula,
                  consumer,
                  Kernel::most_doubts / (reads_rows_whole ? 1 : 3),
                  given_up,
                  x == y && !consumer.upper_only,
                  sweep_log2,
                  has_sample,
                  true};
    const auto multiply = [&](const char* step, Index count) {
      run_teams<Tile::team_size, Tile::resident, typename Kernel::Scratch>(call_.label(step), space,
                                                                           count, kernel);
    };
    if (has_sample) multiply("sample_products", sample);
    kernel.is_sample = false;
    multiply("products", teams);

    for_listed_pairs<Fallback, Tile::points>(call_.label("given_up"), space, x, y, formula,
                                             consumer, given_up,
                                             std::min(4 * teams, tuning_.fallback_teams));
  }

 private:
  const Call<Space>& call_;
  tuning::Products tuning_;
  Index down_;  // In tiles.
  Index across_;
  Operand<Atom> x_;
  Operand<Atom> y_;
  T* centre_;
  TileCorner* corners_;
  int* counters_;
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
