#pragma once

#include <cmath>

#include <metrikos/reducers/arithmetic.hpp>
#include <metrikos/reducers/moments.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// The variance or standard deviation to a float's precision, in one pass and without divisions.
///
/// It sums deviations from some origin, and their squares. That can cancel by as much as the number
/// of values since the origin was last the mean, and a double has 29 bits to spare for it.
struct ShiftedSpread {
  struct State {
    Index count;
    double origin;
    double sum;
    double squares;
  };

  double ddof;
  bool take_root;

  METRIKOS_INLINE State identity() const { return {}; }

  template <class Batch>
  METRIKOS_INLINE State of(const Batch& batch) const {
    const double origin = heaviest_value(batch);
    const auto powers = [&](const auto& item, int /*j*/) {
      const double deviation = item.value() - origin;
      return Sums<2>{{deviation, deviation * deviation}};
    };
    Sums<2> sums = batch.fold(Sums<2>{}, powers, Plus{});
    return {int(batch.count()), origin, sums.of[0], sums.of[1]};
  }

  METRIKOS_INLINE void merge(State& state, State other) const {
    if (other.count == 0) return;
    if (state.count == 0) state.origin = other.origin;
    move_origin(other, state.origin);
    const bool is_due = (state.count ^ (state.count + other.count)) >= recentring_period;
    state = {state.count + other.count, state.origin, state.sum + other.sum,
             state.squares + other.squares};
    if (is_due) move_origin(state, state.origin + state.sum / double(state.count));
  }

  METRIKOS_INLINE double finish(const State& state, double count) const {
    const double squares = state.squares - state.sum * state.sum * (1 / count);
    const double variance =
        count > 0 && count > ddof ? squares * (1 / (count - ddof)) : Float<double>::nan;
    return take_root ? std::sqrt(variance) : variance;
  }

 private:
  static constexpr Index recentring_period = 4096;

  static METRIKOS_INLINE void move_origin(State& state, double origin) {
    const double shift = state.origin - origin;
    const double sum = state.sum + double(state.count) * shift;
    state = {state.count, origin, sum, state.squares + shift * (state.sum + sum)};
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
