// The way of a few neighbouring queries through a tree: outward from their own leaf, and into no
// box that is out of everyone's reach. A GPU's warp goes together, so it never diverges.
#pragma once

#include <metrikos/detail/pairs/measure.hpp>
#include <metrikos/detail/search/radius.hpp>
#include <metrikos/detail/spatial/tree.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// The queries are ordered like the points.
template <class T, class Formula>
struct TreeSearch {
  Tree<T> tree;
  OrderedPoints<T> queries;
  Formula formula;
  Reach reach;
  int lanes;  // A warp takes so many queries, and its other threads idle.

  Index warps() const { return ceil_div<Index>(queries.count, lanes); }

  METRIKOS_INLINE T distance(const Site<T>& query, const Site<T>& point) const {
    return T(measure<T>(formula, query, point, 3));
  }
};

/// Some points of a leaf.
struct LeafPoints {
  std::int32_t first;
  unsigned bits;

  METRIKOS_INLINE unsigned bit_of(Index position) const {
    return std::uint64_t(position - first) < leaf_size ? 1U << (position - first) : 0;
  }

  /// Calls `visit(position)`.
  template <class Visit>
  METRIKOS_INLINE void for_each(const Visit& visit) const {
    METRIKOS_DEVICE_UNROLL(1)
    for (unsigned rest = bits; rest != 0; rest &= rest - 1) visit(first + lowest_bit(rest));
  }
};

/// The squared gaps between a query's place and those of a leaf.
struct LeafGaps {
  std::int32_t first;
  unsigned existing;
  float squares[leaf_size];

  METRIKOS_INLINE LeafPoints up_to(float square) const {
    unsigned bits = 0;
    METRIKOS_VECTORIZE
    for (int own = 0; own < leaf_size; ++own) bits |= (squares[own] <= square ? 1U : 0U) << own;
    return {first, bits & existing};
  }
};

/// One thread's part. All of a warp's threads must make one, and `run` it.
template <class T, class Formula>
class Probe {
 public:
  /// A thread without a query repeats another's, and looks for nothing.
  METRIKOS_INLINE Probe(const TreeSearch<T, Formula>& search, Index warp_number, const Squad& warp)
      : search_(search),
        number_(Lesser{}(warp_number * search.lanes + Lesser{}(warp.lane(), search.lanes - 1),
                         search.queries.count - 1)),
        has_query_(warp.lane() < search.lanes &&
                   number_ == warp_number * search.lanes + warp.lane()),
        query_(search.queries.sites[number_]),
        place_(search.queries.place(number_)),
        chart_(*search.tree.chart),
        limit_(has_query_ ? Float<float>::infinity : -1) {
    if constexpr (is_periodic<Formula>)
      chart_.blur += Greater{}(chart_.blur_of(query_), chart_.points_blur) * 2;
  }

  METRIKOS_INLINE bool has_query() const { return has_query_; }
  METRIKOS_INLINE Index number() const { return number_; }
  METRIKOS_INLINE const Site<T>& query() const { return query_; }
  METRIKOS_INLINE bool is_finite() const { return place_.at[0] <= edge_of_chart; }

  /// The squared gap in the chart up to which it looks.
  METRIKOS_INLINE float limit() const { return limit_; }
  METRIKOS_INLINE void stop() { limit_ = -1; }

  /// From now on, only points at up to this distance need be found.
  METRIKOS_INLINE void limit_to(T distance) {
    // Smaller distances may have underflowed.
    const double gap = in_chart(double(distance) + Float<T>::min_normal) * search_.reach.at_most;
    const float reach = gap < 0x1p63 ? float(gap) + blur() : Float<float>::infinity;
    limit_ = fast_min(limit_, reach * reach);
  }

  /// The squared gap in the chart up to which a point is surely nearer than this distance.
  METRIKOS_INLINE float sure_limit(T distance) const {
    const double gap = in_chart(std::fmin(distance, Float<T>::max) - Float<T>::min_normal) *
                       search_.reach.at_least;
    const float reach = float(std::fmin(gap, 0x1p30)) - blur() - chart_.shortfall;
    return gap > 0 && reach > 0 ? fast_min(limit_, reach * reach) : -1;
  }

  /// Calls `visit(LeafGaps)` for the leaves within any thread's limit, but stays out of the nodes
  /// that each such thread `skips(number, node)`.
  template <class Skips, class Visit>
  METRIKOS_INLINE void run(const Squad& warp, const Skips& skips, const Visit& visit) {
    const Tree<T>& tree = search_.tree;
    const auto wants = [&](unsigned number, const Node& node, float square) {
      return square <= limit_ && !skips(number, node);
    };
    unsigned number =
        tree.first_leaf + warp.min(tree.leaf_near(search_.queries.keys[number_], number_));
    unsigned waiting = tree.first_leaf - 1;  // A bit for each level whose other child is to come.
    METRIKOS_DEVICE_UNROLL(1)
    for (bool enters = true;;) {
      if (!enters) {
        if (waiting == 0) return;
        const int up = lowest_bit(waiting);
        number = number >> up ^ 1;
        waiting = waiting >> up ^ 1;
        const Node node = tree.nodes[number];
        enters = warp.count(wants(number, node, square_to(node))).total != 0;
      } else if (number < tree.first_leaf) {
        const Node left = tree.nodes[2 * number];
        const Node right = tree.nodes[2 * number + 1];
        const float to_left = square_to(left);
        const float to_right = square_to(right);
        const int for_left = warp.count(wants(2 * number, left, to_left)).total;
        const int for_right = warp.count(wants(2 * number + 1, right, to_right)).total;
        const bool right_is_nearer = 2 * warp.count(to_right < to_left).total > warp.size();
        number = 2 * number + (for_right != 0 && (for_left == 0 || right_is_nearer) ? 1 : 0);
        waiting = 2 * waiting + (for_left != 0 && for_right != 0 ? 1 : 0);
        enters = for_left + for_right != 0;
      } else {
        const Index first = Index{number - tree.first_leaf} * leaf_size;
        if (first < tree.points.count) visit(gaps_to(std::int32_t(first)));
        warp.barrier();
        enters = false;
      }
    }
  }

 private:
  METRIKOS_INLINE double in_chart(double distance) const {
    return (search_.reach.is_squared ? std::sqrt(distance) : distance) * chart_.scale;
  }

  /// What rounding the places may do to a gap.
  METRIKOS_INLINE float blur() const {
    return chart_.blur + 0x1p-60F +
           0x1p-22F * (std::fabs(place_.at[0]) + std::fabs(place_.at[1]) + std::fabs(place_.at[2]));
  }

  METRIKOS_INLINE float square_to(const Node& node) const {
    float square = 0;
    METRIKOS_UNROLL
    for (int k = 0; k < 3; ++k) {
      const float below = node.low[k] - place_.at[k];
      const float above = place_.at[k] - node.high[k];
      float gap = fast_max(below, above);
      if constexpr (is_periodic<Formula>)
        gap = fast_min(gap, chart_.periods[k] + fast_min(below, above));
      gap = (gap + std::fabs(gap)) / 2;  // Or 0 if it is negative, without a branch on the host.
      square += gap * gap;
    }
    return square;
  }

  METRIKOS_INLINE LeafGaps gaps_to(std::int32_t first) const {
    const OrderedPoints<T>& points = search_.tree.points;
    Loaded<Leaf> leaf = points.leaves[unsigned(first) / leaf_size];
    LeafGaps gaps;
    gaps.first = first;
    gaps.existing = ~0U >> (32 - Lesser{}(int(points.count) - first, +leaf_size));
    METRIKOS_VECTORIZE
    for (int own = 0; own < leaf_size; ++own) {
      // Wrapping round must not bring near a point that is not finite.
      float square = is_periodic<Formula> && leaf.at[0][own] > edge_of_chart ? 0x1p122F : 0;
      METRIKOS_UNROLL
      for (int k = 0; k < 3; ++k) {
        float gap = std::fabs(leaf.at[k][own] - place_.at[k]);
        // The period is a little short, so the way round may come out just below 0.
        if constexpr (is_periodic<Formula>)
          gap = fast_max(fast_min(gap, chart_.periods[k] - gap), 0);
        square += gap * gap;
      }
      gaps.squares[own] = square;
    }
    return gaps;
  }

  const TreeSearch<T, Formula>& search_;
  Index number_;
  bool has_query_;
  Site<T> query_;
  Spot place_;
  Chart chart_;
  float limit_;
};

/// Calls `visit(LeafPoints)` with exactly the points within the radius of a probe's query. If
/// `first` is not 0, it leaves out the positions before that.
template <class T, class Formula, class Visit>
METRIKOS_INLINE void for_leaves_within(const TreeSearch<T, Formula>& search,
                                       Probe<T, Formula>& probe, const Squad& warp,
                                       const Radius& radius, Index first, const Visit& visit) {
  const Candidate bound = radius.bound<T>();
  const T distance = distance_of<T>(bound.key);
  if (!(radius.value >= 0) || (!probe.is_finite() && distance <= Float<T>::max)) probe.stop();
  probe.limit_to(distance);
  const float sure = probe.sure_limit(distance);
  const unsigned first_leaf = search.tree.first_leaf + unsigned(first / leaf_size);
  probe.run(
      warp,
      [&](unsigned node, const Node& /*box*/) {
        return first > 0 && node < first_leaf >> (highest_bit(first_leaf) - highest_bit(node));
      },
      [&](const LeafGaps& gaps) {
        LeafPoints within = gaps.up_to(probe.limit());
        if (first > gaps.first)
          within.bits &= first < gaps.first + leaf_size ? -within.bit_of(first) : 0;
        LeafPoints{gaps.first, within.bits & ~gaps.up_to(sure).bits}.for_each(
            [&](std::int32_t position) {
              const T own = search.distance(probe.query(), search.tree.points.sites[position]);
              if (!(bound.index == 0 ? own < distance : own <= distance))
                within.bits ^= within.bit_of(position);
            });
        visit(within);
      });
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
