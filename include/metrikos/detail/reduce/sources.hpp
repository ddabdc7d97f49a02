// Where a reduction's items come from. A source reads `operands` arrays, each at its own offset.
#pragma once

#include <type_traits>

#include <metrikos/core/grid.hpp>
#include <metrikos/reducers/batch.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

template <class T>
struct Elements {
  static constexpr int operands = 1;
  const T* data;

  METRIKOS_INLINE Item<T> load(const Index* offsets) const { return {data[offsets[0]]}; }
};

template <class T>
struct AdjacentItems {
  const T* first;

  METRIKOS_INLINE Item<T> operator[](int j) const { return {first[j]}; }
};

/// Such a source can be moved in packets.
template <class Source>
inline constexpr bool is_plain = false;
template <class T>
inline constexpr bool is_plain<Elements<T>> = true;

template <class Source>
using item_t = decltype(std::declval<const Source&>().load(nullptr));

template <class Values, class Weights>
struct WeightedElements {
  static constexpr int operands = Values::operands + Weights::operands;
  Values values;
  Weights weights;

  METRIKOS_INLINE auto load(const Index* offsets) const {
    const auto element = values.load(offsets).element;
    const auto weight = weights.load(offsets + Values::operands).value();
    return Item<std::decay_t<decltype(element)>, std::decay_t<decltype(weight)>>{element, weight};
  }
};

/// Gives NaN a weight of 0.
template <class Source>
struct WithoutNaN {
  static constexpr int operands = Source::operands;
  Source source;

  METRIKOS_INLINE auto load(const Index* offsets) const {
    auto item = source.load(offsets);
    if constexpr (is_masked<decltype(item)>) {
      if (is_nan(item.value())) item.weight = 0;
      return item;
    } else {
      return Item<decltype(item.element), bool>{item.element, !is_nan(item.value())};
    }
  }
};

/// After a source's own offsets come those of an item's index, and of up to two outputs.
template <class Source>
struct Slots {
  static constexpr int index = Source::operands;
  static constexpr int first_output = index + 1;
  static constexpr int count = first_output + 2;
};

template <class Source>
using SourceOffsets = Offsets<Slots<Source>::count>;

/// A source's items at evenly spaced offsets. If `Adjacent`, every operand's stride is 1.
template <class Source, bool Adjacent = false>
struct Line {
  const Source& source;
  SourceOffsets<Source> first;
  SourceOffsets<Source> step;

  METRIKOS_INLINE auto operator[](int j) const {
    Index offsets[Source::operands];
    METRIKOS_UNROLL
    for (int i = 0; i < Source::operands; ++i)
      offsets[i] = first.of[i] + (Adjacent ? j : j * step.of[i]);
    return source.load(offsets);
  }

  METRIKOS_INLINE Index index(int j) const { return first.plus(j, step).of[Slots<Source>::index]; }

  METRIKOS_INLINE void advance(Index count) { first = first.plus(count, step); }
  METRIKOS_INLINE void take_every(int nth) { step = step.times(nth); }

  METRIKOS_INLINE bool is_adjacent() const {
    bool adjacent = true;
    for (int i = 0; i < Source::operands; ++i) adjacent &= step.of[i] == 1;
    return adjacent;
  }
};

/// A line's items, with its last in place of any later one.
template <class AnyLine>
struct Clamped {
  const AnyLine& line;
  int last;

  METRIKOS_INLINE auto operator[](int j) const { return line[Lesser{}(j, last)]; }
};

/// The items of a line at a list of positions.
template <class Source>
struct PickedLine {
  Line<Source> line;
  const Index* positions;
  int step = 1;

  METRIKOS_INLINE auto operator[](int j) const { return line.source.load(offsets(j).of); }
  METRIKOS_INLINE Index index(int j) const { return offsets(j).of[Slots<Source>::index]; }

  METRIKOS_INLINE void advance(Index count) { positions += count * step; }
  METRIKOS_INLINE void take_every(int nth) { step *= nth; }

 private:
  METRIKOS_INLINE auto offsets(int j) const {
    return line.first.plus(positions[j * step], line.step);
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
