// Runs the pairs engine on the host.
#pragma once

#include <algorithm>

#include <metrikos/core/call.hpp>
#include <metrikos/detail/dispatch/tuning.hpp>
#include <metrikos/detail/pairs/launch.hpp>
#include <metrikos/detail/products/host_sweep.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// Low enough that each thread gets a few tiles, unless there is too little work to wake them.
/// `across` teams share a row of tiles. No bit depends on it.
template <class Tile, class Space>
int host_tile_height(const Space& space, Index n, Index m, Index d, Index batches, Index across) {
  const double work = double(batches) * double(n) * double(m) * double(d + 8);
  const double wanted = std::min(4.0 * space.concurrency(), work / tuning::least_shared_pair_work);
  const double others = double(batches) * double(across);
  const Index down = std::max(ceil_div<Index>(n, Tile::Rows::points), Index(wanted / others));
  return int(std::min<Index>(ceil_div(n, down * tuning::host_row_step) * tuning::host_row_step,
                             Tile::Rows::points));
}

/// The temporary memory for problems of one shape, and the kernels that fill it.
template <class Space, class T>
class HostOperands {
  using Block = HostBlock<T>;

 public:
  HostOperands(Call<Space>& call, Index n, Index m, Index d)
      : call_(call),
        x_points_(ceil_div<Index>(n, tuning::host_row_step) * tuning::host_row_step),
        y_points_(ceil_div<Index>(m, Block::columns) * Block::columns),
        x_(room(call, x_points_, d, Block::rows)),
        y_(room(call, y_points_, d, Block::columns)),
        centre_(call.template temporary<T>(d, "centre")) {}

  /// Gives the sweep its operands, unless over `bearable` of a sample of its pairs would cancel.
  template <class Sweep>
  void prepare(Sweep& sweep, double bearable) const {
    const Matrix<const T>& x = sweep.x;
    const Matrix<const T>& y = sweep.y;
    run_range(call_.label("centre"), call_.space(), x.columns,
              CentreOfSampleKernel<T>{x, y, centre_, nullptr}, light_grain / 64);
    if (doubtful_share<decltype(sweep.formula)>(x, y) > bearable) return;

    const Index x_groups = x_points_ / Block::rows;
    const auto pack = [&](Index group) {
      group < x_groups ? x_.pack(x, centre_, group) : y_.pack(y, centre_, group - x_groups);
    };
    run_range(call_.label("operands"), call_.space(), x_groups + y_points_ / Block::columns, pack,
              block_grain, Load::uneven);
    sweep.x_operand = x_;
    sweep.y_operand = y_;
  }

 private:
  static HostOperand<T> room(Call<Space>& call, Index points, Index d, int width) {
    return {call.template temporary<T>(points * d, "operands"),
            call.template temporary<T>(points, "norms"), width};
  }

  template <class Formula>
  double doubtful_share(const Matrix<const T>& x, const Matrix<const T>& y) const {
    constexpr int pairs = 128;
    bool is_doubtful[pairs];
    const Vector<const T> centre{centre_, x.columns, 1};
    const auto judge = [&](Index pair) {
      const auto u = x.row(sampled_row(int(pair), x.rows, 0xc13fa9a9));
      const auto v = y.row(sampled_row(int(pair), y.rows, 0x91e10da5));
      is_doubtful[pair] = !is_trusted<Formula>(squared_gaps(u, v),
                                               squared_gaps(u, centre) + squared_gaps(v, centre));
    };
    run_range(call_.label("sample"), call_.space(), pairs, judge, 16 * light_grain / x.columns);
    return double(std::count(is_doubtful, is_doubtful + pairs, true)) / pairs;
  }

  const Call<Space>& call_;
  Index x_points_;
  Index y_points_;
  HostOperand<T> x_;
  HostOperand<T> y_;
  T* centre_;
};

template <class Tile, class Space, class T, class Formula, class Consumer, class Batching>
void run_host_pairs(Call<Space>& call, const Matrix<const T>& x, const Matrix<const T>& y,
                    const Formula& formula, const Consumer& consumer, const Batching& batches) {
  const auto run = [&](const char* step, const auto& sweep, const Consumer& own,
                       const Batching& problems) {
    sweep_all_pairs<Tile>(
        call.label(step), call.space(), sweep, own, problems,
        host_tile_height<Tile>(call.space(), x.rows, y.rows, x.columns, problems.count,
                               ceil_div<Index>(y.rows, Tile::Columns::points)));
  };
  if constexpr (is_sum_of_squares<Formula>) {
    using Sweep = HostProductSweep<Tile, T, Formula>;
    if (std::min(x.rows, y.rows) < tuning::least_host_product_points ||
        x.columns < tuning::least_host_product_depth ||
        x.rows * y.rows < tuning::least_host_product_pairs)
      return run("host_tiles", Sweep{{x, y, formula}}, consumer, batches);

    const HostOperands<Space, T> operands(call, x.rows, y.rows, x.columns);
    const bool reads_rows_whole = x.column_stride == 1 && y.column_stride == 1;
    const double bearable = tuning::most_doubtful_share * double(x.columns) /
                            double(x.columns + 128) / (reads_rows_whole ? 1 : 8);
    Batching one{};
    if constexpr (std::is_same_v<Batching, Batches>) one.count = 1;
    for_each_batch(
        batches, x, y, consumer, [&](const auto& rows, const auto& columns, const auto& own) {
          Sweep sweep{{rows, columns, formula}};
          operands.prepare(sweep, bearable);
          run(sweep.x_operand.groups == nullptr ? "host_tiles" : "host_products", sweep, own, one);
        });
  } else {
    run("host_tiles", sweep_of<Tile>(x, y, formula), consumer, batches);
  }
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
