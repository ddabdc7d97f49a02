// Points in the order of a curve, and a complete binary tree of boxes around runs of them.
#pragma once

#include <metrikos/detail/backend/atomics.hpp>
#include <metrikos/detail/primitives/sort.hpp>
#include <metrikos/detail/spatial/curve.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

inline constexpr int leaf_size = 32;

/// A point as it was given, with zeros for the coordinates that it lacks.
template <class T>
struct alignas(4 * sizeof(T)) Site {
  T x;
  T y;
  T z;
  std::int32_t index;

  METRIKOS_INLINE T operator[](Index k) const { return k == 0 ? x : k == 1 ? y : z; }
};

template <class T>
METRIKOS_INLINE Site<T> site_of(const Vector<const T>& row, std::int32_t index) {
  return {row[0], row.size > 1 ? row[1] : 0, row.size > 2 ? row[2] : 0, index};
}

struct Leaf {
  alignas(16) float at[3][leaf_size];
};

template <class T>
struct OrderedPoints {
  Site<T>* sites;
  Leaf* leaves;
  const std::uint64_t* keys;
  Index count;

  METRIKOS_INLINE Spot place(Index position) const {
    const auto& at = leaves[position / leaf_size].at;
    const auto own = unsigned(position) % leaf_size;
    return {{at[0][own], at[1][own], at[2][own]}};
  }
};

/// Its box leaves out the points that are not finite.
struct alignas(16) Node {
  float low[3];
  std::int32_t least_index;
  float high[3];
  std::int32_t only_site;  // If all its points coincide, the position of one, and otherwise -1.

  static METRIKOS_INLINE Node empty() {
    constexpr float far = 2 * edge_of_chart;
    return {{far, far, far}, INT32_MAX, {-far, -far, -far}, -1};
  }

  template <class T>
  METRIKOS_INLINE void include(const Node& other, const Site<T>* sites) {
    if (other.least_index == INT32_MAX) return;
    const auto coincide = [&](const Site<T>& a, const Site<T>& b) {
      return a.x == b.x && a.y == b.y && a.z == b.z;
    };
    if (least_index == INT32_MAX) {
      only_site = other.only_site;
    } else if (only_site >= 0 &&
               (other.only_site < 0 || !coincide(sites[only_site], sites[other.only_site]))) {
      only_site = -1;
    }
    least_index = Lesser{}(least_index, other.least_index);
    METRIKOS_UNROLL
    for (int k = 0; k < 3; ++k) {
      low[k] = Lesser{}(low[k], other.low[k]);
      high[k] = Greater{}(high[k], other.high[k]);
    }
  }
};

template <class T>
struct Tree {
  OrderedPoints<T> points;
  Node* nodes;  // The root is number 1, and the children of node i are 2i and 2i + 1.
  unsigned first_leaf;
  const Chart* chart;

  /// The leaf in which a key belongs. A query that is one of the points is at position `guess`.
  METRIKOS_INLINE unsigned leaf_near(std::uint64_t key, Index guess) const {
    if (guess < points.count && points.keys[guess] == key) return unsigned(guess / leaf_size);
    unsigned leaf = 0;
    for (unsigned step = first_leaf / 2; step > 0; step /= 2) {
      const Index position = Index{leaf + step} * leaf_size;
      if (position < points.count && points.keys[position] <= key) leaf += step;
    }
    return leaf;
  }
};

template <class T>
struct ArrangeKernel {
  Matrix<const T> points;
  Unfolding unfolding;
  const Chart* chart;
  const std::int32_t* order;
  OrderedPoints<T> to;
  float* most_blur;  // Null for queries.

  KOKKOS_FUNCTION void operator()(Index position) const {
    Triple unfolded{Float<double>::nan, 0, 0};  // For the padding of the last leaf.
    if (position < to.count) {
      const Vector<const T> row = points.row(order[position]);
      to.sites[position] = site_of(row, order[position]);
      unfolded = unfolding(row);
      const float blur = chart->blur_of(site_of(row, 0));
      if (most_blur != nullptr && blur > 0 && blur > load_relaxed(most_blur))
        Kokkos::atomic_fetch_max(most_blur, blur);
    }
    const Spot place = chart->place_of(unfolded);
    for (int k = 0; k < 3; ++k)
      to.leaves[position / leaf_size].at[k][position % leaf_size] = place.at[k];
  }
};

template <class T>
struct LeafBoxesKernel {
  Tree<T> tree;

  KOKKOS_FUNCTION void operator()(Index leaf) const {
    Node box = Node::empty();
    const Index end = Lesser{}((leaf + 1) * leaf_size, tree.points.count);
    for (Index position = leaf * leaf_size; position < end; ++position) {
      const Spot place = tree.points.place(position);
      Node own = Node::empty();
      for (int k = 0; k < 3 && place.at[0] <= edge_of_chart; ++k)
        own.low[k] = own.high[k] = place.at[k];
      own.least_index = tree.points.sites[position].index;
      own.only_site = std::int32_t(position);
      box.include(own, tree.points.sites);
    }
    tree.nodes[tree.first_leaf + leaf] = box;
  }
};

/// Fills several levels in one launch, each straight from the level that starts at node `finished`.
template <class T>
struct UpperBoxesKernel {
  static constexpr int levels = 4;

  Tree<T> tree;
  Index first;
  Index finished;

  KOKKOS_FUNCTION void operator()(Index number) const {
    Index below = first + number;
    int count = 1;
    for (; below < finished; below *= 2) count *= 2;
    Node box = Node::empty();
    for (int own = 0; own < count; ++own) box.include(tree.nodes[below + own], tree.points.sites);
    tree.nodes[first + number] = box;
  }
};

/// Both of these last as long as the call.
template <class Space, class T>
OrderedPoints<T> ordered(Call<Space>& call, const Matrix<const T>& points,
                         const Unfolding& unfolding, const Chart* chart, float* most_blur) {
  const Index n = points.rows;
  const auto buffer = [&] {
    return KeyedValues<std::uint64_t, std::int32_t>{
        call.template temporary<std::uint64_t>(n, "keys"),
        call.template temporary<std::int32_t>(n, "order")};
  };
  const auto unsorted = buffer();
  run_range(call.label("keys"), call.space(), n,
            CurveKeysKernel<T>{points, unfolding, chart, unsorted.keys, unsorted.values});
  const auto sorted = stable_sort(call, unsorted, buffer(), n, key_bits(points.columns));

  const Index leaves = ceil_div<Index>(n, leaf_size);
  const OrderedPoints<T> result{call.template temporary<Site<T>>(n, "sites"),
                                call.template temporary<Leaf>(leaves, "leaves"), sorted.keys, n};
  run_range(call.label("arrange"), call.space(), leaves * leaf_size,
            ArrangeKernel<T>{points, unfolding, chart, sorted.values, result, most_blur});
  return result;
}

template <class Space, class T>
Tree<T> tree_of(Call<Space>& call, const Matrix<const T>& points, const Unfolding& unfolding) {
  using Drawing = ChartKernel<T>;
  auto* const chart = call.template temporary<Chart>(1, "chart");
  run_teams<is_host_space<Space> ? 1 : Drawing::samples, 1, typename Drawing::Scratch>(
      call.label("chart"), call.space(), 1,
      Drawing{points, Sample(std::min<Index>(Drawing::samples, points.rows), points.rows),
              unfolding, chart});

  Tree<T> tree{ordered(call, points, unfolding, chart, &chart->points_blur), nullptr, 2, chart};
  while (Index{tree.first_leaf} * leaf_size < points.rows) tree.first_leaf *= 2;
  tree.nodes = call.template temporary<Node>(2 * Index{tree.first_leaf}, "boxes");
  run_range(call.label("leaf_boxes"), call.space(), tree.first_leaf, LeafBoxesKernel<T>{tree});
  for (Index finished = tree.first_leaf; finished > 2; finished >>= UpperBoxesKernel<T>::levels) {
    const Index first = std::max<Index>(finished >> UpperBoxesKernel<T>::levels, 2);
    run_range(call.label("boxes"), call.space(), finished - first,
              UpperBoxesKernel<T>{tree, first, finished});
  }
  return tree;
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
