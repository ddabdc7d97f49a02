#pragma once

#include <type_traits>

#include <metrikos/core/adaptors.hpp>
#include <metrikos/core/call.hpp>
#include <metrikos/detail/dispatch/map.hpp>
#include <metrikos/ops/comparison.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos {
namespace detail {

/// One call of transform, from its checks to its launch.
template <class Space, class Out>
class Transformation {
  static_assert(Kokkos::is_view<Out>::value && rank_of<Out> <= max_rank &&
                    !std::is_const_v<typename Out::value_type>,
                "metrikos::transform: out must be a View of rank 4 or less that is not const");
  static_assert(can_access_all<Space, Out>,
                "metrikos::transform: put out in memory that the execution space can access");
  using Result = element_t<Out>;
  static_assert(
      is_element<Result>,
      "metrikos::transform: out must hold float, double, Half, BFloat16, integers or bool");

 public:
  Transformation(const Call<Space>& call, const Out& out)
      : call_(call), data_(data_of<Result>(out)), out_(argument("out", out)), order_(out_) {
    call.output(out_);
  }

  template <class Op, class X, class Y>
  auto problem(const Op& op, const X& x, const Y& y) {
    static_assert(std::is_class_v<Op>,
                  "metrikos::transform: pass a functor or a KOKKOS_LAMBDA as the operation");
    check_op(call_, op);
    const auto first = operand("x", x);
    const auto second = operand("y", y);
    return MapProblem<Op, Result, std::decay_t<decltype(first)>, std::decay_t<decltype(second)>>{
        {op}, {data_, order_.grid_of(out_)}, first, second};
  }

  const MapOrder& order() const { return order_; }

  template <class Op, class X, class Y>
  void run(const Op& op, const X& x, const Y& y) {
    const auto whole = problem(op, x, y);
    if (order_.size() > 0) run_map(call_, whole, order_);
  }

 private:
  template <class X>
  auto operand([[maybe_unused]] const char* name, const X& x) {
    if constexpr (Kokkos::is_view<X>::value) {
      using T = const element_t<X>;
      static_assert(
          is_element<element_t<X>>,
          "metrikos::transform: a View must hold float, double, Half, BFloat16, integers or bool");
      static_assert(rank_of<X> <= rank_of<Out>,
                    "metrikos::transform: an input has a higher rank than out");
      static_assert(
          can_access_all<Space, X>,
          "metrikos::transform: put x and y in memory that the execution space can access");
      const Argument given = argument(name, x);
      call_.input(given);
      const Argument repeated = call_.broadcast(given, out_);
      if (!is_output(repeated)) call_.disjoint(out_, given);
      return ArrayOperand<T>{data_of<T>(x), order_.grid_of(repeated)};
    } else {
      static_assert(is_element<canonical_t<X>> || std::is_same_v<X, NoOperand>,
                    "metrikos::transform: pass Views or numbers as x and y");
      return ScalarOperand<number_t<canonical_t<X>>>{number_t<canonical_t<X>>(x)};
    }
  }

  /// Whether each of the view's elements is the output's at the same index.
  bool is_output(const Argument& view) const {
    bool same = view.address == out_.address && view.element_bytes == out_.element_bytes;
    for (int axis = 0; axis < out_.rank; ++axis)
      same &= out_.extents[axis] == 1 || view.strides[axis] == out_.strides[axis];
    return same;
  }

  const Call<Space>& call_;
  Result* data_;
  Argument out_;
  MapOrder order_;
};

}  // namespace detail

/// Writes op(x, y) to each element of `out`. `x` and `y` are numbers, or Views that broadcast to
/// `out`'s shape; either may be `out` itself.
template <class On, class X, class Y, class Out, class Op>
void transform(const On& on, const X& x, const Y& y, const Out& out, const Op& op) {
  const detail::Call<detail::space_t<On>> call("transform", on);
  detail::Transformation(call, out).run(op, x, y);
}

/// Writes op(x) to each element of `out`.
template <class On, class X, class Out, class Op>
void transform(const On& on, const X& x, const Out& out, const Op& op) {
  metrikos::transform(on, x, detail::NoOperand{}, out, op);
}

}  // namespace metrikos
METRIKOS_IEEE_END
