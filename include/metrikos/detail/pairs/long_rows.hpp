// For pairs too few to fill a GPU: each run of coordinates is a problem of its own, and a second
// kernel merges their states. It merges as one team would have, so the bits are the same.
#pragma once

#include <type_traits>

#include <metrikos/core/call.hpp>
#include <metrikos/detail/pairs/launch.hpp>
#include <metrikos/detail/pairs/store.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// Built-in formulas whose state is one number, and which need no coordinate's index.
template <class Formula, class T>
inline constexpr bool can_split_rows =
    is_symmetric<Formula>&& std::is_floating_point_v<T>&& std::is_same_v<state_t<Formula, T>, T> &&
    !takes_index<Formula, T>;

template <class T, class Formula, class Consumer>
struct MergeRunsKernel {
  Matrix<const T> x;
  Matrix<const T> y;
  const T* states;  // By run, row of x and row of y.
  Index runs;
  Formula formula;
  Consumer consumer;

  KOKKOS_FUNCTION void operator()(Index pair) const {
    using Single = Cells<T, 1, 1>;
    const Index pairs = x.rows * y.rows;
    Cascade<Single, 2> cascade{};
    Single total{};
    for (Index first = 0; first < runs; first += cascade_radix) {
      const T* const own = states + first * pairs + pair;
      const bool is_last = runs - first <= cascade_radix;
      total = {{{own[0]}}};
      METRIKOS_DEVICE_UNROLL(16)
      for (int run = 1; run < (is_last ? int(runs - first) : cascade_radix); ++run)
        formula.merge(total.at[0][0], own[run * pairs]);
      cascade.carry(formula, total, first / cascade_radix, is_last, total);
    }
    consumer.put(pair / y.rows, pair % y.rows,
                 finish(total.at[0][0], pair / y.rows, pair % y.rows));
  }

 private:
  METRIKOS_INLINE T finish(T state, [[maybe_unused]] Index i, [[maybe_unused]] Index j) const {
    if constexpr (may_need_rescue<Formula>) {  // Each run has made sure of its zeros.
      if (state != 0 && !formula.in_range(state))
        return T(rescued<T>(formula, x.row(i), y.row(j), x.columns));
    }
    return formula.finish(state, x.columns);
  }
};

template <class Tile, class Space, class T, class Formula, class Consumer>
void for_pairs_of_long_rows(Call<Space>& call, const Matrix<const T>& x, const Matrix<const T>& y,
                            const Formula& formula, const Consumer& consumer) {
  const Index pairs = x.rows * y.rows;
  const Index runs = ceil_div<Index>(x.columns, run_length);
  T* const states = call.template temporary<T>(runs * pairs, "runs");
  const auto fill = [&](Index first, Index count, Index length) {
    const auto part = [&](Matrix<const T> points) {
      points.data += first * run_length * points.column_stride;
      points.columns = length;
      return points;
    };
    for_all_pairs<Tile>(
        call.label("runs"), call.space(), part(x), part(y), Unfinished<Formula>{formula},
        Store<T>{{states + first * pairs, x.rows, y.rows, y.rows, 1}},
        Batches{count, run_length * x.column_stride, run_length * y.column_stride, pairs});
  };
  const Index whole = x.columns / run_length;
  fill(0, whole, run_length);
  if (whole < runs) fill(whole, 1, x.columns % run_length);
  run_range(call.label("merge"), call.space(), pairs,
            MergeRunsKernel<T, Formula, Consumer>{x, y, states, runs, formula, consumer});
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
