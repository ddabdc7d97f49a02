// Formulas that are made from something else.
#pragma once

#include <type_traits>
#include <utility>

#include <metrikos/reducers/arithmetic.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

template <class Reducer>
using user_state_t = decltype(std::declval<const Reducer&>().identity());

template <class Reducer, class Value, class = void>
inline constexpr bool is_user_reducer = false;

template <class Reducer, class Value>
inline constexpr bool is_user_reducer<
    Reducer, Value,
    std::void_t<decltype(std::declval<const Reducer&>().add(std::declval<user_state_t<Reducer>&>(),
                                                            Value(), Index())),
                decltype(std::declval<const Reducer&>().merge(
                    std::declval<user_state_t<Reducer>&>(), std::declval<user_state_t<Reducer>>())),
                decltype(std::declval<const Reducer&>().finish(
                    std::declval<user_state_t<Reducer>>(), Index()))>> = true;

/// A user's reducer, which takes one value at a time.
template <class Reducer>
struct UserFormula {
  using State = user_state_t<Reducer>;
  Reducer reducer;

  METRIKOS_INLINE State identity() const { return reducer.identity(); }

  template <class Batch>
  METRIKOS_INLINE State of(const Batch& batch) const {
    State state = identity();
    batch.for_each(
        [&](const auto& item, int j) { reducer.add(state, item.value(), batch.index(j)); });
    return state;
  }

  METRIKOS_INLINE void merge(State& state, const State& other) const {
    reducer.merge(state, other);
  }

  METRIKOS_INLINE auto finish(const State& state, double count) const {
    return reducer.finish(state, Index(count));
  }
};

/// `Formula`, for items with a mask: it keeps the count that the shape cannot give.
template <class Formula>
struct Counting {
  struct State {
    typename Formula::State inner;
    Compensated count;
  };

  Formula formula;

  METRIKOS_INLINE State identity() const { return {formula.identity(), {0, 0}}; }

  template <class Batch>
  METRIKOS_INLINE State of(const Batch& batch) const {
    return {formula.of(batch), {batch.count(), 0}};
  }

  METRIKOS_INLINE void merge(State& state, const State& other) const {
    formula.merge(state.inner, other.inner);
    state.count.add(other.count);
  }

  METRIKOS_INLINE auto finish(const State& state, double /*count*/) const {
    return formula.finish(state.inner, state.count.value());
  }
};

template <class Formula>
inline constexpr bool needs_small_batches<Counting<Formula>> = needs_small_batches<Formula>;

template <class Formula>
using result_t = decltype(std::declval<const Formula&>().finish(
    std::declval<const typename Formula::State&>(), 0.0));

}  // namespace metrikos::detail
METRIKOS_IEEE_END
