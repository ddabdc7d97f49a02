// How the kernels talk to a metric: the members that every one has, and the optional ones.
//
// A *metric* is what the caller passes. A *formula* is what a kernel runs: a user's metric as it
// is, or the form that a built-in one takes once its parameters are known.
#pragma once

#include <type_traits>
#include <utility>

#include <metrikos/core/descriptors.hpp>
#include <metrikos/detail/backend/floating.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

template <class Formula, class T, class = void>
struct PlainState {
  using type = T;
};

template <class Formula, class T>
struct PlainState<Formula, T, std::void_t<typename Formula::state_type>> {
  using type = typename Formula::state_type;
};

template <class Formula, class T, class = void>
struct StateOf : PlainState<Formula, T> {};

template <class Formula, class T>
struct StateOf<Formula, T, std::void_t<typename Formula::template state_for<T>>> {
  using type = typename Formula::template state_for<T>;
};

/// A formula's `state_for<T>`, or else its `state_type`, or else T.
template <class Formula, class T>
using state_t = typename StateOf<Formula, T>::type;

template <class Formula, class T, class... CoordinateIndex>
using step_result = decltype(std::declval<const Formula&>().step(
    std::declval<state_t<Formula, T>&>(), T(), T(), CoordinateIndex()...));

template <class Formula, class T, class = void>
inline constexpr bool takes_index = false;

template <class Formula, class T>
inline constexpr bool takes_index<Formula, T, std::void_t<step_result<Formula, T, Index>>> = true;

template <class Formula, class T, class = void>
inline constexpr bool has_step = takes_index<Formula, T>;

template <class Formula, class T>
inline constexpr bool has_step<Formula, T, std::void_t<step_result<Formula, T>>> = true;

template <class Formula, class T, class State = state_t<Formula, T>, class = void>
inline constexpr bool is_formula = false;

template <class Formula, class T, class State>
inline constexpr bool is_formula<
    Formula, T, State,
    std::void_t<decltype(std::declval<const Formula&>().merge(std::declval<State&>(), State())),
                decltype(T(std::declval<const Formula&>().finish(State(), Index())))>> =
    has_step<Formula, T>;

template <class Formula, class State>
using distance_t = std::decay_t<decltype(std::declval<const Formula&>().finish(State(), Index()))>;

/// Folds coordinate number `k` of two points into `state`.
template <class Formula, class State, class T>
METRIKOS_INLINE void step(const Formula& formula, State& state, T u, T v,
                          [[maybe_unused]] Index k) {
  if constexpr (takes_index<Formula, T>) {
    formula.step(state, u, v, k);
  } else {
    formula.step(state, u, v);
  }
}

/// The base of the formulas whose states are sums.
struct MergedByAdding {
  template <class State>
  METRIKOS_INLINE void merge(State& state, const State& other) const {
    state += other;
  }
};

/// A smaller sum may have lost digits to terms that underflowed, or were flushed to zero.
template <class T>
inline constexpr T least_precise = Float<T>::min_normal / Float<T>::epsilon / Float<T>::epsilon;

// These traits are specialised for exact types, so that a user's metric that derives from a
// built-in one and changes it inherits no assumption.

/// Exchanging the two points changes no bit of the result.
template <class Formula>
inline constexpr bool is_symmetric = false;

/// The formula is (Σ weight(k) |g|^degree())^(1 / root()), and has `in_range(state)`.
template <class Formula>
inline constexpr bool is_power_sum = false;

/// The formula depends on |u - v| alone.
template <class Formula>
inline constexpr bool sees_only_gaps = is_power_sum<Formula>;

/// Its state can overflow or underflow although its result fits, and it has `in_range(state)`.
template <class Formula>
inline constexpr bool may_need_rescue = is_power_sum<Formula>;

/// A step takes so many instructions that a large block of them would overflow a GPU's code cache.
template <class Formula>
inline constexpr bool has_long_step = false;

/// The formula takes whole points of up to three coordinates, through its `lattice`.
template <class Formula>
inline constexpr bool is_periodic = false;

/// Returns `work()`, in which a user's metric rounds as it does in any other such call. The
/// built-in ones, which are the symmetric ones, say themselves what is fused.
template <class Work>
KOKKOS_FUNCTION METRIKOS_UNFUSED auto unfused(const Work& work) {
  return work();
}

/// A formula whose result is its state, for part of a row. One that is not in range becomes
/// infinite.
template <class Formula>
struct Unfinished : Formula {
  template <class T>
  METRIKOS_INLINE T finish(T state, Index /*d*/) const {
    return state;
  }
};

template <class Formula>
inline constexpr bool is_unfinished = false;
template <class Formula>
inline constexpr bool is_unfinished<Unfinished<Formula>> = true;
template <class Formula>
inline constexpr bool may_need_rescue<Unfinished<Formula>> = may_need_rescue<Formula>;

/// A formula with its two points exchanged.
template <class Formula>
struct Exchanged {
  Formula formula;

  template <class T>
  using state_for = state_t<Formula, T>;

  template <class State, class T>
  METRIKOS_INLINE void step(State& state, T u, T v, Index k) const {
    detail::step(formula, state, v, u, k);
  }

  template <class State>
  METRIKOS_INLINE void merge(State& state, const State& other) const {
    formula.merge(state, other);
  }

  template <class State>
  METRIKOS_INLINE auto finish(const State& state, Index d) const {
    return formula.finish(state, d);
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
