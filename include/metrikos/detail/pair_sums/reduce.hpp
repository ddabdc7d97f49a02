// Reduces a function of each query's pairs, with the formulas of the reduce engine.
#pragma once

#include <metrikos/detail/pair_sums/walks.hpp>
#include <metrikos/ops/promotion.hpp>
#include <metrikos/reducers/extremes.hpp>

namespace metrikos::detail {

/// What f returns: a number, or an Array of them.
template <class Result>
struct Components {
  using Value = canonical_t<Result>;
  static constexpr int count = 1;
  static constexpr int rank = 1;
  static METRIKOS_INLINE Value of(const Result& result, int /*number*/) { return Value(result); }
};

template <class T, std::size_t Size>
struct Components<Kokkos::Array<T, Size>> {
  using Value = canonical_t<T>;
  static constexpr int count = int(Size);
  static constexpr int rank = 2;
  static METRIKOS_INLINE Value of(const Kokkos::Array<T, Size>& result, int number) {
    return Value(result[number]);
  }
};

/// The first of the `Gaps` that f takes as a fourth argument, or void.
template <class F, class Real, class... Gaps>
struct GapTaken {
  using type = void;
};

template <class F, class Real, class Gap, class... Others>
struct GapTaken<F, Real, Gap, Others...>
    : std::conditional_t<std::is_invocable_v<const F&, Real, Index, Index, Gap>,
                         std::common_type<Gap>, GapTaken<F, Real, Others...>> {};

/// The caller's f, with the arguments that it wants.
template <class F, class Real>
struct PairFunction {
  template <std::size_t Size>
  using Own = Kokkos::Array<Real, Size>;
  template <std::size_t Size>
  using Other = Kokkos::Array<std::conditional_t<sizeof(Real) == 4, double, float>, Size>;
  using Gap = typename std::conditional_t<
      std::is_invocable_v<const F&, Real, Index, Index>, GapTaken<F, Real>,
      GapTaken<F, Real, Own<3>, Other<3>, Own<2>, Other<2>, Own<1>, Other<1>>>::type;
  static constexpr bool takes_gap = !std::is_void_v<Gap>;
  static_assert(takes_gap || std::is_invocable_v<const F&, Real, Index, Index>,
                "metrikos::reduce_pairs: f must take (r, i, j), or (r, i, j, g) where g is a "
                "Kokkos::Array of 1 to 3 floats or doubles, by value or const reference");
  using Result = std::decay_t<
      typename std::conditional_t<takes_gap, std::invoke_result<const F&, Real, Index, Index, Gap>,
                                  std::invoke_result<const F&, Real, Index, Index>>::type>;

  F f;

  template <class Distance, class GapOf>
  METRIKOS_INLINE Result operator()(Distance r, Index i, Index j,
                                    [[maybe_unused]] const GapOf& gap_of_pair) const {
    if constexpr (takes_gap) {
      const Triple whole = gap_of_pair();
      constexpr int size = int(Gap::size());
      Gap gap;
      METRIKOS_UNROLL
      for (int k = 0; k < size; ++k) gap[k] = typename Gap::value_type(whole[k]);
      return f(Real(r), i, j, gap);
    } else {
      return f(Real(r), i, j);
    }
  }
};

/// A query's states, one for each of f's components.
template <class Reduction, int Count>
struct PairTotals {
  typename Reduction::State states[Count];
  Index pairs;

  template <class Out>
  METRIKOS_INLINE void store(const Reduction& reduction, const Vector<Out>& row) const {
    METRIKOS_UNROLL
    for (int own = 0; own < Count; ++own)
      row[own] = as_result<Out>(reduction.finish(states[own], double(pairs)));
  }

 private:
  template <class Out, class Result>
  static METRIKOS_INLINE Out as_result(const Result& result) {
    return convert<Out>(result);
  }

  template <class Out, class Value>
  static METRIKOS_INLINE Out as_result(const Located<Value>& result) {
    return Out(result.index);
  }
};

template <class Walk, class Function, class Item, class Reduction, class Out>
struct ReducePairs {
  using Parts = Components<typename Function::Result>;
  using Totals = PairTotals<Reduction, Parts::count>;

  Walk walk;
  Index d;
  Function function;
  Reduction reduction;
  Matrix<Out> out;
  Totals* partial;  // By part and query, if the walk has several parts.

  KOKKOS_FUNCTION void operator()(Index item, const Squad& squad) const {
    Totals totals;
    totals.pairs = 0;
    for (auto& state : totals.states) state = reduction.identity();
    const Share share =
        walk(item, squad.lane(), [&](Index i, Index j, auto r, const auto& u, const auto& v) {
          const auto result = function(
              r, i, j, [&] { return gap_of<typename Walk::Coordinate>(walk.formula(), u, v, d); });
          METRIKOS_UNROLL
          for (int own = 0; own < Parts::count; ++own)
            add(totals.states[own], Parts::of(result, own), j);
          ++totals.pairs;
        });
    if (share.row < 0) return;
    if (walk.parts == 1) return totals.store(reduction, out.row(share.row));
    partial[share.part * out.rows + share.row] = totals;
  }

 private:
  struct OneIndex {
    Index j;
    METRIKOS_INLINE Index index(int /*place*/) const { return j; }
  };

  METRIKOS_INLINE void add(typename Reduction::State& state, typename Parts::Value value,
                           Index j) const {
    Item items[1];
    items[0].element = value;
    if constexpr (is_masked<Item>) items[0].weight = !is_nan(items[0].value());
    const OneIndex index{j};
    reduction.merge(state, reduction.of(Batch<Item[1], OneIndex, Fold::whole, 1>{items, index}));
  }
};

template <class Reduction, int Count, class Out>
struct MergePartsKernel {
  const PairTotals<Reduction, Count>* partial;
  Index parts;
  Reduction reduction;
  Matrix<Out> out;

  KOKKOS_FUNCTION void operator()(Index i) const {
    PairTotals<Reduction, Count> totals = partial[i];
    for (Index part = 1; part < parts; ++part) {
      const PairTotals<Reduction, Count>& next = partial[part * out.rows + i];
      for (int own = 0; own < Count; ++own) reduction.merge(totals.states[own], next.states[own]);
      totals.pairs += next.pairs;
    }
    totals.store(reduction, out.row(i));
  }
};

}  // namespace metrikos::detail
