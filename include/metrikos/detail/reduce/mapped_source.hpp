// A source whose items are an operation's results.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include <metrikos/detail/reduce/sources.hpp>
#include <metrikos/ops/comparison.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

template <class T>
struct Constant {
  static constexpr int operands = 0;
  T value;

  METRIKOS_INLINE Item<T> load(const Index* /*offsets*/) const { return {value}; }
};

/// Sources, each of whose offsets follow those of the one before.
template <class... Sources>
struct SourceList {
  template <class Use, class... Loaded>
  METRIKOS_INLINE auto load(const Index* /*offsets*/, const Use& use,
                            const Loaded&... loaded) const {
    return use(loaded...);
  }
};

template <class First, class... Rest>
struct SourceList<First, Rest...> {
  explicit SourceList(const First& head, const Rest&... tail) : first(head), rest{tail...} {}

  First first;
  SourceList<Rest...> rest;

  /// Returns `use` of one value from each source.
  template <class Use, class... Loaded>
  METRIKOS_INLINE auto load(const Index* offsets, const Use& use, const Loaded&... loaded) const {
    return rest.load(offsets + First::operands, use, loaded..., first.load(offsets).value());
  }
};

template <class Op, class Wanted>
inline constexpr bool is_either_way =
    std::is_same_v<Op, Wanted> || std::is_same_v<Op, Reversed<Wanted>>;

/// The integer that has most room for `Op`'s results on operands of type `Plain`.
template <class Op, class Plain>
using roomy_t = std::conditional_t<
    is_either_way<Op, Subtract>,
    std::conditional_t<std::is_same_v<Plain, std::uint64_t>, Int128, std::int64_t>,
    std::conditional_t<has_sign<Plain> || sizeof(Plain) < 4, std::int64_t, std::uint64_t>>;

/// With no output to ask, integers are computed in 64 bits, and real numbers in at least `Real`.
template <class Op, class Real, class... Sources>
struct MappedElements {
  static constexpr int operands = (Sources::operands + ...);
  Op op;
  SourceList<Sources...> sources;

  METRIKOS_INLINE auto load(const Index* offsets) const {
    return sources.load(offsets, [&](const auto&... values) {
      using Plain = promoted_t<std::decay_t<decltype(values)>...>;
      const auto result =
          evaluate<std::conditional_t<is_whole<Plain>, roomy_t<Op, Plain>, Real>>(op, values...);
      using Result = std::decay_t<decltype(result)>;
      constexpr bool is_square = is_either_way<Op, SquaredDifference> && is_whole<Result>;
      using Element = std::conditional_t<std::is_same_v<Result, Int128>, double,
                                         std::conditional_t<is_square, std::uint64_t, Result>>;
      return Item<Element>{Element(result)};
    });
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
