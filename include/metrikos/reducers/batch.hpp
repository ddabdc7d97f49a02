// What the reduce engine hands to a formula: a few values at a time.
//
// A formula has a `State`, and the members
//   identity()             the state of no values
//   of(batch)              the state of a batch, whose values it may fold more than once
//   merge(state, other)    in any order
//   finish(state, count)   where count is the number of values, or their total weight
#pragma once

#include <type_traits>
#include <utility>

#include <metrikos/core/descriptors.hpp>
#include <metrikos/core/elements.hpp>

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

  /// `term` times the weight, given that this item counts.
  template <class Term>
  METRIKOS_INLINE Term weigh(Term term) const {
    if constexpr (std::is_same_v<Weight, bool>) {
      return term;
    } else {
      return Term(weight) * term;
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
  METRIKOS_INLINE Term weigh(Term term) const {
    return term;
  }
};

/// Some items may not count.
template <class Item>
inline constexpr bool is_masked = !std::is_same_v<typename Item::Weight, Unweighted>;

/// Those that count may not count equally.
template <class Item>
inline constexpr bool is_weighted = is_masked<Item> && !std::is_same_v<typename Item::Weight, bool>;

struct Plus {
  template <class T>
  METRIKOS_INLINE T operator()(const T& a, const T& b) const {
    return a + b;
  }
};

/// Several sums that one pass makes.
template <int Count>
struct Sums {
  static constexpr int count = Count;
  double of[Count];

  METRIKOS_INLINE Sums operator+(Sums other) const {
    METRIKOS_UNROLL
    for (int i = 0; i < Count; ++i) other.of[i] += of[i];
    return other;
  }
};

template <class T>
inline constexpr bool is_sums = false;
template <int Count>
inline constexpr bool is_sums<Sums<Count>> = true;

struct Lesser {
  template <class T>
  METRIKOS_INLINE T operator()(T a, T b) const {
    return b < a ? b : a;
  }
};

struct Greater {
  template <class T>
  METRIKOS_INLINE T operator()(T a, T b) const {
    return a < b ? b : a;
  }
};

/// How a batch is folded. Each keeps a sum within 8ε.
enum class Fold {
  whole,    // All `Size` items, into `Lanes` accumulators that then join in a tree.
  guarded,  // Likewise, but only the first `size` count: for items in registers.
  looped    // The first `size`, into one accumulator or four: for items in memory.
};

/// The first `size` (at least one) of `items`, whose `indices` increase.
template <class Items, class Indices, Fold Kind, int Size, int Lanes = 1>
struct Batch {
  using Item = std::decay_t<decltype(std::declval<const Items&>()[0])>;
  static_assert(Size <= 64 && Size / Lanes <= 16);

  const Items& items;
  const Indices& indices;
  int size = Size;

  METRIKOS_INLINE Index index(int j) const { return indices.index(j); }

  /// Calls `visit(item, j)`, in order, for the items that count.
  template <class Visit>
  METRIKOS_INLINE void for_each(const Visit& visit) const {
    if constexpr (Kind == Fold::looped) {
      METRIKOS_DEVICE_UNROLL(1)
      for (int j = 0; j < size; ++j) {
        if (const Item item = items[j]; item.counts()) visit(item, j);
      }
    } else {
      METRIKOS_DEVICE_UNROLL()
      for (int j = 0; j < Size; ++j) {
        if (const Item item = items[j]; has(item, j)) visit(item, j);
      }
    }
  }

  /// Combines `term(item, j)` over the items that count.
  template <class Result, class Term, class Combine>
  METRIKOS_INLINE Result fold(Result neutral, const Term& term, const Combine& combine) const {
    [[maybe_unused]] const auto term_at = [&](int j) {
      const Item item = items[j];
      const Result own = term(item, j);
      return has(item, j) ? own : neutral;
    };
    if constexpr (is_sums<Result> && Kind == Fold::whole && !in_gpu_code) {
      return sums_apart<Result>(term, std::make_index_sequence<Result::count>());
    } else if constexpr (Kind == Fold::looped) {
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
      METRIKOS_VECTORIZE
      for (int lane = 0; lane < Lanes; ++lane) lanes[lane] = term_at(lane);
      METRIKOS_DEVICE_UNROLL()
      for (int j = Lanes; j < Size; j += Lanes) {
        METRIKOS_VECTORIZE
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
  METRIKOS_INLINE Result sum(const Term& term) const {
    return fold(
        Result(0),
        [&](const Item& item, int /*j*/) { return item.weigh(Result(term(item.value()))); },
        Plus{});
  }

  /// The number of items that count, or their total weight.
  METRIKOS_INLINE double count() const {
    if constexpr (is_masked<Item>) {
      return double(
          sum<std::conditional_t<is_weighted<Item>, double, int>>([](auto) { return 1; }));
    } else {
      return Kind == Fold::whole ? Size : size;
    }
  }

 private:
  /// Host compilers vectorise one sum at a time, and drop the terms of the others.
  template <class Result, class Term, std::size_t... I>
  METRIKOS_INLINE Result sums_apart(const Term& term, std::index_sequence<I...> /*sums*/) const {
    return {{one_sum<I>(term)...}};
  }

  template <std::size_t I, class Term>
  METRIKOS_INLINE double one_sum(const Term& term) const {
    return fold(
        0.0, [&](const Item& item, int j) { return term(item, j).of[I]; }, Plus{});
  }

  METRIKOS_INLINE bool has(const Item& item, int j) const {
    return (Kind != Fold::guarded || j < size) && item.counts();
  }
};

}  // namespace metrikos::detail
