// Shows a rank the points of the others, a block at a time.
#pragma once

#include <algorithm>
#include <vector>

#include <metrikos/detail/ranks/agreement.hpp>
#include <metrikos/detail/ranks/exchange.hpp>
#include <metrikos/detail/search/subsets.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// In round `shift`, each rank hears from the one that many places after it.
struct BlockStep {
  int to;
  int from;
  Index first;  // The block's first row, among those of its owner.
  Index sent;
  Index received;
};

/// `wants(receiver, owner)` must give the same answer on both.
template <class Wants>
std::vector<BlockStep> block_steps(const Agreement& ranks, Index block_rows, const Wants& wants) {
  const int own = ranks.channel().rank();
  const int size = ranks.channel().size();
  std::vector<BlockStep> steps;
  for (int shift = 1; shift < size; ++shift) {
    const int to = (own + size - shift) % size;
    const int from = (own + shift) % size;
    const Index outgoing = wants(to, own) ? ranks.points().rows(own) : 0;
    const Index incoming = wants(own, from) ? ranks.points().rows(from) : 0;
    for (Index first = 0; first < std::max(outgoing, incoming); first += block_rows) {
      steps.push_back({to, from, first, std::clamp<Index>(outgoing - first, 0, block_rows),
                       std::clamp<Index>(incoming - first, 0, block_rows)});
    }
  }
  return steps;
}

/// Calls `begin()`, and then `visit(block, global index of its first row)` for each block of the
/// other ranks that this one wants. The next block travels meanwhile. If one of those fails, its
/// rank still passes blocks on, and all throw at the end.
template <class Space, class Element, class Wants, class Begin, class Visit>
void for_each_block(Call<Space>& call, Agreement& ranks, Matrix<const Element> own,
                    const Wants& wants, const Begin& begin, const Visit& visit) {
  const Index d = own.columns;
  const Index row_bytes = std::max<Index>(d, 1) * Index(sizeof(Element));
  const std::vector<BlockStep> steps = block_steps(
      ranks, std::max<Index>(ranks.channel().settings.block_bytes / row_bytes, 1), wants);

  if (!steps.empty() && own.rows * d > 0 && (own.column_stride != 1 || own.row_stride != d)) {
    own = gathered(call, own, Subset{{own.rows}}, {own.rows}, {1},
                   call.template temporary<Element>(own.rows * d, "outgoing"));
  }
  Index room = 0;
  Index most_rows = 0;
  for (const BlockStep& step : steps) {
    room = std::max(room, step.received * d);
    most_rows = std::max(most_rows, step.sent + step.received);
  }
  Element* const buffers =
      call.template temporary<Element>(steps.size() > 1 ? 2 * room : room, "blocks");
  const auto buffer_of = [&](std::size_t number) { return buffers + number % 2 * room; };

  Exchange<Space> exchange(call, ranks, most_rows * row_bytes);
  const auto start = [&](std::size_t number) {
    const BlockStep& step = steps[number];
    if (step.sent > 0) exchange.send(own.data + step.first * d, step.sent * d, step.to);
    exchange.receive(buffer_of(number), step.received * d, step.from);
    exchange.start();
  };
  if (!steps.empty()) start(0);
  ranks.attempt(begin);
  for (std::size_t number = 0; number < steps.size(); ++number) {
    exchange.finish();
    if (number + 1 < steps.size()) start(number + 1);
    const BlockStep& step = steps[number];
    if (step.received == 0) continue;
    const Matrix<const Element> block{buffer_of(number), step.received, d, d, 1};
    ranks.attempt([&] { visit(block, ranks.points().first(step.from) + step.first); });
  }
  ranks.settle();
}

/// For `wants`: a rank that has queries wants every point.
inline auto if_it_has_queries(const Agreement& ranks) {
  return [&ranks](int receiver, int /*owner*/) { return ranks.queries().rows(receiver) > 0; };
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
