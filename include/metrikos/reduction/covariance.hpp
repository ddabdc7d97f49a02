#pragma once

#include <algorithm>
#include <cmath>
#include <type_traits>

#include <metrikos/core/adaptors.hpp>
#include <metrikos/core/call.hpp>
#include <metrikos/detail/dispatch/column_products.hpp>
#include <metrikos/reduction/inputs.hpp>
#include <metrikos/reduction/one_process.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos {
namespace detail {

template <class X>
const X& with_row_weights(const X& x) {
  return x;
}

/// Weights for each column would mean nothing here, so those of rank 1 are for the rows.
template <class X, class W, std::enable_if_t<Input<W>::rank == 1, int> = 0>
auto with_row_weights(const WeightedValues<X, W>& x) {
  static_assert(Kokkos::is_view<W>::value,
                "metrikos::covariance: make mapped weights n by 1, with expanded(w, 1) inside");
  return weighted(x.values, expanded(x.weights, 1));
}

template <class Space, class X, class Out, class Scope>
void find_covariance(Call<Space>& call, const X& x, const Out& out, double ddof, Scope scope) {
  const auto& samples = with_row_weights(x);
  using In = Input<std::decay_t<decltype(samples)>, double>;
  using Source = typename In::Source;
  static_assert(In::rank == 2 && is_view_of_rank<Out, 2>(),
                "metrikos::covariance: x and out must have rank 2");
  static_assert(is_real<element_t<Out>> && !std::is_const_v<typename Out::value_type>,
                "metrikos::covariance: give out a floating type that is not const");
  static_assert(
      In::template is_accessible<Space> && can_access_all<Space, Out>,
      "metrikos::covariance: put x and out in memory that the execution space can access");

  const auto inputs = In::operands(call, "x", samples);
  const Index n = inputs[0].extents[0];
  const Index d = inputs[0].extents[1];
  const Argument output = argument("out", out);
  call.require(output.extents[0] == d && output.extents[1] == d, "x has ", d,
               " columns but out is ", output.extents[0], " by ", output.extents[1]);
  call.require(std::isfinite(ddof), "ddof is ", ddof, " but must be finite");
  call.output(output);
  Centring<Source> centre{In::source(samples), {}, {}, n, Divisor(std::max<Index>(d, 1)), nullptr};
  for (int i = 0; i < Source::operands; ++i) {
    call.disjoint(output, inputs[i]);
    call.require(i < In::value_operands || d <= 1 || inputs[i].strides[1] == 0,
                 "w must have one weight for each row");
    centre.row_step.of[i] = inputs[i].strides[0];
    centre.column_step.of[i] = inputs[i].strides[1];
  }
  scope.length(call, inputs[0], 1);
  if (d == 0) return;

  auto* const moments = call.template temporary<Moments<2>>(d, "means");
  const Argument means{"means", 0, sizeof(Moments<2>), 1, {d}, {1}};
  const auto problem = [&](const auto& formula, const auto& sink,
                           const std::array<Argument, 2>& outputs) {
    return problem_of(centre.source, formula, sink, inputs, outputs, 1, false);
  };
  using Formula =
      std::conditional_t<is_weighted<item_t<Source>>, WeightedSecondMoments, SecondMoments>;
  scope.reduce(call, problem, Formula{}, ValueSink<Moments<2>>{moments}, {means, means});

  centre.moments = moments;
  double* const products = call.template temporary<double>(d * d, "products");
  centred_products(call, centre, products);
  scope.add_up(call, products, d * d);
  run_range(call.label("divide"), call.space(), d * d,
            CovarianceKernel<element_t<Out>>{{products, moments, d, ddof},
                                             matrix_of<element_t<Out>>(out)});
}

}  // namespace detail

/// Writes the d×d covariance matrix of the n×d `x`, which may be weighted(x, w) with a weight for
/// each row. The sums of products are divided by n - ddof, or by Σw - ddof.
template <class On, class X, class Out>
void covariance(const On& on, const X& x, const Out& out, double ddof = 0) {
  detail::Call<detail::space_t<On>> call("covariance", on);
  detail::find_covariance(call, x, out, ddof, detail::OneProcess{});
}

}  // namespace metrikos
METRIKOS_IEEE_END
