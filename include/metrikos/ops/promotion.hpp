// Which type an operation computes in, and how its result becomes an output's element.
// docs/elementwise.md has the table.
#pragma once

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <type_traits>

#include <metrikos/core/elements.hpp>
#include <metrikos/detail/backend/floating.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

// Only these hold both a uint64 and a negative number.
__extension__ using Int128 = __int128;
__extension__ using UInt128 = unsigned __int128;

template <class T>
inline constexpr bool is_whole = std::is_integral_v<T> || std::is_same_v<T, Int128>;

template <class T>
inline constexpr bool has_sign = std::is_signed_v<T> || std::is_same_v<T, Int128>;

template <std::size_t Bytes, class One, class Two, class Four, class Eight, class More>
using by_size_t = std::conditional_t<
    Bytes <= 2, std::conditional_t<Bytes == 1, One, Two>,
    std::conditional_t<Bytes <= 8, std::conditional_t<Bytes == 4, Four, Eight>, More>>;

template <std::size_t Bytes>
using signed_t = by_size_t<Bytes, std::int8_t, std::int16_t, std::int32_t, std::int64_t, Int128>;
template <std::size_t Bytes>
using unsigned_t =
    by_size_t<Bytes, std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t, UInt128>;

template <class... Types>
using real_for_t = std::conditional_t<(needs_double<Types> || ...), double, float>;

/// The narrowest type that holds all the values of all of `Types`, or else double.
template <class... Types>
struct Promoted {
  static constexpr bool any_sign = (has_sign<Types> || ...);
  static constexpr std::size_t bytes = std::max(
      {(any_sign && !has_sign<Types> && !std::is_same_v<Types, bool> ? 2 : 1) * sizeof(Types)...});
  using type = std::conditional_t<(is_whole<Types> && ...),
                                  std::conditional_t<any_sign, signed_t<bytes>, unsigned_t<bytes>>,
                                  real_for_t<Types...>>;
};

template <class... Types>
using promoted_t = typename Promoted<number_t<canonical_t<Types>>...>::type;

/// How an operation treats integer operands.
enum class Integers {
  follow_output,  // As integers, unless the output is floating.
  stay_whole,     // As integers; a floating output counts as a 64-bit one.
  become_real,    // As floating numbers.
  ignore_output   // The result is a truth value, or one of the operands.
};

/// What an operation with that rule computes in, given that its result becomes an `Out`.
template <Integers Rule, class Out, class... Operands>
struct Computed {
  using Plain = promoted_t<Operands...>;
  using Wide = std::conditional_t<has_sign<Plain>, std::int64_t, std::uint64_t>;
  static constexpr bool wants_room =
      std::is_same_v<Out, bool> || (Rule == Integers::stay_whole && !is_whole<Out>);
  using Target = std::conditional_t<is_whole<Plain> && wants_room, Wide, Out>;
  // Wrapping to an integer that is no wider gives the same bits whatever its sign.
  static constexpr bool is_moot =
      Rule == Integers::ignore_output ||
      (is_whole<Plain> && is_whole<Target> && sizeof(Target) <= sizeof(Plain));
  using type =
      std::conditional_t<Rule == Integers::become_real, promoted_t<float, Out, Operands...>,
                         std::conditional_t<is_moot, Plain, promoted_t<Target, Operands...>>>;
};

/// An integer wraps. A real number saturates to an integer, and NaN gives 0.
template <class Out, class From>
METRIKOS_INLINE Out convert(const From& value) {
  if constexpr (is_short_float<From>) {
    return convert<Out>(float(value));
  } else if constexpr (is_short_float<Out> && is_whole<From>) {
    return Out(real_for_t<From>(value));
  } else if constexpr (std::is_integral_v<Out> && !std::is_same_v<Out, bool> &&
                       std::is_floating_point_v<From>) {
    constexpr Out highest = Out(unsigned_t<sizeof(Out)>(-1) >> (has_sign<Out> ? 1 : 0));
    constexpr Out lowest = Out(~highest);
    constexpr From beyond = From((highest >> 1) + 1) * 2;
    const auto inside =
        Out(select<From>(value < beyond, select(value > From(lowest), value, From(lowest)), 0));
    return select(value >= beyond, highest, inside);
  } else {
    return static_cast<Out>(value);
  }
}

template <class Op, class Operands, class = void>
inline constexpr bool applies_to = false;
template <class Op, class... Operands>
inline constexpr bool applies_to<Op, std::tuple<Operands...>,
                                 decltype(void(std::declval<const Op&>().apply(Operands()...)))> =
    true;

/// The base of the built-in operations. Each defines `apply` for operands of one type.
template <class Op, Integers Rule>
struct Operation {
  using built_in = Op;

  /// Computes in a type that suits an `Out` as well as the operands.
  template <class Out, class... Operands>
  METRIKOS_INLINE auto into(const Operands&... operands) const {
    using T = typename Computed<Rule, Out, Operands...>::type;
    static_assert(applies_to<Op, std::tuple<std::conditional_t<true, T, Operands>...>>,
                  "metrikos: this operation takes another number of operands");
    return static_cast<const Op&>(*this).apply(T(number_t<canonical_t<Operands>>(operands))...);
  }

  template <class... Operands>
  METRIKOS_INLINE auto operator()(const Operands&... operands) const {
    return into<std::uint8_t>(operands...);  // A byte widens nothing.
  }
};

/// Not true of a functor that derives from a built-in operation, and may have changed it.
template <class Op, class = void>
inline constexpr bool is_built_in_op = false;
template <class Op>
inline constexpr bool
    is_built_in_op<Op, std::enable_if_t<std::is_same_v<typename Op::built_in, Op>>> = true;

template <class Out, class Op, class... Operands>
METRIKOS_INLINE auto evaluate(const Op& op, const Operands&... operands) {
  if constexpr (is_built_in_op<Op>) {
    return op.template into<Out>(operands...);
  } else {
    const auto result = op(number_t<Operands>(operands)...);
    using Result = std::decay_t<decltype(result)>;
    static_assert(is_element<Result> || is_whole<Result>,
                  "metrikos: an operation must return a number");
    return result;
  }
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
