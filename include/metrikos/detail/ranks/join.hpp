// Merges the ranks' states, so that all have the same bits.
#pragma once

#include <metrikos/detail/ranks/exchange.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

template <class Formula, class State>
struct JoinKernel {
  Formula formula;
  const State* of_lower_ranks;
  const State* of_higher_ranks;
  State* joined;

  KOKKOS_FUNCTION void operator()(Index i) const {
    State state = of_lower_ranks[i];
    formula.merge(state, of_higher_ranks[i]);
    joined[i] = state;
  }
};

/// By recursive doubling. The ranks past the last power of two hand their states to others first.
template <class Space, class Formula, class State>
void join_ranks(Call<Space>& call, Agreement& ranks, const Formula& formula, State* states,
                Index count) {
  const Channel& channel = ranks.channel();
  const int rank = channel.rank();
  int paired = 1;
  while (paired <= channel.size() / 2) paired *= 2;
  State* const others = call.template temporary<State>(count, "states");
  Exchange<Space> exchange(call, ranks, 2 * count * sizeof(State));
  const auto take_from = [&](int other) {
    exchange.receive(others, count, other);
    exchange.run();
    run_range(call.label("join"), call.space(), count,
              JoinKernel<Formula, State>{formula, other < rank ? others : states,
                                         other < rank ? states : others, states});
  };

  if (rank >= paired) {
    exchange.send(states, count, rank - paired);
    exchange.run();
    exchange.receive(states, count, rank - paired);
    return exchange.run();
  }
  const bool has_guest = rank + paired < channel.size();
  if (has_guest) take_from(rank + paired);
  for (int bit = 1; bit < paired; bit *= 2) {
    exchange.send(states, count, rank ^ bit);
    take_from(rank ^ bit);
  }
  if (has_guest) exchange.send(states, count, rank + paired);
  exchange.run();
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
