// Feeds a line's items to a formula, a batch at a time.
#pragma once

#include <metrikos/detail/reduce/sources.hpp>
#include <metrikos/reducers/batch.hpp>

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
    const State next = formula_.of(Batch<Items, Indices, Kind, Size, Lanes>{items, indices, size});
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

/// The host's way: each lane takes one stretch, in batches that a compiler can vectorise.
struct VectorWalk {
  template <class Formula, class AnyLine>
  static METRIKOS_INLINE void add(Accumulator<Formula>& total, AnyLine line, Index length,
                                  Lane lane) {
    if (lane.count > 1) {
      const Index share = ceil_div<Index>(length, lane.count);
      const Index first = Lesser{}(share * lane.number, length);
      line.advance(first);
      length = Lesser{}(share, length - first);
    }
    if (length >= batch_size) length = add_whole_batches(total, line, length);
    if (length > 0) total.template add<Fold::looped, batch_size, 1>(line, line, int(length));
  }

 private:
  /// These return how many items are left.
  template <int Size, int Lanes, class Formula, class AnyLine>
  static METRIKOS_INLINE Index add_batches(Accumulator<Formula>& total, AnyLine& line,
                                           Index length) {
    for (; length >= Size; length -= Size) {
      total.template add<Fold::whole, Size, Lanes>(line, line);
      line.advance(Size);
    }
    return length;
  }

  template <class Formula, class Source>
  static METRIKOS_INLINE Index add_whole_batches(Accumulator<Formula>& total, Line<Source>& line,
                                                 Index length) {
    if (!line.is_adjacent()) return add_batches<batch_size, 1>(total, line, length);
    Line<Source, true> adjacent{line.source, line.first, line.step};
    length = add_batches<64, 8>(total, adjacent, length);
    length = add_batches<32, 8>(total, adjacent, length);
    length = add_batches<batch_size, 8>(total, adjacent, length);
    line.first = adjacent.first;
    return length;
  }

  template <class Formula, class Source>
  static METRIKOS_INLINE Index add_whole_batches(Accumulator<Formula>& total,
                                                 PickedLine<Source>& line, Index length) {
    return add_batches<batch_size, 1>(total, line, length);
  }
};

}  // namespace metrikos::detail
