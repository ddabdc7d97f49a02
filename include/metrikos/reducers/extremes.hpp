// Minima and maxima. NaN beats every number, and the lowest index settles a tie.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include <metrikos/detail/backend/floating.hpp>
#include <metrikos/reducers/batch.hpp>

namespace metrikos::detail {

template <class Value, bool IsMax>
struct Extreme {
  using State = Value;
  using Limits = std::numeric_limits<Value>;

  static constexpr Value highest = Limits::has_infinity ? Limits::infinity() : Limits::max();
  static constexpr Value lowest = Limits::has_infinity ? Value(0 - highest) : Limits::lowest();
  static constexpr Value worst = IsMax ? lowest : highest;
  static constexpr Value of_nothing = Limits::has_quiet_NaN ? Limits::quiet_NaN() : worst;

  METRIKOS_INLINE State identity() const { return worst; }

  template <class Batch>
  METRIKOS_INLINE State of(const Batch& batch) const {
    return batch.fold(
        identity(), [](const auto& item, int /*j*/) { return item.value(); },
        [](Value a, Value b) { return better(a, b); });
  }

  METRIKOS_INLINE void merge(State& state, State other) const { state = better(state, other); }
  METRIKOS_INLINE Value finish(State state, double count) const {
    return count == 0 ? of_nothing : state;
  }

  static METRIKOS_INLINE Value better(Value a, Value b) {
    return IsMax ? max_or_nan(a, b) : min_or_nan(a, b);
  }
};

/// An extreme and where it is. The index is -1 if there were no values.
template <class Value>
struct Located {
  Value value;
  Index index;
};

template <class Value, bool IsMax>
struct LocatedExtreme {
  using State = Located<Value>;
  using Plain = Extreme<Value, IsMax>;

  METRIKOS_INLINE State identity() const { return {Plain::worst, -1}; }

  template <class Batch>
  METRIKOS_INLINE State of(const Batch& batch) const {
    constexpr int nowhere = 255;
    Value best;
    int place;
    if constexpr (std::is_integral_v<Value> && sizeof(Value) <= 2) {
      // With its place in the low byte, a small integer needs one pass. Negating the key instead of
      // the place would be shorter, but CUDA 13.0 then gives wrong results.
      constexpr int flip = IsMax ? nowhere : 0;
      const auto key = [](const auto& item, int j) { return int(item.value()) * 256 + (j ^ flip); };
      const int winner =
          IsMax ? batch.fold(INT32_MIN, key, Greater{}) : batch.fold(INT32_MAX, key, Lesser{});
      best = Value(winner >> 8);
      place = (winner & 255) ^ flip;
    } else {
      best = Plain{}.of(batch);
      const auto place_if_best = [&](const auto& item, int j) {
        if constexpr (in_gpu_code) {
          return (item.value() == best) | is_nan(item.value()) ? j : nowhere;
        } else {  // A host would mispredict a branch.
          return j | ((int((item.value() == best) | is_nan(item.value())) - 1) & nowhere);
        }
      };
      place = batch.fold(int{nowhere}, place_if_best, Lesser{});
    }
    return place == nowhere ? identity() : State{best, batch.index(place)};
  }

  METRIKOS_INLINE void merge(State& state, const State& other) const {
    const Value best = Plain::better(state.value, other.value);
    // As unsigned numbers, every index comes before -1.
    const auto claim = [&](const State& side) {
      return std::uint64_t(side.index) |
             (std::uint64_t((side.value == best) | is_nan(side.value)) - 1);
    };
    state = {best, Index(Lesser{}(claim(state), claim(other)))};
  }

  METRIKOS_INLINE State finish(const State& state, double /*count*/) const {
    return {state.index < 0 ? Plain::of_nothing : state.value, state.index};
  }
};

}  // namespace metrikos::detail
