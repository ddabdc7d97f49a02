// What the calls that measure distances ask of their arguments.
#pragma once

#include <type_traits>

#include <metrikos/core/call.hpp>
#include <metrikos/detail/dispatch/arithmetic.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// Checks all but the extents, and returns without a word if `out` is empty. Otherwise calls
/// `run(Coordinates<T>{}, formula)`.
template <class Least = float, class Space, class X, class Y, class Out, class Metric, class Run>
void with_checked_formula(const Call<Space>& call, const X& x, const Y& y, const Out& out,
                          const Metric& metric, const Run& run) {
  using Result = element_t<Out>;
  static_assert(is_element<element_t<X>> && is_element<element_t<Y>>,
                "metrikos: points must hold float, double, Half, BFloat16, integers or bool");
  static_assert(is_real<Result> || (is_element<Result> && sizeof(Result) >= 4),
                "metrikos: out must hold a floating type, or integers of 32 or 64 bits");
  static_assert(!std::is_const_v<typename Out::value_type>,
                "metrikos: out must not be a View of const");
  static_assert(can_access_all<Space, X, Y, Out>,
                "metrikos: put the points and out in memory that the execution space can access");

  const Argument output = argument("out", out);
  call.output(output);
  for (const Argument& input : {argument("x", x), argument("y", y)}) {
    call.input(input);
    call.disjoint(output, input);
  }
  MetricTraits<Metric>::template check<Space>(call, metric, Index(x.extent(rank_of<X> - 1)),
                                              output);

  DistanceArithmetic<Metric, element_t<X>, element_t<Y>, Result, Least>::with_formula(
      metric,
      [&](auto coordinates, const auto& formula) {
        if (out.size() > 0) run(coordinates, formula);
      },
      [&](const char* reason) { call.require(false, reason); });
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
