// What can be reduced: a View, or one with weights.
#pragma once

#include <algorithm>
#include <array>

#include <metrikos/core/checks.hpp>
#include <metrikos/detail/reduce/sources.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos {

template <class Values, class Weights>
struct WeightedValues {
  Values values;
  Weights weights;
};

/// `values`, each counting as often as its weight says. The weights broadcast to the values' shape,
/// as in NumPy, and `bool` ones are a mask. Nothing is stored.
template <class Values, class Weights>
WeightedValues<Values, Weights> weighted(const Values& values, const Weights& weights) {
  return {values, weights};
}

namespace detail {

/// An input has a rank, a source, and one Argument of its own shape for each of the source's
/// operands.
/// What it computes, it computes in at least `Real`.
template <class X, class Real = float>
struct Input {
  static_assert(Kokkos::is_view<X>::value,
                "metrikos: pass a Kokkos::View, weighted(x, w) or mapped(op, x...)");
  static_assert(is_element<element_t<X>>,
                "metrikos: a View must hold float, double, Half, BFloat16, integers or bool");
  static constexpr int rank = rank_of<X>;
  using Source = Elements<element_t<X>>;
  static constexpr int value_operands = 1;  // The others are weights.

  template <class Space>
  static constexpr bool is_accessible = can_access_all<Space, X>;

  static Source source(const X& x) { return {data_of<const element_t<X>>(x)}; }

  static std::array<Argument, 1> operands(const Checks& checks, const char* name, const X& x) {
    const Argument operand = argument(name, x);
    checks.input(operand);
    return {operand};
  }
};

template <class X, class W, class Real>
struct Input<WeightedValues<X, W>, Real> {
  using Values = Input<X, Real>;
  using Weights = Input<W, Real>;
  static_assert(!is_masked<item_t<typename Values::Source>> &&
                    !is_masked<item_t<typename Weights::Source>>,
                "metrikos::weighted: multiply the two sets of weights first");
  static_assert(Weights::rank <= Values::rank, "metrikos::weighted: w has a higher rank than x");
  static constexpr int rank = Values::rank;
  using Source = WeightedElements<typename Values::Source, typename Weights::Source>;
  static constexpr int value_operands = Values::value_operands;

  template <class Space>
  static constexpr bool is_accessible =
      Values::template is_accessible<Space>&& Weights::template is_accessible<Space>;

  static Source source(const WeightedValues<X, W>& x) {
    return {Values::source(x.values), Weights::source(x.weights)};
  }

  static auto operands(const Checks& checks, const char* name, const WeightedValues<X, W>& x) {
    std::array<Argument, Source::operands> all{};
    const auto values = Values::operands(checks, name, x.values);
    auto next = std::copy(values.begin(), values.end(), all.begin());
    for (const Argument& weights : Weights::operands(checks, "w", x.weights)) {
      *next++ = checks.broadcast(weights, values[0]);
    }
    return all;
  }
};

}  // namespace detail
}  // namespace metrikos
METRIKOS_IEEE_END
