#include <algorithm>
#include <memory>

#include <metrikos/neighbors.hpp>

#include "operation.hpp"
#include "points.hpp"

using Numbers = Kokkos::View<std::int32_t**, Kokkos::LayoutRight>;

/// A search's sums over bytes are exact, whereas `distance` rounds them to float.
template <class Row, class Metric>
KOKKOS_FUNCTION double distance_between(const Row& x, const Row& y, const Metric& metric) {
  if constexpr (std::is_integral_v<typename Row::value_type> &&
                std::is_same_v<Metric, metrikos::SquaredEuclidean>) {
    double sum = 0;
    for (std::size_t i = 0; i < x.extent(0); ++i) sum += (x(i) - y(i)) * (x(i) - y(i));
    return sum;
  } else {
    return metrikos::distance(x, y, metric);
  }
}

/// Counts the points that come no later than `last` at distance `bound`.
template <class Points, class Metric>
struct CountKernel {
  Points queries;
  Points points;
  Metric metric;
  std::int64_t query;
  double bound;
  std::int64_t last;

  KOKKOS_FUNCTION void operator()(std::int64_t j, std::int64_t& count) const {
    const double own = distance_between(Kokkos::subview(queries, query, Kokkos::ALL),
                                        Kokkos::subview(points, j, Kokkos::ALL), metric);
    count += own < bound || (own == bound && j <= last) ? 1 : 0;
  }
};

namespace {

using namespace metrikos;

template <class T, class Out, class Metric>
struct Search {
  Case row;
  Metric metric;
  bool is_graph = row.op == "knn_graph" || row.op == "radius_graph";
  Matrix<T> y = points_for<T>(row, is_graph ? row.n : row.m, 2);
  Matrix<T> x = is_graph ? y : points_for<T>(row, row.n, 1);

  /// Of the candidates, which in a graph exclude the query itself.
  std::int64_t count_up_to(std::int64_t i, double bound, std::int64_t last) const {
    std::int64_t count = 0;
    Kokkos::parallel_reduce(
        "count", y.view.extent(0),
        CountKernel<decltype(x.view), Metric>{x.view, y.view, metric, i, bound, last}, count);
    return count - (is_graph && (bound > 0 || i <= last) ? 1 : 0);
  }

  template <class IsRight>
  double error_in_sample(const IsRight& is_right) const {
    for (std::int64_t i = 0; i < row.n; i += row.n / 16 + 1) {
      if (!is_right(i)) return HUGE_VAL;
    }
    return 0;
  }

  Work work(double neighbors) const {
    Work least;
    least.bytes_read = double(sizeof(T) * (y.elements.size() + (is_graph ? 0 : x.elements.size())));
    least.bytes_written = neighbors * (4 + sizeof(Out));
    const double terms =
        double(row.n) * double(y.view.extent(0)) * double(std::max<std::int64_t>(row.d, 4));
    if (row.d <= 3 && std::is_floating_point_v<T> && row.variant != "cosine")
      return least;  // Most pairs need no look.
    if (row.variant != "manhattan" && row.variant != "bit_hamming") {
      (detail::has_tensor_cores<Space> ? least.half_products : least.float_products) = terms;
    } else {
      (sizeof(T) == 8 ? least.double_operations : least.float_operations) = 2 * terms;
    }
    return least;
  }

  Trial nearest() const {
    const Numbers indices("indices", row.n, row.k);
    const Kokkos::View<Out**, Kokkos::LayoutRight> distances("distances", row.n, row.k);
    Trial trial{call_on(row,
                        [=, *this](const auto& on) {
                          is_graph ? knn_graph(on, x.view, indices, distances, metric)
                                   : knn(on, x.view, y.view, indices, distances, metric);
                        }),
                [=, *this] {
                  return error_in_sample([&](std::int64_t i) {
                    return count_up_to(i, double(gather_row(distances, i).back()),
                                       std::int64_t(gather_row(indices, i).back())) == row.k;
                  });
                },
                work(double(row.n * row.k))};
    if (row.op == "index_knn") {
      trial.call = call_on(row, [=, *this, index = NeighborIndex(Space(), y.view, metric)](
                                    const auto& on) { index.knn(on, x.view, indices, distances); });
    }
    return trial;
  }

  /// The radius holds k points for a typical query.
  Trial within() const {
    const std::int64_t some = std::min<std::int64_t>(row.n, 63);
    const Kokkos::View<Out**, Kokkos::LayoutRight> distances("distances", some, row.k);
    knn(Space(),
        Kokkos::subview(x.view, std::pair<std::int64_t, std::int64_t>(0, some), Kokkos::ALL),
        y.view, Numbers("indices", some, row.k), distances, metric);
    auto kth = gather(distances.data() + row.k - 1, some, row.k);
    std::sort(kth.begin(), kth.end());
    const auto radius = double(kth[some / 2]);

    const auto graph = std::make_shared<NeighborGraph<Out>>();
    const auto call = call_on(row, [=, *this](const auto& on) {
      is_graph ? radius_graph(on, x.view, radius, *graph, metric)
               : radius_neighbors(on, x.view, y.view, radius, *graph, metric);
    });
    call();
    return {call,
            [=, *this] {
              return error_in_sample([&](std::int64_t i) {
                const auto ends = gather(graph->graph.row_map.data() + i, 2);
                return count_up_to(i, radius, INT64_MAX) == std::int64_t(ends[1] - ends[0]);
              });
            },
            work(double(graph->nnz()))};
  }
};

template <class T, class Out = T, class Metric>
Preparation search(const Case& row, const Metric& metric) {
  return [=] {
    const Search<T, Out, Metric> own{row, metric};
    return row.op.find("radius") == 0 ? own.within() : own.nearest();
  };
}

}  // namespace

std::optional<Preparation> neighbors_operation(const Case& row) {
  const char* const operations[]{"knn", "knn_graph", "index_knn", "radius", "radius_graph"};
  if (std::count(std::begin(operations), std::end(operations), row.op) == 0 || row.n == 0 ||
      row.k == 0)
    return std::nullopt;
  const auto is = [&](const char* variant, const char* dtype) {
    return row.variant == variant && row.dtype == dtype;
  };
  if (is("sqeuclidean", "f32")) return search<float>(row, SquaredEuclidean{});
  if (is("sqeuclidean", "f64")) return search<double>(row, SquaredEuclidean{});
  if (is("sqeuclidean", "u8")) return search<std::uint8_t, std::int32_t>(row, SquaredEuclidean{});
  if (is("euclidean", "f32")) return search<float>(row, Euclidean{});
  if (is("periodic", "f64") && row.d == 3)
    return search<double>(row, Periodic{Euclidean{}, Box{1, 1, 1}});
  if (is("cosine", "f32")) return search<float>(row, Cosine{});
  if (is("manhattan", "f32")) return search<float>(row, Manhattan{});
  if (is("bit_hamming", "u8")) return search<std::uint8_t, std::int32_t>(row, BitHamming{});
  return std::nullopt;
}
