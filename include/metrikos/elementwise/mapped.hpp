// Operations that feed a reduction without storing their results.
#pragma once

#include <algorithm>
#include <array>
#include <tuple>

#include <metrikos/detail/reduce/mapped_source.hpp>
#include <metrikos/reduction/reduce.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos {

template <class Op, class... Operands>
struct Mapped {
  Op op;
  std::tuple<Operands...> operands;
};

/// op(x, y...) for each element, as the input of a reduction or of another `mapped`. The operands
/// are numbers, Views or results of `mapped`, and broadcast against each other.
template <class Op, class... Operands>
Mapped<Op, Operands...> mapped(const Op& op, const Operands&... operands) {
  return {op, {operands...}};
}

namespace detail {

template <class T>
struct ScalarInput {
  static constexpr int rank = 0;
  using Source = Constant<number_t<canonical_t<T>>>;

  template <class Space>
  static constexpr bool is_accessible = true;

  static Source source(const T& value) { return {number_t<canonical_t<T>>(value)}; }
  static std::array<Argument, 0> operands(const Checks& /*checks*/, const char* /*name*/,
                                          const T& /*value*/) {
    return {};
  }
};

template <class X, class Real>
using OperandInput = std::conditional_t<is_element<canonical_t<X>>, ScalarInput<X>, Input<X, Real>>;

template <class Op, class... Xs, class Real>
struct Input<Mapped<Op, Xs...>, Real> {
  using Source = MappedElements<Op, Real, typename OperandInput<Xs, Real>::Source...>;
  static constexpr int rank = std::max({OperandInput<Xs, Real>::rank...});
  static constexpr int value_operands = Source::operands;
  static_assert(Source::operands > 0, "metrikos::mapped: at least one operand must be a View");
  static_assert(!(is_masked<item_t<typename OperandInput<Xs, Real>::Source>> || ...),
                "metrikos::mapped: put the weights outside: weighted(mapped(...), w)");

  template <class Space>
  static constexpr bool is_accessible = (OperandInput<Xs, Real>::template is_accessible<Space> &&
                                         ...);

  static Source source(const Mapped<Op, Xs...>& x) {
    const auto list = [](const Xs&... xs) {
      return decltype(Source::sources)(OperandInput<Xs, Real>::source(xs)...);
    };
    return {x.op, std::apply(list, x.operands)};
  }

  static auto operands(const Checks& checks, const char* name, const Mapped<Op, Xs...>& x) {
    check_op(checks, x.op);
    std::array<Argument, Source::operands> all{};
    auto next = all.begin();
    const auto append = [&](const auto& some) { next = std::copy(some.begin(), some.end(), next); };
    const auto next_name = [&] { return next == all.begin() ? name : "y"; };
    std::apply(
        [&](const Xs&... xs) {
          (append(OperandInput<Xs, Real>::operands(checks, next_name(), xs)), ...);
        },
        x.operands);

    Argument shape{name, 0, 0, rank, {1, 1, 1, 1}, {}};
    for (const Argument& operand : all) {
      for (int from_end = 1; from_end <= std::min(operand.rank, int{rank}); ++from_end) {
        Index& extent = shape.extents[rank - from_end];
        if (extent == 1) extent = operand.extents[operand.rank - from_end];
      }
    }
    for (Argument& operand : all) operand = checks.broadcast(operand, shape);
    return all;
  }
};

}  // namespace detail

/// Whether every element of `x` is close to that of `y`. It waits for the instance.
template <class On, class X, class Y>
bool allclose(const On& on, const X& x, const Y& y, const IsClose& closeness = {}) {
  detail::Call<detail::space_t<On>> call("allclose", on);
  return detail::reduce_to_host(call, mapped(closeness, x, y), All{});
}

}  // namespace metrikos
METRIKOS_IEEE_END
