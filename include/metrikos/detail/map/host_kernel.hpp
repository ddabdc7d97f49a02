// The host's element-wise kernel: an iteration takes enough of the output for one vectorised loop.
#pragma once

#include <metrikos/detail/map/engine.hpp>

namespace metrikos::detail {

template <class Problem>
struct HostMapKernel {
  static constexpr int length = 2048 / int(Problem::widest);

  HostMapKernel(const Problem& whole, const Itinerary& order, Index /*lead*/)
      : problem(whole), itinerary(order) {}

  Problem problem;
  Itinerary itinerary;

  void operator()(Index iteration) const {
    using Out = typename Problem::Result;
    const Stint stint = itinerary.stint<length>(iteration);
    if (stint.count == 0) return;
    typename decltype(problem.x)::Element x_buffer[length];
    typename decltype(problem.y)::Element y_buffer[length];
    Out buffer[length];
    const auto xs = problem.x.read(stint, x_buffer);
    const auto ys = problem.y.read(stint, y_buffer);
    Out* const own = problem.out.in_place(stint);

    Out* const results = own != nullptr ? own : buffer;
    METRIKOS_VECTORIZE
    for (int i = 0; i < stint.count; ++i) results[i] = problem.function(xs, ys, i);
    if (own == nullptr)
      problem.out.for_each(stint, [&](Out& element, int i) { element = buffer[i]; });
  }
};

}  // namespace metrikos::detail
