// Minima and maxima. NaN beats every number, and the lowest index settles a tie.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include <metrikos/detail/backend/floating.hpp>
#include <metrikos/reducers/batch.hpp>

METRIKOS_IEEE_BEGIN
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
    constexpr int place_bits = Batch::most_items < 256 ? 8 : 12;
    constexpr int nowhere = (1 << place_bits) - 1;
    Value best;
    int place;
    if constexpr (std::is_integral_v<Value> && sizeof(Value) <= 2) {
      // With its place in the low bits, a small integer needs one pass. Negating the key instead of
      // the place would be shorter, but CUDA 13.0 then gives wrong results.
      constexpr int flip = IsMax ? nowhere : 0;
      const auto key = [](const auto& item, int j) {
        return int(item.value()) * (nowhere + 1) + (j ^ flip);
      };
      const int winner =
          IsMax ? batch.fold(INT32_MIN, key, Greater{}) : batch.fold(INT32_MAX, key, Lesser{});
      best = Value(winner >> place_bits);
      place = (winner & nowhere) ^ flip;
    } else if constexpr (in_gpu_code) {
      best = Plain{}.of(batch);
      const auto place_if_best = [&](const auto& item, int j) {
        return (item.value() == best) | is_nan(item.value()) ? j : nowhere;
      };
      place = batch.fold(int{nowhere}, place_if_best, Lesser{});
    } else {
      // A host's quick maximum may lose a NaN, so the second pass ranks NaN before the best.
      best = batch.fold(
          Plain::worst, [](const auto& item, int /*j*/) { return item.value(); },
          std::conditional_t<IsMax, Greater, Lesser>{});
      const auto rank = [&](const auto& item, int j) {
        const bool is_worse = IsMax ? item.value() < best : best < item.value();
        return unsigned(j) | -unsigned(is_worse) |
               (-unsigned(!is_nan(item.value())) & (nowhere + 1));
      };
      const unsigned winner = batch.fold(~0U, rank, Lesser{});
      best = select(winner <= nowhere, Plain::of_nothing, best);
      place = int(winner & nowhere);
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
METRIKOS_IEEE_END
