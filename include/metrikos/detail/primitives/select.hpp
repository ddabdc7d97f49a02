// What a squad does with a list: find its k-th value, and drop some.
#pragma once

#include <cstdint>

#include <metrikos/core/descriptors.hpp>
#include <metrikos/core/folds.hpp>
#include <metrikos/detail/backend/squad.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// The least of `at(0)` to `at(count - 1)`, or `none` if that is less.
template <class Value, class At>
METRIKOS_INLINE Value least_of(const Squad& squad, Index count, const At& at, Value none) {
  for (Index place = squad.lane(); place < count; place += squad.size())
    none = Lesser{}(none, at(place));
  return squad.merged(none, Lesser{});
}

/// The k-th smallest, from 1, of `at(0)` to `at(count - 1)`. These all differ, and lie strictly
/// between `low` and `high`, and there are at most 2^31.
///
/// It is quickselect without moves: a pass ranks one pivot, and draws the next on either side.
template <class Value, class At>
METRIKOS_INLINE Value kth_of(const Squad& squad, Index count, Index k, const At& at, Value low,
                             Value high) {
  if (k == 1) return least_of(squad, count, at, high);

  // Each place holds a ticket, and the lowest wins the draw. Multiplying by one of these undoes
  // multiplying by the other.
  constexpr unsigned to_ticket = 0x9e3779b9;
  constexpr unsigned to_place = 0x144cbc89;
  static_assert(to_ticket * to_place == 1);

  for (Value pivot = at(0);;) {
    unsigned rank = 0;
    unsigned lower_draw = ~0U;
    unsigned upper_draw = ~0U;
    METRIKOS_DEVICE_UNROLL(4)
    for (unsigned place = squad.lane(); place < unsigned(count); place += squad.size()) {
      const Value value = at(place);
      rank += value < pivot ? 1 : 0;
      const unsigned ticket = place * to_ticket;
      lower_draw = Lesser{}(lower_draw, ((low < value) & (value < pivot)) ? ticket : ~0U);
      upper_draw = Lesser{}(upper_draw, ((pivot < value) & (value < high)) ? ticket : ~0U);
    }
    rank = 1 + squad.sum(rank);
    if (rank == k) return pivot;
    low = rank < k ? pivot : low;
    high = rank < k ? high : pivot;
    pivot = at(squad.min(rank < k ? upper_draw : lower_draw) * to_place);
  }
}

/// At least the k-th smallest of `count` floats, and barely more unless that is negative. Counting
/// suits a host's vector units.
inline float about_kth_of(const float* values, int count, Index k) {
  constexpr std::int32_t last_digits = 0xff;
  std::int32_t bits = 0;
  for (std::int32_t digit = 1 << 30; digit > last_digits; digit /= 2) {
    int below = 0;
    for (int i = 0; i < count; ++i)
      below += bit_cast<std::int32_t>(values[i]) < (bits | digit) ? 1 : 0;
    bits |= below < k ? digit : 0;
  }
  return bit_cast<float>(bits | last_digits);
}

/// Copies the values of a list that are `wanted` to `to`, in order, and returns how many there
/// were. `to` may be the list.
template <class Value, class Wanted>
METRIKOS_INLINE Index keep_if(const Squad& squad, const Value* list, Index count,
                              const Wanted& wanted, Value* to) {
  constexpr int at_once = in_gpu_code ? 4 : 1;  // So that the loads overlap.
  Index kept = 0;
  for (Index first = 0; first < count; first += at_once * squad.size()) {
    const auto place_of = [&](int turn) { return first + turn * squad.size() + squad.lane(); };
    Value values[at_once];
    METRIKOS_UNROLL
    for (int turn = 0; turn < at_once; ++turn)
      values[turn] = list[Lesser{}(place_of(turn), count - 1)];
    squad.barrier();
    METRIKOS_UNROLL
    for (int turn = 0; turn < at_once; ++turn) {
      const bool stays = place_of(turn) < count && wanted(values[turn]);
      const Squad::Votes votes = squad.count(stays);
      if (stays) to[kept + votes.before] = values[turn];
      kept += votes.total;
    }
  }
  squad.barrier();
  return kept;
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
