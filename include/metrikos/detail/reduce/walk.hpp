// Feeds a line's items to a formula, a batch at a time.
#pragma once

#include <metrikos/detail/backend/simd.hpp>
#include <metrikos/detail/reduce/sources.hpp>
#include <metrikos/reducers/batch.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// So many loads are in flight before a GPU thread uses the first.
inline constexpr int batch_size = 16;

/// A formula's state, as batches arrive.
template <class Formula>
class Accumulator {
 public:
  using State = typename Formula::State;

  METRIKOS_INLINE explicit Accumulator(const Formula& formula)
      : formula_(formula), state_(formula.identity()) {}

  METRIKOS_INLINE const State& state() const { return state_; }

  template <Fold Kind, int Size, int Lanes, class Items, class Indices>
  METRIKOS_INLINE void add(const Items& items, const Indices& indices, int size = Size) {
    State next = formula_.of(Batch<Items, Indices, Kind, Size, Lanes>{items, indices, size});
    if (is_empty_) {  // Short rows are a single batch, and would feel a merge.
      state_ = next;
    } else {
      formula_.merge(state_, next);
    }
    is_empty_ = false;
  }

  /// Loads the line's first `size` items into registers, and then adds them.
  template <Fold Kind, class AnyLine>
  METRIKOS_INLINE void load_and_add(const AnyLine& line, int size = batch_size) {
    decltype(line[0]) items[batch_size]{};
    METRIKOS_UNROLL
    for (int j = 0; j < batch_size; ++j) {
      if (Kind == Fold::whole || j < size) items[j] = line[j];
    }
    add<Kind, batch_size, 2>(items, line, size);
  }

 private:
  const Formula& formula_;
  State state_;
  bool is_empty_ = true;
};

/// A thread's place among those that share a line.
struct Lane {
  int number = 0;
  int count = 1;
};

/// The GPU's way: lanes take turns, so that neighbours read neighbouring items.
struct LaneWalk {
  template <class Formula, class AnyLine>
  static METRIKOS_INLINE void add(Accumulator<Formula>& total, AnyLine line, Index length,
                                  Lane lane) {
    line.advance(lane.number);
    line.take_every(lane.count);
    Index ahead = length - lane.number;
    METRIKOS_DEVICE_UNROLL(1)
    for (; ahead > (batch_size - 1) * lane.count; ahead -= batch_size * lane.count) {
      total.template load_and_add<Fold::whole>(line);
      line.advance(batch_size);
    }
    if (ahead > 0) {
      total.template load_and_add<Fold::guarded>(line, int(ceil_div<unsigned>(ahead, lane.count)));
    }
  }
};

/// The host's way: each lane takes one stretch, in long batches that a compiler can vectorise.
struct VectorWalk {
  template <class Formula, class Item>
  static constexpr int longest_batch = needs_small_batches<Formula> ? 64 : 12 * stream_lanes<Item>;

  /// With `prefetches`, it asks memory for what follows an adjacent line's items.
  template <class Formula, class AnyLine>
  static METRIKOS_INLINE void add(Accumulator<Formula>& total, AnyLine line, Index length,
                                  Lane lane, bool prefetches = true) {
    if (lane.count > 1) {
      const Index share = ceil_div<Index>(length, lane.count);
      const Index first = Lesser{}(share * lane.number, length);
      line.advance(first);
      length = Lesser{}(share, length - first);
    }
    constexpr int longest = longest_batch<Formula, decltype(line[0])>;
    while (length > 0) {
      const auto size = int(Lesser{}(length, Index{longest}));
      add_batch(total, line, size, prefetches);
      line.advance(size);
      length -= size;
    }
  }

 private:
  static constexpr Index bytes_ahead = 2048;

  template <class Item, class Formula, class Items, class Indices>
  static METRIKOS_INLINE void fold(Accumulator<Formula>& total, const Items& items,
                                   const Indices& indices, int size) {
    total.template add<Fold::streamed, longest_batch<Formula, Item>, stream_lanes<Item>>(
        items, indices, size);
  }

  template <class Formula, class Source>
  static METRIKOS_INLINE void add_batch(Accumulator<Formula>& total, const Line<Source>& line,
                                        int size, [[maybe_unused]] bool prefetches) {
    if constexpr (is_plain<Source>) {
      using T = decltype(line[0].element);
      Uninitialized<T, longest_batch<Formula, Item<T>>> copy;
      const T* first = line.source.data + line.first.of[0];
      if (!line.is_adjacent()) {
        for (int j = 0; j < size; ++j) copy.data()[j] = line[j].element;
        first = copy.data();
      } else if (prefetches) {
        prefetch_on_host(first, bytes_ahead, size * Index(sizeof(T)));
      }
      if constexpr (std::is_same_v<T, Half>) {  // Once, for all of a formula's passes.
        float wide[longest_batch<Formula, Item<T>>];
        Binary16::widen_all(first, size, wide);
        fold<Item<T>>(total, AdjacentItems<float>{wide}, line, size);
      } else {
        fold<Item<T>>(total, AdjacentItems<T>{first}, line, size);
      }
    } else if (line.is_adjacent()) {
      fold<item_t<Source>>(total, Line<Source, true>{line.source, line.first, line.step}, line,
                           size);
    } else {
      add_one_by_one(total, line, size);
    }
  }

  template <class Formula, class Source>
  static METRIKOS_INLINE void add_batch(Accumulator<Formula>& total, const PickedLine<Source>& line,
                                        int size, bool /*prefetches*/) {
    add_one_by_one(total, line, size);
  }

  template <class Formula, class AnyLine>
  static METRIKOS_INLINE void add_one_by_one(Accumulator<Formula>& total, AnyLine line, int size) {
    constexpr int longest = 48;
    for (; size > 0; size -= longest) {
      total.template add<Fold::looped, longest, 4>(line, line, Lesser{}(size, +longest));
      if (size > longest) line.advance(longest);
    }
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
