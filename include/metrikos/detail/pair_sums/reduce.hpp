// Reduces a function of each query's pairs, with the formulas of the reduce engine.
#pragma once

#include <metrikos/detail/pair_sums/walks.hpp>
#include <metrikos/ops/promotion.hpp>
#include <metrikos/reducers/extremes.hpp>

METRIKOS_IEEE_BEGIN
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
    const auto result_of = [&](Index i, Index j, auto r, const auto& u, const auto& v) {
      return function(r, i, j,
                      [&] { return gap_of<typename Walk::Coordinate>(walk.formula(), u, v, d); });
    };
    const auto add_one = [&](Index i, Index j, auto r, const auto& u, const auto& v) {
      add<1>(totals, j, [&](int /*own*/) { return result_of(i, j, r, u, v); });
    };
    const auto add_all = [&](Index i, Index first, const auto& distances, const auto& pairs) {
      add<measured_together>(totals, first, [&](int own) {
        return result_of(i, first + own, distances[own], pairs.x.row(i), pairs.y.row(first + own));
      });
    };
    const Share share = walk(item, squad.lane(), add_one, add_all);
    if (share.row < 0) return;
    if (walk.parts == 1) return totals.store(reduction, out.row(share.row));
    partial[share.part * out.rows + share.row] = totals;
  }

 private:
  struct Consecutive {
    Index first;
    METRIKOS_INLINE Index index(int place) const { return first + place; }
  };

  /// Adds `result(own)` for so many points from number `first` on, as one batch.
  template <int Count, class Result>
  METRIKOS_INLINE void add(Totals& totals, Index first, const Result& result) const {
    Item items[Parts::count][Count];
    METRIKOS_DEVICE_UNROLL()
    for (int own = 0; own < Count; ++own) {
      auto values = result(own);
      METRIKOS_UNROLL
      for (int part = 0; part < Parts::count; ++part) {
        items[part][own].element = Parts::of(values, part);
        if constexpr (is_masked<Item>) items[part][own].weight = !is_nan(items[part][own].value());
      }
    }
    Consecutive indices{first};
    METRIKOS_DEVICE_UNROLL()
    for (int part = 0; part < Parts::count; ++part) {
      Batch<Item[Count], Consecutive, Fold::whole, Count, Count == 1 ? 1 : 2> batch{items[part],
                                                                                    indices};
      reduction.merge(totals.states[part], reduction.of(batch));
    }
    totals.pairs += Count;
  }
};

template <class Reduction, int Count, class Out>
struct MergeParts {
  PairTotals<Reduction, Count>* partial;
  Index parts;  // At least as many as a squad has threads.
  Reduction reduction;
  Matrix<Out> out;

  KOKKOS_FUNCTION void operator()(Index i, const Squad& squad) const {
    const auto merged = [&](Index first, Index end, Index apart) {
      PairTotals<Reduction, Count> totals = partial[first * out.rows + i];
      for (Index part = first + apart; part < end; part += apart) {
        const PairTotals<Reduction, Count>& next = partial[part * out.rows + i];
        for (int own = 0; own < Count; ++own) reduction.merge(totals.states[own], next.states[own]);
        totals.pairs += next.pairs;
      }
      return totals;
    };
    partial[squad.lane() * out.rows + i] = merged(squad.lane(), parts, squad.size());
    squad.barrier();
    if (squad.lane() == 0) merged(0, squad.size(), 1).store(reduction, out.row(i));
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
