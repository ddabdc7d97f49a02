// A fold in a host's SIMD lanes, in loops of the shape that compilers vectorise.
#pragma once

#include <algorithm>
#include <type_traits>

#include <metrikos/detail/backend/packet.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// Several sums that one pass makes.
template <int Count>
struct Sums {
  double of[Count];

  METRIKOS_INLINE void operator+=(const Sums& other) {
    METRIKOS_UNROLL
    for (int i = 0; i < Count; ++i) of[i] += other.of[i];
  }

  METRIKOS_INLINE Sums operator+(Sums other) const {
    other += *this;
    return other;
  }
};

template <class T>
METRIKOS_INLINE T pick(bool condition, const T& a, const T& b) {
  if constexpr (std::is_integral_v<T> || std::is_same_v<T, float> || std::is_same_v<T, double>) {
    return select(condition, a, b);
  } else {
    return condition ? a : b;
  }
}

template <int Count>
METRIKOS_INLINE Sums<Count> pick(bool condition, Sums<Count> a, const Sums<Count>& b) {
  METRIKOS_UNROLL
  for (int i = 0; i < Count; ++i) a.of[i] = select(condition, a.of[i], b.of[i]);
  return a;
}

template <class T, int Lanes>
struct LaneValues {
  static constexpr int part_bytes = sizeof(T);
  T values[Lanes];

  METRIKOS_INLINE T get(int lane) const { return values[lane]; }
  METRIKOS_INLINE void set(int lane, const T& value) { values[lane] = value; }
};

/// Each sum has vectors of its own.
template <int Count, int Lanes>
struct LaneValues<Sums<Count>, Lanes> {
  static constexpr int part_bytes = sizeof(double);
  double values[Count][Lanes];

  METRIKOS_INLINE Sums<Count> get(int lane) const {
    Sums<Count> sums;
    METRIKOS_UNROLL
    for (int i = 0; i < Count; ++i) sums.of[i] = values[i][lane];
    return sums;
  }

  METRIKOS_INLINE void set(int lane, const Sums<Count>& sums) {
    METRIKOS_UNROLL
    for (int i = 0; i < Count; ++i) values[i][lane] = sums.of[i];
  }
};

/// Calls `visit(lane)` in loops that are each one turn of vectors of `Width`. The lanes of a longer
/// loop would not stay in registers.
template <int Lanes, int Width, class Visit>
METRIKOS_HOST_INLINE void for_lanes(const Visit& visit) {
  constexpr int turn = std::min(Lanes, Width);
  METRIKOS_UNROLL
  for (int first = 0; first < Lanes; first += Width) {
    METRIKOS_VECTORIZE
    for (int lane = 0; lane < turn; ++lane) visit(first + lane);
  }
}

template <int Count, class Values, class Combine>
METRIKOS_HOST_INLINE auto joined_lanes(const Values& lanes, const Combine& combine) {
  if constexpr (Count == 2) {
    return combine(lanes.get(0), lanes.get(1));
  } else {
    constexpr int width = host_vector_bytes / std::min(Values::part_bytes, 8);
    LaneValues<decltype(lanes.get(0)), Count / 2> half;
    for_lanes<Count / 2, width>([&](int lane) METRIKOS_INLINE_LAMBDA {
      half.set(lane, combine(lanes.get(lane), lanes.get(lane + Count / 2)));
    });
    return joined_lanes<Count / 2>(half, combine);
  }
}

/// Combines `term(j)` for each j below `size`, which is at least `Lanes`. A term reads
/// numbers of `OperandBytes`.
template <int Lanes, int OperandBytes, class Term, class Combine>
METRIKOS_HOST_INLINE auto fold_in_lanes(int size, const Term& term, const Combine& combine) {
  using Result = decltype(term(0));
  using Values = LaneValues<Result, Lanes>;
  constexpr int narrowest = std::min(OperandBytes, Values::part_bytes);
  constexpr int width = host_vector_bytes / (narrowest < 4 ? narrowest : narrowest < 8 ? 4 : 8);
  Values lanes;
  for_lanes<Lanes, width>([&](int lane) METRIKOS_INLINE_LAMBDA { lanes.set(lane, term(lane)); });
  int done = Lanes;
  for (; done + Lanes <= size; done += Lanes) {
    for_lanes<Lanes, width>([&](int lane) METRIKOS_INLINE_LAMBDA {
      lanes.set(lane, combine(lanes.get(lane), term(done + lane)));
    });
  }
  Result result = joined_lanes<Lanes>(lanes, combine);
  if (done == size) return result;
  Result rest = term(done);
  while (++done < size) rest = combine(rest, term(done));
  return combine(result, rest);
}

/// The sum of `term(j)` for each j below `size`, which is at most 192. A term reads numbers of type
/// T.
template <class T, class Term>
METRIKOS_HOST_INLINE auto streamed_sum(int size, const Term& term) {
  using Sum = decltype(term(0));
  constexpr int lanes = 16;
  if (size >= lanes)
    return fold_in_lanes<lanes, sizeof(T)>(size, term, [](Sum a, Sum b) { return a + b; });
  Sum sum = 0;
  for (int j = 0; j < size; ++j) sum += term(j);
  return sum;
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
