// Sums over the pairs of n points in a periodic unit cube, each with about k within the cutoff.
#include <numeric>

#include <metrikos/neighbors.hpp>

#include "operation.hpp"
#include "points.hpp"

/// A soft repulsion, and the number of neighbours.
template <class T>
struct SoftForce {
  T cutoff;

  KOKKOS_FUNCTION Kokkos::Array<T, 4> operator()(T r, int /*i*/, int /*j*/,
                                                 const Kokkos::Array<T, 3>& g) const {
    const T push = (cutoff - r) / r;
    return {push * g[0], push * g[1], push * g[2], 1};
  }
};

template <class T>
struct Bell {
  KOKKOS_FUNCTION T operator()(T r, int /*i*/, int /*j*/) const { return std::exp(-r * r / 2); }
};

namespace {

using namespace metrikos;

template <class T>
Trial cutoff_trial(Case row) {
  row.data = "uniform";
  const auto x = points_for<T>(row, row.n, 1);
  const double cutoff = std::cbrt(double(row.k) / double(row.n) * 3 / (4 * M_PI));
  const Periodic metric{Euclidean{}, Box{1, 1, 1}};
  const auto graph = radius_graph(Space(), x.view, cutoff, metric);
  const auto expected = double(graph.nnz());

  Trial trial;
  trial.work.bytes_read = double(sizeof(T) * x.elements.size());
  if (row.op == "pair_histogram") {
    const Kokkos::View<double*, Kokkos::HostSpace> edges("edges", 101);
    for (int edge = 0; edge <= 100; ++edge) edges(edge) = edge / 100.0 * cutoff;
    const Kokkos::View<std::int64_t*> counts("counts", 100);
    trial.call =
        call_on(row, [=](const auto& on) { pair_histogram(on, x.view, edges, counts, metric); });
    trial.error = [=] {
      const auto bins = gather(counts.data(), 100);
      return share_of_bound(2 * std::accumulate(bins.begin(), bins.end(), 0.0L) - expected, 0);
    };
    return trial;
  }

  const Matrix<T> out(row.n, 4, false);
  const auto sum = [=](const auto& on, const auto& option) {
    reduce_pairs(on, x.view, x.view, out.view, SoftForce<T>{T(cutoff)}, Sum{}, metric,
                 Within{cutoff}, option);
  };
  if (row.variant == "verlet") {
    trial.call = call_on(row, [=](const auto& on) { sum(on, Among{graph}); });
    trial.work.bytes_read += 4 * expected;
  } else {
    trial.call = call_on(row, [=](const auto& on) { sum(on, ExcludeSelf{}); });
  }
  trial.error = [=] {
    const auto counts = gather(out.elements.data() + 3, row.n, 4);
    return share_of_bound(std::accumulate(counts.begin(), counts.end(), 0.0L) - expected, 0);
  };
  return trial;
}

/// A kernel density estimate over all n×m pairs.
Trial density_trial(const Case& row) {
  const auto x = points_for<float>(row, row.n, 1);
  const auto y = points_for<float>(row, row.m, 2);
  const Kokkos::View<float*> out("out", row.n);
  Trial trial;
  trial.call = call_on(
      row, [=](const auto& on) { reduce_pairs(on, x.view, y.view, out, Bell<float>{}, Sum{}); });
  trial.error = [=] {
    std::vector<long double> squares(row.m);
    const auto query = gather_row(x.view, 0);
    for (std::int64_t k = 0; k < row.d; ++k) {
      const auto column = gather(&y.view.data()[k * y.view.stride(1)], row.m, y.view.stride(0));
      for (std::int64_t j = 0; j < row.m; ++j) squares[j] += std::pow(column[j] - query[k], 2);
    }
    long double expected = 0;
    for (const long double square : squares) expected += std::exp(-square / 2);
    return share_of_bound(gather(out.data(), 1)[0] - expected, 1e-4 * expected);
  };
  trial.work.float_operations = double(row.n) * double(row.m) * double(2 * row.d + 16);
  return trial;
}

}  // namespace

std::optional<Preparation> particles_operation(const Case& row) {
  if (row.op == "reduce_pairs" && row.variant == "density" && row.dtype == "f32" && row.n > 0)
    return [=] { return density_trial(row); };
  const bool has_forces =
      row.op == "reduce_pairs" && (row.variant == "forces" || row.variant == "verlet");
  if ((has_forces || row.op == "pair_histogram") && row.dtype == "f64" && row.d == 3 && row.n > 0)
    return [=] { return cutoff_trial<double>(row); };
  return std::nullopt;
}
