#include <algorithm>
#include <cstdlib>
#include <random>

#include <metrikos/distance.hpp>

#include "data.hpp"
#include "operation.hpp"
#include "support/reference_distances.hpp"

namespace {

struct Definition {
  reference::Distance distance;
  double operations_per_coordinate = 2;
  double bound_factor = 1;
  double absolute_epsilons = 0;
};

template <class T, class Metric>
Trial cdist_trial(const Case& row, const Metric& metric, const Definition& definition) {
  const bool left = row.layout == "left";
  const bool binary = row.data == "binary" || row.variant == "hamming";
  const Matrix<T> x(row.n, row.d, left);
  const Matrix<T> y(row.m, row.d, left);
  const Matrix<T> out(row.n, row.m, left);
  draw(x.elements, 1, binary);
  draw(y.elements, 2, binary);

  Trial trial;
  trial.call = [=, context = metrikos::Context<>()] {
    metrikos::cdist(context, x.view, y.view, out.view, metric);
  };
  trial.error = [=] {
    std::mt19937_64 random(3);
    double worst = 0;
    for (int sample = 0; sample < 32 && out.elements.size() > 0; ++sample) {
      const auto i = sample == 0 ? row.n - 1 : std::int64_t(random() % row.n);
      const auto j = sample == 0 ? row.m - 1 : std::int64_t(random() % row.m);
      const auto expected = definition.distance(gather_row(x.view, i), gather_row(y.view, j));
      const T* const result = out.view.data() + i * out.view.stride(0) + j * out.view.stride(1);
      const auto bound =
          definition.bound_factor * reference::distance_tolerance<T>(row.d) * expected +
          definition.absolute_epsilons * std::numeric_limits<T>::epsilon();
      worst = std::max(worst, share_of_bound(gather(result, 1)[0] - expected, bound));
    }
    return worst;
  };

  const auto pairs = double(out.elements.size());
  trial.work.bytes_read = double(sizeof(T) * (x.elements.size() + y.elements.size()));
  trial.work.bytes_written = sizeof(T) * pairs;
  (sizeof(T) == 4 ? trial.work.float_operations : trial.work.double_operations) =
      pairs * double(row.d) * definition.operations_per_coordinate;
  return trial;
}

template <class T>
std::optional<Preparation> cdist_operation(const Case& row) {
  using namespace metrikos;
  const auto with = [&](auto metric, const Definition& definition) -> Preparation {
    return [=] { return cdist_trial<T>(row, metric, definition); };
  };
  const reference::Distance euclidean = reference::minkowski(2);

  if (row.variant == "euclidean") return with(Euclidean{}, {euclidean});
  if (row.variant == "sqeuclidean") return with(SquaredEuclidean{}, {reference::power_sum(2, 1)});
  if (row.variant == "manhattan") return with(Manhattan{}, {reference::minkowski(1)});
  if (row.variant == "chebyshev") return with(Chebyshev{}, {reference::chebyshev()});
  if (row.variant == "hamming") return with(Hamming{}, {reference::hamming()});
  if (const std::string name = "minkowski"; row.variant.rfind(name, 0) == 0) {
    char* end = nullptr;
    const double p = std::strtod(row.variant.c_str() + name.size(), &end);
    if (*end != '\0' || !std::isfinite(p) || p <= 0) return std::nullopt;
    // A logarithm and an exponential each take as long as eight operations on NVIDIA's GPUs.
    const double operations = p == 1 || p == 2 ? 2 : p == 3 ? 3 : 16;
    return with(Minkowski{p}, {reference::minkowski(p), operations, 4 / std::min(p, 1.0)});
  }
  if (row.variant == "periodic" && row.d == 3) {
    return with(Periodic{Euclidean{}, Box{3.1, 4.2, 5.3}},
                {reference::in_box(euclidean, {3.1, 4.2, 5.3}), 4});
  }
  if (row.variant == "triclinic" && row.d == 3) {
    const reference::Edges edges{{{3.1, 0, 0}, {1.2, 4.2, 0}, {-0.7, 1.9, 5.3}}};
    return with(Periodic{Euclidean{}, Box::triclinic(edges[0], edges[1], edges[2])},
                {reference::in_triclinic_box(euclidean, edges, 6), 20, 1, 6});
  }
  return std::nullopt;
}

}  // namespace

std::optional<Preparation> distance_operation(const Case& row) {
  if (row.op != "cdist") return std::nullopt;
  if (row.dtype == "f32") return cdist_operation<float>(row);
  if (row.dtype == "f64") return cdist_operation<double>(row);
  return std::nullopt;
}
