// What the reduce engine hands to a formula: a few values at a time.
//
// A formula has a `State`, and the members
//   identity()             the state of no values
//   of(batch)              the state of a batch, whose values it may fold more than once
//   merge(state, other)    in any order
//   finish(state, count)   where count is the number of values, unless they have weights
#pragma once

#include <algorithm>
#include <type_traits>
#include <utility>

#include <metrikos/core/descriptors.hpp>
#include <metrikos/core/elements.hpp>
#include <metrikos/core/folds.hpp>
#include <metrikos/reducers/lanes.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// The weight of a value that has none. A `bool` weight is a mask.
struct Unweighted {};

/// An element, with its weight.
template <class Element, class WeightType = Unweighted>
struct Item {
  using Value = number_t<Element>;
  using Weight = WeightType;

  Element element;
  Weight weight;

  METRIKOS_INLINE Value value() const { return element; }
  METRIKOS_INLINE bool counts() const { return weight != 0; }

  /// `term` times the weight, given that this item counts. `scale` applies to the weight first.
  template <class Term>
  METRIKOS_INLINE Term weigh(Term term, [[maybe_unused]] Term scale = 1) const {
    if constexpr (std::is_same_v<Weight, bool>) {
      return term;
    } else {
      return Term(weight) * scale * term;
    }
  }
};

template <class Element>
struct Item<Element, Unweighted> {
  using Value = number_t<Element>;
  using Weight = Unweighted;

  Element element;

  METRIKOS_INLINE Value value() const { return element; }
  METRIKOS_INLINE bool counts() const { return true; }

  template <class Term>
  METRIKOS_INLINE Term weigh(Term term, Term /*scale*/ = 1) const {
    return term;
  }
};

/// The size of the narrowest number that is loaded for an element.
template <class Element>
inline constexpr int operand_bytes = sizeof(Element);

/// Some items may not count.
template <class Item>
inline constexpr bool is_masked = !std::is_same_v<typename Item::Weight, Unweighted>;

/// Those that count may not count equally.
template <class Item>
inline constexpr bool is_weighted = is_masked<Item> && !std::is_same_v<typename Item::Weight, bool>;

/// How a batch is folded. Each keeps a sum within 8ε.
enum class Fold {
  whole,    // All `Size` items, into `Lanes` accumulators that then join in a tree.
  guarded,  // Likewise, but only the first `size` count: for items in registers.
  looped,   // The first `size`, into one accumulator or four: for items in memory.
  streamed  // The first `size`, into `Lanes` accumulators that are a host's SIMD lanes.
};

/// The first `size` (at least one) of `items`, whose `indices` increase.
template <class Items, class Indices, Fold Kind, int Size, int Lanes = 1>
struct Batch {
  using Item = std::decay_t<decltype(std::declval<const Items&>()[0])>;
  static constexpr Fold kind = Kind;
  static constexpr int most_items = Size;
  static_assert(Size / Lanes <= 16);

  const Items& items;
  const Indices& indices;
  int size = Size;
  Index first_index = 0;

  METRIKOS_INLINE Index index(int j) const { return first_index + indices.index(j); }

  /// Calls `visit(item, j)`, in order, for the items that count.
  template <class Visit>
  METRIKOS_INLINE void for_each(const Visit& visit) const {
    if constexpr (Kind == Fold::looped || Kind == Fold::streamed) {
      METRIKOS_DEVICE_UNROLL(1)
      for (int j = 0; j < size; ++j) {
        if (Item item = items[j]; item.counts()) visit(item, j);
      }
    } else {
      METRIKOS_DEVICE_UNROLL()
      for (int j = 0; j < Size; ++j) {
        if (Item item = items[j]; has(item, j)) visit(item, j);
      }
    }
  }

  /// Combines `term(item, j)` over the items that count.
  template <class Result, class Term, class Combine>
  METRIKOS_INLINE Result fold(Result neutral, const Term& term, const Combine& combine) const {
    [[maybe_unused]] const auto term_at = [&](int j) METRIKOS_INLINE_LAMBDA {
      Item item = items[j];
      Result own = term(item, j);
      return pick(has(item, j), own, neutral);
    };
#ifndef __CUDA_ARCH__
    if constexpr (Kind == Fold::streamed) {
      if (size >= Lanes)
        return fold_in_lanes<Lanes, operand_bytes<decltype(Item::element)>>(size, term_at, combine);
    }
#endif
    if constexpr (Kind == Fold::looped || Kind == Fold::streamed) {
      Result result = term_at(0);
      int j = 1;
      if (Lanes == 4 && size >= 8) {
        Result lanes[3]{term_at(1), term_at(2), term_at(3)};
        METRIKOS_DEVICE_UNROLL(2)
        for (j = 4; j + 4 <= size; j += 4) {
          result = combine(result, term_at(j));
          METRIKOS_UNROLL
          for (int lane = 0; lane < 3; ++lane)
            lanes[lane] = combine(lanes[lane], term_at(j + 1 + lane));
        }
        result = combine(combine(result, lanes[0]), combine(lanes[1], lanes[2]));
      }
      METRIKOS_DEVICE_UNROLL(1)
      for (; j < size; ++j) result = combine(result, term_at(j));
      return result;
    } else {
      Result lanes[Lanes];
      METRIKOS_UNROLL
      for (int lane = 0; lane < Lanes; ++lane) lanes[lane] = term_at(lane);
      METRIKOS_UNROLL
      for (int j = Lanes; j < Size; j += Lanes) {
        METRIKOS_UNROLL
        for (int lane = 0; lane < Lanes; ++lane)
          lanes[lane] = combine(lanes[lane], term_at(j + lane));
      }
      METRIKOS_UNROLL
      for (int half = Lanes / 2; half > 0; half /= 2) {
        METRIKOS_UNROLL
        for (int lane = 0; lane < half; ++lane)
          lanes[lane] = combine(lanes[lane], lanes[lane + half]);
      }
      return lanes[0];
    }
  }

  /// The sum of `term(value)`, each times its weight.
  template <class Result, class Term>
  METRIKOS_INLINE Result sum(const Term& term, Result weight_scale = 1) const {
    return fold(
        Result(0),
        [&](const Item& item, int /*j*/) {
          return item.weigh(Result(term(item.value())), weight_scale);
        },
        Plus{});
  }

  /// The number of items that count, or their total weight.
  METRIKOS_INLINE double count([[maybe_unused]] double weight_scale = 1) const {
    if constexpr (is_weighted<Item>) {
      return sum<double>([](auto) { return 1; }, weight_scale);
    } else if constexpr (is_masked<Item>) {
      return double(sum<int>([](auto) { return 1; }));
    } else {
      return Kind == Fold::whole ? Size : size;
    }
  }

 private:
  METRIKOS_INLINE bool has(const Item& item, int j) const {
    return (Kind != Fold::guarded || j < size) & item.counts();
  }
};

/// A host's batches have so many lanes, each with up to twelve items.
template <class Item>
inline constexpr int stream_lanes = std::max<int>(16, host_vector_bytes / sizeof(Item));

/// For a formula that takes no more than 64 items at once.
template <class Formula>
inline constexpr bool needs_small_batches = false;

}  // namespace metrikos::detail
METRIKOS_IEEE_END
