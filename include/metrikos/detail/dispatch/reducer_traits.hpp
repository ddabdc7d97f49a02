// From the caller's reducer to the formula that a kernel runs, and the types that it can give.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include <metrikos/core/checks.hpp>
#include <metrikos/detail/reduce/sources.hpp>
#include <metrikos/reducers/adaptors.hpp>
#include <metrikos/reducers/extremes.hpp>
#include <metrikos/reducers/norms.hpp>
#include <metrikos/reducers/products.hpp>
#include <metrikos/reducers/reducers.hpp>
#include <metrikos/reducers/reproducible_sum.hpp>
#include <metrikos/reducers/shifted_spread.hpp>
#include <metrikos/reducers/summary.hpp>
#include <metrikos/reducers/sums.hpp>
#include <metrikos/reducers/weighted_moments.hpp>
#include <metrikos/reducers/weighted_norms.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

template <class Reducer, class... Candidates>
inline constexpr bool is_one_of = (std::is_same_v<Reducer, Candidates> || ...);

template <class Reducer>
inline constexpr bool is_arg = is_one_of<Reducer, ArgMin, ArgMax>;

template <class Reducer>
inline constexpr bool is_extreme = is_arg<Reducer> || is_one_of<Reducer, Min, Max>;

template <class Reducer>
inline constexpr bool is_arithmetic_reducer = is_one_of<Reducer, Sum, ReproducibleSum, Product>;

template <class Reducer>
inline constexpr bool is_real_reducer = is_one_of<Reducer, Mean, Variance, StdDev, Norm, LogSumExp>;

template <class Reducer>
inline constexpr bool is_built_in =
    is_extreme<Reducer> || is_arithmetic_reducer<Reducer> || is_real_reducer<Reducer> ||
    is_one_of<Reducer, Describe, CountNonzero, All, Any>;

template <class T>
inline constexpr bool is_index = std::is_integral_v<T> && sizeof(T) >= 4;

template <class T>
struct Type {
  using type = T;
};

/// What `Reducer` makes of `Item`s.
template <class Reducer, class Item>
struct ReducerTraits {
  using Value = typename Item::Value;
  using Weight = std::conditional_t<is_masked<Item>, typename Item::Weight, bool>;

  static_assert(is_built_in<Reducer> || is_user_reducer<Reducer, Value>,
                "metrikos::reduce: a reducer needs the const members identity(), "
                "add(state, value, index), merge(state, other) and finish(state, count)");
  static_assert(
      !is_weighted<Item> || (is_built_in<Reducer> && !is_extreme<Reducer>),
      "metrikos::reduce: extremes and your own reducers take only a mask; make the weights bool");

  /// Whether an arithmetic reducer's result is an exact integer.
  static constexpr bool is_exact =
      std::is_integral_v<Value> &&
      (std::is_same_v<Reducer, Product> ? !is_weighted<Item> : std::is_integral_v<Weight>);
  using Integer = std::conditional_t<std::is_unsigned_v<Value> && !std::is_same_v<Value, bool> &&
                                         std::is_unsigned_v<Weight>,
                                     std::uint64_t, std::int64_t>;
  using Real =
      std::conditional_t<std::is_same_v<Value, float> && !needs_double<Weight>, float, double>;

  template <class Arithmetic, bool BelowOne>
  using OtherNorm = std::conditional_t<is_weighted<Item>, WeightedRealNorm<Arithmetic, BelowOne>,
                                       RealNorm<Arithmetic, BelowOne>>;

  static auto result_type() {
    if constexpr (is_arithmetic_reducer<Reducer>) {
      return Type<std::conditional_t<is_exact, Integer, Real>>{};
    } else if constexpr (is_real_reducer<Reducer>) {
      return Type<Real>{};
    } else if constexpr (is_arg<Reducer>) {
      return Type<std::int64_t>{};
    } else if constexpr (is_extreme<Reducer>) {
      return Type<decltype(Item::element)>{};
    } else if constexpr (std::is_same_v<Reducer, CountNonzero>) {
      return Type<std::conditional_t<std::is_integral_v<Weight>, std::int64_t, double>>{};
    } else if constexpr (is_one_of<Reducer, All, Any>) {
      return Type<bool>{};
    } else if constexpr (std::is_same_v<Reducer, Describe>) {
      return Type<Summary>{};
    } else {
      return Type<result_t<UserFormula<Reducer>>>{};
    }
  }

  /// What a call without an output View returns.
  using Result = typename decltype(result_type())::type;

  /// `MayBeEmpty` says that an output can have no values, even without a mask.
  template <class Out, bool MayBeEmpty = false>
  static constexpr void require_output() {
    if constexpr (is_arg<Reducer>) {
      static_assert(is_index<Out> && (std::is_signed_v<Out> || !(is_masked<Item> || MayBeEmpty)),
                    "metrikos::reduce: indices are 32- or 64-bit integers, signed if -1 can occur");
    } else if constexpr (is_extreme<Reducer>) {
      using From = std::numeric_limits<Value>;
      static_assert(
          is_real<Out> || (std::is_integral_v<Value> && std::is_integral_v<Out> &&
                           std::numeric_limits<Out>::digits >= From::digits &&
                           (std::is_signed_v<Out> || !From::is_signed)),
          "metrikos::reduce: give out a floating type, or one that holds all of x's values");
    } else if constexpr (is_built_in<Reducer> && is_real<Result>) {
      static_assert(is_real<Out>,
                    "metrikos::reduce: this result is real, so give out a floating type");
    } else if constexpr (is_arithmetic_reducer<Reducer>) {
      static_assert(
          is_real<Out> || (std::is_integral_v<Out> && sizeof(Out) == 8),
          "metrikos::reduce: sums and products of integers need a 64-bit or floating out");
    } else if constexpr (std::is_same_v<Reducer, CountNonzero>) {
      static_assert(is_real<Out> || (is_index<Out> && (sizeof(Out) == 8 || !is_weighted<Item>)),
                    "metrikos::reduce: counts need 32- or 64-bit integers, and 64 with weights");
    } else {
      static_assert(
          std::is_constructible_v<Out, Result>,
          "metrikos::reduce: out must hold the reducer's result (for Describe, a Summary)");
    }
  }

  static void check(const Checks& checks, [[maybe_unused]] const Reducer& reducer) {
    if constexpr (is_one_of<Reducer, Variance, StdDev>) {
      checks.require(std::isfinite(reducer.ddof), "ddof is ", reducer.ddof, " but must be finite");
    } else if constexpr (std::is_same_v<Reducer, Norm>) {
      checks.require(reducer.p > 0, "Norm's p is ", reducer.p, " but must be positive");
    }
  }

  /// Returns `run(formula)`, for a formula whose result suits `Out`.
  METRIKOS_CALLS_EITHER_SIDE
  template <class Out, class Run>
  static KOKKOS_FUNCTION auto with_formula([[maybe_unused]] const Reducer& reducer,
                                           const Run& run) {
    constexpr bool whole = std::is_integral_v<Out>;
    using Arithmetic [[maybe_unused]] =
        std::conditional_t<needs_double<Value> || needs_double<Weight> || needs_double<Out>, double,
                           float>;
    if constexpr (std::is_same_v<Reducer, Product>) {
      return run(std::conditional_t<whole, IntegerProduct<Integer>, RealProduct>{});
    } else if constexpr (is_arithmetic_reducer<Reducer> && whole) {
      return run(IntegerSum<Integer>{});
    } else if constexpr (std::is_same_v<Reducer, ReproducibleSum>) {
      return run(BinnedSum{});
    } else if constexpr (is_one_of<Reducer, Sum, Mean>) {
      using Formula = std::conditional_t<is_weighted<Item>, WeightedSum<Value>, RealSum<Value>>;
      return run(Formula{std::is_same_v<Reducer, Mean>});
    } else if constexpr (is_one_of<Reducer, Variance, StdDev>) {
      if constexpr (is_weighted<Item>) {
        return run(WeightedSpread{{}, reducer.ddof, std::is_same_v<Reducer, StdDev>});
      } else if constexpr (std::is_same_v<Arithmetic, float>) {
        return run(ShiftedSpread{reducer.ddof, std::is_same_v<Reducer, StdDev>});
      } else {
        return run(Spread{{}, reducer.ddof, std::is_same_v<Reducer, StdDev>});
      }
    } else if constexpr (std::is_same_v<Reducer, Describe>) {
      return run(std::conditional_t<is_weighted<Item>, WeightedDescription, Description>{});
    } else if constexpr (is_arg<Reducer>) {
      return run(LocatedExtreme<Value, std::is_same_v<Reducer, ArgMax>>{});
    } else if constexpr (is_extreme<Reducer>) {
      return run(Extreme<Value, std::is_same_v<Reducer, Max>>{});
    } else if constexpr (std::is_same_v<Reducer, Norm>) {
      if (reducer.p == 1) return run(IntegerNorm<Value, 1>{});
      if (reducer.p == 2) return run(IntegerNorm<Value, 2>{});
      if (reducer.p > 1 / Float<double>::epsilon) return run(MaxNorm{});
      if (reducer.p < 1) return run(OtherNorm<Arithmetic, true>(reducer.p));
      return run(OtherNorm<Arithmetic, false>(reducer.p));
    } else if constexpr (std::is_same_v<Reducer, LogSumExp>) {
      return run(ExponentialSum<Arithmetic>{});
    } else if constexpr (std::is_same_v<Reducer, CountNonzero>) {
      using Counter =
          std::conditional_t<std::is_integral_v<Weight>, IntegerSum<std::int64_t>, RealSum<float>>;
      return run(OfNonzero<Counter>{});
    } else if constexpr (is_one_of<Reducer, All, Any>) {
      return run(Quantifier{std::is_same_v<Reducer, All>});
    } else {
      return run(UserFormula<Reducer>{reducer});
    }
  }
};

/// The formula to run on `Item`s, which counts them if the shape cannot. A formula that needs a
/// total weight keeps it itself, since a double may not hold it.
template <class Item, class Formula>
METRIKOS_INLINE auto counting_if_masked(const Formula& formula) {
  if constexpr (is_masked<Item> && !is_weighted<Item>) {
    return Counting<Formula>{formula};
  } else {
    return formula;
  }
}

/// A reducer without its SkipNaN, which becomes a mask on the source.
template <class Reducer>
struct Unwrapped {
  using type = Reducer;
  static constexpr bool skips_nan = false;
  static METRIKOS_INLINE const Reducer& of(const Reducer& reducer) { return reducer; }
};

template <class Reducer>
struct Unwrapped<SkipNaN<Reducer>> {
  using type = typename Unwrapped<Reducer>::type;
  static constexpr bool skips_nan = true;
  static METRIKOS_INLINE const type& of(const SkipNaN<Reducer>& skip) {
    return Unwrapped<Reducer>::of(skip.reducer);
  }
};

/// A source of items with a reducer applied to it.
template <class RawSource, class WrappedReducer>
struct Binding {
  using Reducer = typename Unwrapped<WrappedReducer>::type;
  using Source = std::conditional_t<Unwrapped<WrappedReducer>::skips_nan &&
                                        is_real<typename item_t<RawSource>::Value>,
                                    WithoutNaN<RawSource>, RawSource>;
  using Item = item_t<Source>;
  using Traits = ReducerTraits<Reducer, Item>;

  METRIKOS_INLINE Binding(const RawSource& raw, const WrappedReducer& wrapped)
      : source{raw}, reducer(Unwrapped<WrappedReducer>::of(wrapped)) {}

  Source source;
  Reducer reducer;
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
