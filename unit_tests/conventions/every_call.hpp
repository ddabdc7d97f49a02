// One call of each public function, on each of its main paths.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <metrikos/metrikos.hpp>

#include "support/lists.hpp"
#include "support/table.hpp"

struct OwnDistance {
  KOKKOS_FUNCTION float operator()(float r, std::int64_t /*i*/, std::int64_t /*j*/) const {
    return r;
  }
};

template <class Space>
struct Job {
  std::string function;
  bool may_wait;  // Since it returns a value to the host, a graph or an index.
  std::function<void(const Space&)> on_instance;
  std::function<void(const metrikos::Context<Space>&)> on_context;
  std::function<std::vector<double>()> take_result;  // It wipes the output.
};

/// Enough for matrix products, the filter and the tree.
struct Sizes {
  int rows;
  int columns;
  int particles;
};
inline constexpr Sizes host_sizes{520, 40, 1100};
inline constexpr Sizes default_sizes = default_is_host ? host_sizes : Sizes{2100, 128, 11000};

template <class Space>
class EveryCall {
 public:
  explicit EveryCall(const Sizes& sizes = default_sizes)
      : x_(normal<float>(sizes.rows, sizes.columns)),
        particles_(normal<float>(sizes.particles, 3)) {
    add_distances();
    add_searches(x_, 7);
    add_searches(particles_, 0.3);
    add_pair_sums();
    add_reductions();
    add_the_rest();
  }

  auto begin() const { return jobs_.begin(); }
  auto end() const { return jobs_.end(); }

 private:
  template <class Data>
  using View = Kokkos::View<Data, Kokkos::LayoutRight, typename Space::memory_space>;
  using Graph = metrikos::NeighborGraph<float, typename Space::device_type>;

  template <class T>
  static View<T**> normal(int rows, int columns) {
    View<T**> view("normal", rows, columns);
    const auto list = device_list<T, Space>(normal_list<T>(view.size(), 1));
    Kokkos::deep_copy(view, as_matrix(list, columns));
    return view;
  }

  template <class Out>
  static std::vector<double> taken_from(const Out& out) {
    Kokkos::fence();
    const auto values = host_list(out);
    Kokkos::deep_copy(out, 0);
    return {values.begin(), values.end()};
  }

  template <class Out, class Call>
  void add(const char* function, const Out& out, const Call& call, bool may_wait = false) {
    jobs_.push_back({function, may_wait, call, call, [=] { return taken_from(out); }});
  }

  /// `call(on, graph)` fills the same graph each time.
  template <class Call>
  void add_graph(const char* function, const Call& call) {
    const auto graph = std::make_shared<Graph>();
    const auto fill = [=](const auto& on) { call(on, *graph); };
    jobs_.push_back({function, true, fill, fill, [=] { return taken_from(graph->values); }});
  }

  void add_distances() {
    using namespace metrikos;
    const auto x = x_;
    const std::int64_t n = x.extent(0);
    const View<float**> square("square", n, n);
    const View<float*> condensed("condensed", condensed_size(n));
    const View<float*> list("list", n);
    const auto some = normal<float>(1, int(condensed.size()));
    add("cdist", square, [=](const auto& on) { cdist(on, x, x, square); });
    add("pdist", condensed, [=](const auto& on) { pdist(on, x, condensed, Cosine{}); });
    add("squareform", square,
        [=](const auto& on) { squareform(on, Kokkos::subview(some, 0, Kokkos::ALL), square); });
    const auto y = normal<float>(int(x.extent(1)), int(n));
    add("paired_distances", list,
        [=](const auto& on) { paired_distances(on, x, transposed(y), list); });
  }

  void add_searches(const View<float**>& x, double radius) {
    using namespace metrikos;
    const View<int**> indices("indices", x.extent(0), 5);
    const View<float**> nearest("nearest", x.extent(0), 5);
    add("knn", indices, [=](const auto& on) { knn(on, x, x, indices, nearest); });
    add("knn_graph", nearest, [=](const auto& on) { knn_graph(on, x, indices, nearest); });
    add_graph("radius_graph",
              [=](const auto& on, Graph& graph) { radius_graph(on, x, radius, graph); });
    add_graph("radius_neighbors",
              [=](const auto& on, Graph& graph) { radius_neighbors(on, x, x, radius, graph); });

    const auto index = std::make_shared<NeighborIndex<Space, float>>(Space(), x);
    add("NeighborIndex::knn", indices,
        [=](const auto& on) { index->knn(on, x, indices, nearest); });
    add_graph("NeighborIndex::radius_neighbors",
              [=](const auto& on, Graph& graph) { index->radius_neighbors(on, x, radius, graph); });
    const auto rebuilt = std::make_shared<NeighborIndex<Space, float>>(
        Space(), Kokkos::subview(x, std::pair(0, 1), Kokkos::ALL));
    const auto rebuild = [=](const auto& on) { rebuilt->rebuild(on, x); };
    jobs_.push_back({"NeighborIndex", true, rebuild, rebuild, [=] {
                       Kokkos::fence();
                       rebuilt->knn(Space(), x, indices, nearest);
                       return taken_from(indices);
                     }});
  }

  void add_pair_sums() {
    using namespace metrikos;
    const auto x = particles_;
    const View<float*> sums("sums", x.extent(0));
    add("reduce_pairs", sums, [=](const auto& on) {
      reduce_pairs(on, x, x, sums, OwnDistance{}, Sum{}, Euclidean{}, Within{0.3});
    });
    const Kokkos::View<double*, Kokkos::HostSpace> edges("edges", 4);
    for (int edge = 0; edge < 4; ++edge) edges(edge) = 0.1 * edge;
    const View<std::int64_t*> counts("counts", 3);
    add("pair_histogram", counts, [=](const auto& on) { pair_histogram(on, x, edges, counts); });
  }

  void add_reductions() {
    using namespace metrikos;
    const auto x = normal<float>(50 * int(x_.extent(0)), 30);
    const View<float*> list("list", 30);
    add("reduce", list, [=](const auto& on) { reduce(on, x, list, Variance{}, Axis{0}); });
    const Kokkos::View<float, Kokkos::HostSpace> total("total");
    add(
        "reduce", total, [=](const auto& on) { total() = reduce(on, x, Sum{}); }, true);

    const View<float**> rows("rows", 2, 30);
    const auto offsets = device_list<int, Space>(std::vector{0, 7, int(x.extent(0))});
    add("reduce", rows, [=](const auto& on) { reduce(on, x, rows, Sum{}, Segments{offsets}); });
    const auto labels = device_list<int, Space>(normal_list<float>(x.extent(0), 1));
    add("reduce", rows, [=](const auto& on) { reduce(on, x, rows, Sum{}, Groups{labels}); });

    const auto wide = x_;
    const View<double**> square("square", wide.extent(1), wide.extent(1));
    add("covariance", square, [=](const auto& on) { covariance(on, wide, square); });
  }

  void add_the_rest() {
    using namespace metrikos;
    const auto x = x_;
    const View<float**> out("out", x.extent(0), x.extent(1));
    add("transform", out, [=](const auto& on) { transform(on, x, x, out, Multiply{}); });
    const Kokkos::View<int, Kokkos::HostSpace> same("same");
    add(
        "allclose", same, [=](const auto& on) { same() = int(allclose(on, x, x)); }, true);

    const int n = int(x.extent(0));
    const View<double**> bounds("bounds", n, 2);
    Kokkos::deep_copy(Kokkos::subview(bounds, Kokkos::ALL, 1), 5);
    const auto coefficients = normal<double>(n, 4);
    const View<double**> moments("moments", n, 4);
    const View<CellStatus*> status("status", n);
    add("cubic_cell_moments", moments,
        [=](const auto& on) { cubic_cell_moments(on, bounds, coefficients, moments, status); });
  }

  View<float**> x_;
  View<float**> particles_;
  std::vector<Job<Space>> jobs_;
};

/// An instance other than the default one, where Kokkos can make it.
inline std::vector<DefaultSpace> two_instances() {
#if KOKKOS_VERSION >= 40000
  return Kokkos::Experimental::partition_space(DefaultSpace(), std::vector{1, 1});
#else
  return {DefaultSpace(), DefaultSpace()};
#endif
}
