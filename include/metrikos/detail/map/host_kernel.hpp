// The host's element-wise kernel: an iteration takes enough of the output for one vectorised loop.
#pragma once

#include <metrikos/detail/map/engine.hpp>
#include <metrikos/ops/division.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

template <class Problem>
struct HostMapKernel {
  static constexpr int length = 2048 / int(Problem::widest);

  HostMapKernel(const Problem& whole, const Itinerary& order, Index /*lead*/)
      : problem(whole), itinerary(order) {}

  Problem problem;
  Itinerary itinerary;

  METRIKOS_HOST_KERNEL void operator()(Index iteration) const {
    using Out = typename Problem::Result;
    const Stint stint = itinerary.stint<length>(iteration);
    if (stint.count == 0) return;
    typename decltype(problem.x)::Element x_buffer[length];
    typename decltype(problem.y)::Element y_buffer[length];
    Out buffer[length];
    auto xs = problem.x.read(stint, x_buffer);
    auto ys = problem.y.read(stint, y_buffer);
    Out* const own = problem.out.in_place(stint);

    Out* const results = own != nullptr ? own : buffer;
    if (!fill_hastily(xs, ys, stint.count, results)) {
      auto function = problem.function;
      METRIKOS_VECTORIZE
      for (int i = 0; i < stint.count; ++i) results[i] = function(xs, ys, i);
    }
    if (own == nullptr)
      problem.out.for_each(stint, [&](Out& element, int i) { element = buffer[i]; });
  }

 private:
  /// Returns false, having written nothing, unless the operation's hasty form is right for them
  /// all.
  template <class Xs, class Ys, class Out>
  static bool fill_hastily([[maybe_unused]] const Xs& xs, [[maybe_unused]] const Ys& ys,
                           [[maybe_unused]] int count, [[maybe_unused]] Out* results) {
    using Op = decltype(Problem::function.op);
    if constexpr (has_hasty_form<Op>) {
      using Number = decltype(evaluate<Out>(Op{}, xs[0], ys[0]));
      if constexpr (std::is_floating_point_v<Number>) {
        Number numbers[length];
        int doubts = 0;
        METRIKOS_VECTORIZE
        for (int i = 0; i < count; ++i) {
          numbers[i] = evaluate<Out>(Hasty<Op>{}, xs[i], ys[i]);
          doubts |= int(std::isnan(numbers[i]));
        }
        if (doubts != 0) return false;
        for (int i = 0; i < count; ++i) results[i] = convert<Out>(numbers[i]);
        return true;
      }
    }
    return false;
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
