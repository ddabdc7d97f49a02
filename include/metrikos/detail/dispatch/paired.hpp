// Picks how to measure row i of x against row i of y.
#pragma once

#include <cmath>

#include <metrikos/detail/dispatch/metric_traits.hpp>
#include <metrikos/detail/dispatch/reduce.hpp>
#include <metrikos/detail/pairs/paired.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// Folds the rows with `formula`. `pairs` measures again any that it cannot finish.
template <class T, class Space, class Formula, class Whole, class X, class Y, class Out>
void reduce_row_pairs(Call<Space>& call, const Formula& formula,
                      const RowPairs<T, Whole, X, Y, Out>& pairs) {
  const Matrix<const X>& x = pairs.x;
  const Matrix<const Y>& y = pairs.y;
  Problem<CoordinatePairs<X, Y>, MetricFold<T, Formula>,
          DistanceSink<Formula, std::decay_t<decltype(pairs)>>>
      problem{{x.data, y.data},
              {formula},
              {formula, pairs},
              {},
              {x.columns, {{x.column_stride, y.column_stride, 1}}},
              {},
              x.rows,
              1};
  problem.kept.insert({x.rows, {{x.row_stride, y.row_stride, 0, 1}}});

  // A metric's state is not compensated, so a long row is always merged from parts.
  tuning::Reduce tuning = tuning::reduce_on<Space>;
  if (x.columns > tuning::longest_unsplit_pair) {
    tuning.least_split_items = 8 * Index(std::sqrt(double(x.columns)));
    tuning.split_blocks = x.rows * x.columns;
  }
  run_reduction_with(call, problem, tuning);
}

template <class T, class Space, class X, class Y, class Formula, class Out>
void run_paired(Call<Space>& call, const Matrix<const X>& x, const Matrix<const Y>& y,
                const Formula& formula, const Vector<Out>& out) {
  const RowPairs<T, Formula, X, Y, Out> pairs{x, y, out, formula};
  [[maybe_unused]] const auto untiled = [&] {
    run_range(call.label("untiled"), call.space(), x.rows, pairs, light_grain / 2);
  };
  if constexpr (is_periodic<Formula> || std::is_same_v<Formula, Haversine>) {
    untiled();
  } else if constexpr (std::is_same_v<Formula, CosineFormula>) {
    reduce_row_pairs(call, AngleSums{}, pairs);
  } else if constexpr (is_normalised<Formula>) {
    constexpr bool is_weighted = !std::is_same_v<decltype(formula.weights), NoWeights>;
    using Real =
        std::conditional_t<is_weighted || std::is_same_v<Out, double>, double, real_for_t<X, Y>>;
    const auto xs = normalised<Real, RowSums::shared>(call, Stack<const X>{x}, formula);
    const auto ys = normalised<Real, RowSums::shared>(call, Stack<const Y>{y}, formula);
    run_paired<T>(call, xs.first, ys.first, formula.formula, out);
  } else {
    x.columns <= tuning::deepest_untiled_row ? untiled() : reduce_row_pairs(call, formula, pairs);
  }
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
