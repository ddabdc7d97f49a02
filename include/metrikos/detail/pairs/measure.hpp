// The distance of one pair by one thread, in the order in which the register tiles add.
#pragma once

#include <metrikos/detail/backend/packet.hpp>
#include <metrikos/detail/pairs/cascade.hpp>
#include <metrikos/detail/pairs/normalise.hpp>
#include <metrikos/detail/pairs/rescue.hpp>
#include <metrikos/metrics/integers.hpp>
#include <metrikos/metrics/one_copy.hpp>
#include <metrikos/metrics/periodic.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// A point whose coordinate k is `function(k)`.
template <class Function>
struct ComputedPoint {
  Function function;

  METRIKOS_INLINE auto operator[](Index k) const { return function(k); }
};

template <class Function>
METRIKOS_INLINE ComputedPoint<Function> computed_point(const Function& function) {
  return {function};
}

/// A row that a GPU reads in 16-byte loads, if its address allows.
template <class T>
class WideRow {
 public:
  METRIKOS_INLINE explicit WideRow(const Vector<const T>& row)
      : row_(row),
        is_aligned_(row.stride == 1 && reinterpret_cast<std::uintptr_t>(row.data) % 16 == 0) {}

  METRIKOS_INLINE T operator[](Index k) const { return row_[k]; }

  /// Coordinates k to k + 3, where k is a multiple of four.
  METRIKOS_INLINE Packet<T, 4> four(Index k) const {
    Packet<T, 4> values;
    constexpr int lanes = 16 / int(sizeof(T));
    if (in_gpu_code && is_aligned_) {
      METRIKOS_UNROLL
      for (int own = 0; own < 4; ++own)
        values.lane[own] = Bundle<T, lanes>::at(row_.data + k + own / lanes * lanes)[own % lanes];
    } else {
      METRIKOS_UNROLL
      for (int own = 0; own < 4; ++own) values.lane[own] = row_[k + own];
    }
    return values;
  }

 private:
  Vector<const T> row_;
  bool is_aligned_;
};

/// An element as the type that a formula takes.
template <class T, class Element>
METRIKOS_INLINE T as_coordinate(const Element& element) {
  return T(number_t<canonical_t<Element>>(element));
}

/// `of_run(first, length)` gives the Cells of states of one run of coordinates.
template <class Formula, class OfRun>
METRIKOS_INLINE auto merged_runs(const Formula& formula, Index d, const OfRun& of_run) {
  Cascade<decltype(of_run(0, 0))> cascade{};
  for (Index run = 0;; ++run) {
    const Index left = d - run * run_length;
    auto states = of_run(run * run_length, left < run_length ? int(left) : run_length);
    if (run > 0 || left > run_length)
      cascade.carry(formula, states, run, left <= run_length, states);
    if (left <= run_length) return states;
  }
}

template <class T, class Formula, class U, class V>
METRIKOS_INLINE state_t<Formula, T> state_of(const Formula& formula, const U& u, const V& v,
                                             Index d) {
  using Single = Cells<state_t<Formula, T>, 1, 1>;
  const auto state_of_run = [&](Index first, int length) METRIKOS_INLINE_LAMBDA {
    Single single{};
    int own = 0;
    if constexpr (in_gpu_code && std::is_same_v<U, WideRow<T>> && !has_long_step<Formula>) {
      for (; own + 16 <= length; own += 16) {
        Packet<T, 4> us[4];
        Packet<T, 4> vs[4];
        METRIKOS_UNROLL
        for (int part = 0; part < 4; ++part) {
          us[part] = u.four(first + own + 4 * part);
          vs[part] = v.four(first + own + 4 * part);
        }
        METRIKOS_UNROLL
        for (int k = 0; k < 16; ++k) {
          step(formula, single.at[0][0], us[k / 4].lane[k % 4], vs[k / 4].lane[k % 4],
               first + own + k);
        }
      }
    }
    for (; own < length; ++own) {
      const Index k = first + own;
      step(formula, single.at[0][0], as_coordinate<T>(u[k]), as_coordinate<T>(v[k]), k);
    }
    return single;
  };
  if (d <= 4) {  // A loop would cost more than these do.
    state_t<Formula, T> state{};
    METRIKOS_UNROLL
    for (int k = 0; k < 4; ++k) {
      if (k < d) step(formula, state, as_coordinate<T>(u[k]), as_coordinate<T>(v[k]), k);
    }
    return state;
  }
  return merged_runs(formula, d, state_of_run).at[0][0];
}

/// For a pair whose state, with coordinates of type T, is not in range.
template <class T, class Formula, class U, class V>
KOKKOS_FUNCTION double rescued(const Formula& formula, const U& u, const V& v, Index d) {
  [[maybe_unused]] const auto scaled = [&](const auto& point, double scale) {
    return computed_point([&point, &formula, scale](Index k) {
      return as_coordinate<double>(point[k]) * (formula.weight(k) == 0 ? 0 : scale);
    });
  };
  if constexpr (is_whole<T>) {
    const auto gap = [&](Index k) { return double(whole_gap(T(u[k]), T(v[k]))); };
    return rescued_power_sum(formula, computed_point(gap),
                             computed_point([](Index) { return 0.0; }), d);
  } else if constexpr (is_power_sum<Formula>) {
    if constexpr (std::is_same_v<T, float> && !has_long_step<Formula>) {
      double wide = 0;  // It holds a float's small powers.
      METRIKOS_DEVICE_UNROLL(1)
      for (Index k = 0; k < d; ++k)
        step(formula, wide, as_coordinate<double>(u[k]), as_coordinate<double>(v[k]), k);
      if (wide == 0 || formula.in_range(wide)) return formula.finish(wide, d);
    }
    return rescued_power_sum(formula, scaled(u, 1), scaled(v, 1), d);
  } else {  // A ratio, which is the same at any scale.
    state_t<Formula, double> state{};
    METRIKOS_DEVICE_UNROLL(1)
    for (int attempt = 0; attempt <= 4; ++attempt) {
      const bool overflows = !(state.part + state.total <= Float<double>::max);
      const double scale = power_of_two(250 * (overflows ? -attempt : attempt));
      const auto next = state_of<double>(formula, scaled(u, scale), scaled(v, scale), d);
      if (formula.in_range(next)) return formula.finish(next, d);
      if (attempt == 0) state = next;
    }
    return formula.finish(state, d);
  }
}

/// u - v, or its minimum image, for up to three coordinates.
template <class T, class Formula, class U, class V>
METRIKOS_INLINE Triple gap_of([[maybe_unused]] const Formula& formula, const U& u, const V& v,
                              Index d) {
  if constexpr (is_periodic<Formula>) {
    const auto prepared = [&](const auto& point) {
      return formula.prepared(computed_point([&](Index k) { return as_coordinate<T>(point[k]); }),
                              d);
    };
    return formula.lattice.gap(prepared(u), prepared(v));
  } else {
    const auto along = [&](int k) { return k < d ? double(u[k]) - double(v[k]) : 0; };
    return {along(0), along(1), along(2)};
  }
}

template <class T, class Formula, class U, class V>
METRIKOS_INLINE auto measure_directly(const Formula& formula, const U& u, const V& v, Index d) {
  if constexpr (is_periodic<Formula>) {
    const Triple gap = gap_of<T>(formula, u, v, d);
    const auto state = formula.template state_of<T>(gap, int(d));
    if constexpr (may_need_rescue<decltype(formula.formula)>) {
      if (!formula.formula.in_range(state))
        return T(rescued_power_sum(formula.formula, gap, Triple{0, 0, 0}, d));
    }
    return T(formula.formula.finish(state, d));
  } else {
    const auto state = state_of<T>(formula, u, v, d);
    if constexpr (may_need_rescue<Formula>) {
      using Distance = decltype(formula.finish(state, d));
      if (!formula.in_range(state)) return Distance(rescued<T>(formula, u, v, d));
    }
    return formula.finish(state, d);
  }
}

/// Each point is anything with an operator[]. The formula takes coordinates of type T.
template <class T, class Formula, class U, class V>
METRIKOS_INLINE auto measure(const Formula& formula, const U& u, const V& v, Index d) {
  if constexpr (is_normalised<Formula>) {
    return measure_directly<T>(formula.formula, NormalisedRow<T, Formula, U>(formula, u, d),
                               NormalisedRow<T, Formula, V>(formula, v, d), d);
  } else if constexpr (is_symmetric<Formula>) {
    return measure_directly<T>(formula, u, v, d);
  } else {
#ifdef METRIKOS_MAY_HAVE_LOOSE_MATH
    if (caller_has_loose_math()) return measure_directly<T>(in_one_copy(formula), u, v, d);
#endif
    return unfused([&]() METRIKOS_INLINE_LAMBDA { return measure_directly<T>(formula, u, v, d); });
  }
}

/// Formulas that round alike in any loop, and whose steps are few.
template <class Formula>
inline constexpr bool can_measure_together =
    is_symmetric<Formula> && !is_periodic<Formula> && !has_long_step<Formula>;

/// `measure` from u to each `point(c)`, at once. Returns false if one of them needs rescue.
template <class T, class Formula, class U, class Point, class Distance, int Count>
METRIKOS_INLINE bool measure_together(const Formula& formula, const U& u, const Point& point,
                                      Index d, Distance (&distances)[Count]) {
  using States = Cells<state_t<Formula, T>, 1, Count>;
  const auto of_run = [&](Index first, int length) METRIKOS_INLINE_LAMBDA {
    States states{};
    for (int own = 0; own < length; ++own) {
      const Index k = first + own;
      METRIKOS_UNROLL
      for (int c = 0; c < Count; ++c) step(formula, states.at[0][c], u[k], point(c)[k], k);
    }
    return states;
  };
  States states = d <= run_length ? of_run(0, int(d)) : merged_runs(formula, d, of_run);
  bool all_in_range = true;
  METRIKOS_UNROLL
  for (int c = 0; c < Count; ++c) {
    if constexpr (may_need_rescue<Formula>) all_in_range &= formula.in_range(states.at[0][c]);
    distances[c] = Distance(formula.finish(states.at[0][c], d));
  }
  return all_in_range;
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
