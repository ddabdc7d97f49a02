#include <algorithm>
#include <cstdlib>
#include <random>

#include <metrikos/distance.hpp>

#include "operation.hpp"
#include "points.hpp"
#include "support/reference_distances.hpp"

namespace {

using namespace metrikos;

struct Definition {
  reference::Distance distance;
  double operations_per_coordinate = 2;
  double bound_factor = 1;
  double absolute_epsilons = 0;
  bool is_absolute = false;
};

/// Rows of x and y, and where their distance is.
struct Sample {
  std::int64_t i;
  std::int64_t j;
  std::int64_t offset;
};

/// A trial without its call. `sample_at(a, b)` picks an output from two random numbers.
template <class T, class Out, class SampleAt>
Trial checked_trial(const Case& row, const Definition& definition, const Matrix<T>& x,
                    const Matrix<T>& y, const Matrix<Out>& out, const SampleAt& sample_at) {
  using Real = detail::real_for_t<T>;
  Trial trial;
  trial.error = [=] {
    std::mt19937 random(3);
    double worst = 0;
    for (int number = 0; number < 64 && number * row.d < 1 << 23 && out.elements.size() > 0;
         ++number) {
      const auto a = std::int64_t(random());
      const Sample sample = sample_at(a, std::int64_t(random()));
      const auto expected =
          definition.distance(gather_row(x.view, sample.i), gather_row(y.view, sample.j));
      const auto bound = definition.bound_factor * reference::distance_tolerance<Real>(row.d) *
                             (definition.is_absolute ? 1 : expected) +
                         definition.absolute_epsilons * std::numeric_limits<Real>::epsilon() +
                         (std::is_same_v<Out, Half> ? 0x1p-11 * expected : 0);
      worst = std::max(
          worst,
          share_of_bound(gather(out.elements.data() + sample.offset, 1)[0] - expected, bound));
    }
    return worst;
  };

  const auto pairs = double(out.elements.size());
  Work& work = trial.work;
  work.bytes_read =
      double(sizeof(T) * (x.elements.size() + (row.op == "pdist" ? 0 : y.elements.size())));
  work.bytes_written = sizeof(Out) * pairs;
  const bool is_product = row.variant.find("euclidean") != std::string::npos ||
                          (definition.is_absolute && row.variant != "jensenshannon");
  if (detail::has_tensor_cores<Space> && is_product) {
    (sizeof(Real) == 4 ? work.half_products : work.double_products) =
        pairs * double(row.d) * (std::is_same_v<T, float> ? 3 : 1);
  } else if (is_product && sizeof(Out) == sizeof(Real) && !std::is_integral_v<Out>) {
    (sizeof(Real) == 4 ? work.float_products : work.double_products) = pairs * double(row.d);
  } else {
    (sizeof(Real) == 4 ? work.float_operations : work.double_operations) =
        pairs * double(row.d) * definition.operations_per_coordinate / (sizeof(T) == 1 ? 4 : 1);
  }
  return trial;
}

template <class T, class Out = T, class Metric>
Trial cdist_trial(const Case& row, const Metric& metric, const Definition& definition) {
  const auto x = points_for<T>(row, row.n, 1);
  const auto y = points_for<T>(row, row.m, 2);
  const Matrix<Out> out(row.n, row.m, row.layout == "left", row.offset);
  Trial trial = checked_trial(row, definition, x, y, out, [=](auto a, auto b) {
    return Sample{a % row.n, b % row.m,
                  std::int64_t(a % row.n * out.view.stride(0) + b % row.m * out.view.stride(1))};
  });
  trial.call = call_on(row, [=](const auto& on) { cdist(on, x.view, y.view, out.view, metric); });
  return trial;
}

/// `k` problems, whose rows follow each other in one matrix.
Trial batches_trial(const Case& row) {
  const auto x = points_for<float>(row, row.k * row.n, 1);
  const auto y = points_for<float>(row, row.k * row.m, 2);
  const bool left = row.layout == "left";
  const Matrix<float> out(row.k * row.n, row.m, left);
  const auto row_of = [=](auto batch, auto i, auto rows) {
    return left ? batch + i * row.k : batch * rows + i;
  };
  Trial trial = checked_trial(row, {reference::minkowski(2)}, x, y, out, [=](auto a, auto b) {
    const auto i = row_of(a % row.k, a / row.k % row.n, row.n);
    return Sample{i, row_of(a % row.k, b % row.m, row.m),
                  std::int64_t(i * out.view.stride(0) + b % row.m * out.view.stride(1))};
  });
  const auto stacked = [=](const Matrix<float>& matrix, std::int64_t rows) {
    const auto& view = matrix.view;
    return Kokkos::View<float***, Kokkos::LayoutStride>(
        view.data(),
        Kokkos::LayoutStride(row.k, row_of(1, 0, rows) * view.stride(0), rows,
                             row_of(0, 1, rows) * view.stride(0), view.extent(1), view.stride(1)));
  };
  trial.call = call_on(row, [=](const auto& on) {
    cdist(on, stacked(x, row.n), stacked(y, row.m), stacked(out, row.n));
  });
  return trial;
}

template <class T>
Trial pdist_trial(const Case& row, const AnyMetric& metric, const Definition& definition) {
  const auto x = points_for<T>(row, row.n, 1);
  const Matrix<T> out(condensed_size(row.n), 1, false);
  Trial trial = checked_trial(row, definition, x, x, out, [=](auto a, auto b) {
    const auto j = (a + 1 + b % (row.n - 1)) % row.n;
    return Sample{a % row.n, j, condensed_index(row.n, a % row.n, j)};
  });
  trial.call = call_on(row, [=](const auto& on) { pdist(on, x.view, out.elements, metric); });
  return trial;
}

template <class T, class Metric>
Trial paired_trial(const Case& row, const Metric& metric, const Definition& definition) {
  const auto x = points_for<T>(row, row.n, 1);
  const auto y = points_for<T>(row, row.n, 2);
  const Matrix<T> out(row.n, 1, false);
  Trial trial = checked_trial(row, definition, x, y, out, [=](auto a, auto /*b*/) {
    return Sample{a % row.n, a % row.n, a % row.n};
  });
  trial.call = call_on(
      row, [=](const auto& on) { paired_distances(on, x.view, y.view, out.elements, metric); });
  return trial;
}

template <class T>
Trial squareform_trial(const Case& row) {
  const bool expands = row.op == "squareform";
  const Matrix<T> square(row.n, row.n, row);
  const Matrix<T> list(condensed_size(row.n), 1, false, row.offset);
  draw(expands ? list.elements : square.elements, 1, false);

  Trial trial;
  trial.call = call_on(row, [=](const auto& on) {
    expands ? squareform(on, list.elements, square.view)
            : squareform(on, square.view, list.elements);
  });
  trial.error = [=] {
    const std::int64_t i = row.n / 3;
    const auto in_list =
        gather(list.elements.data() + condensed_index(row.n, i, i + 1), row.n - i - 1);
    const auto in_square = gather_row(square.view, i);
    return share_of_bound(
        std::equal(in_list.begin(), in_list.end(), in_square.begin() + i + 1) ? 0 : 1, 0);
  };
  trial.work.bytes_read = double(sizeof(T) * list.elements.size());
  trial.work.bytes_written = double(sizeof(T) * (expands ? square : list).elements.size());
  return trial;
}

/// Of a variant that AnyMetric can parse, with Minkowski's p after its name.
std::optional<Definition> definition_of(const Case& row, double& p) {
  const std::string& name = row.variant;
  if (name == "euclidean") return Definition{reference::minkowski(2)};
  if (name == "sqeuclidean") return Definition{reference::power_sum(2, 1)};
  if (name == "manhattan") return Definition{reference::minkowski(1)};
  if (name == "chebyshev") return Definition{reference::chebyshev()};
  if (name == "hamming") return Definition{reference::hamming()};
  if (name == "jaccard") return Definition{reference::jaccard(), 0.25};
  if (name == "canberra") return Definition{reference::canberra(), 8};
  if (name == "braycurtis") return Definition{reference::bray_curtis(), 4};
  if (name == "haversine" && row.d == 2) return Definition{reference::haversine, 32, 1, 8};
  if (name == "cosine" || name == "correlation")
    return Definition{reference::cosine(name != "cosine"), 2, 1, 0, true};
  if (name == "jensenshannon") {
    const auto root = [](const auto& u, const auto& v) {
      return std::sqrt(reference::jensen_shannon_divergence(u, v));
    };
    return Definition{root, 16, 4, 0, true};
  }
  if (const std::string prefix = "minkowski"; name.rfind(prefix, 0) == 0) {
    char* end = nullptr;
    p = std::strtod(name.c_str() + prefix.size(), &end);
    // A logarithm and an exponential each take as long as eight operations on NVIDIA's GPUs.
    const double operations = p == 1 || p == 2 ? 2 : p == 3 ? 3 : 16;
    if (*end == '\0' && std::isfinite(p) && p > 0)
      return Definition{reference::minkowski(p), operations, 4 / std::min(p, 1.0)};
  }
  return std::nullopt;
}

template <class T>
std::optional<Preparation> periodic_operation(const Case& row) {
  const auto with = [&](const Box& box, const Definition& definition) -> Preparation {
    return [=] { return cdist_trial<T>(row, Periodic{Euclidean{}, box}, definition); };
  };
  const reference::Distance euclidean = reference::minkowski(2);
  const reference::Edges edges{{{3.1, 0, 0}, {1.2, 4.2, 0}, {-0.7, 1.9, 5.3}}};
  if (row.op != "cdist" || row.d != 3) return std::nullopt;
  if (row.variant == "periodic")
    return with(Box{3.1, 4.2, 5.3}, {reference::in_box(euclidean, {3.1, 4.2, 5.3}), 4});
  if (row.variant == "triclinic") {
    return with(Box::triclinic(edges[0], edges[1], edges[2]),
                {reference::in_triclinic_box(euclidean, edges, 6), 20, 1, 6});
  }
  return std::nullopt;
}

template <class T>
std::optional<Preparation> real_operation(const Case& row) {
  if ((row.op == "squareform" || row.op == "condense") && row.n > 1)
    return [=] { return squareform_trial<T>(row); };
  double p = 2;
  const auto definition = definition_of(row, p);
  if (!definition) return periodic_operation<T>(row);

  const auto metric =
      AnyMetric::parse(row.variant.substr(0, row.variant.find_first_of("0123456789.")), p);
  if (row.op == "cdist") return [=] { return cdist_trial<T>(row, metric, *definition); };
  if (row.op == "pdist") return [=] { return pdist_trial<T>(row, metric, *definition); };
  if (row.op == "paired" && row.variant == "euclidean")
    return [=] { return paired_trial<T>(row, Euclidean{}, *definition); };
  if (row.op == "paired" && row.variant == "cosine")
    return [=] { return paired_trial<T>(row, Cosine{}, *definition); };
  return std::nullopt;
}

}  // namespace

std::optional<Preparation> distance_operation(const Case& row) {
  const auto is = [&](const char* variant, const char* dtype) {
    return row.op == "cdist" && row.variant == variant && row.dtype == dtype;
  };
  if (row.op == "cdist" && row.k > 0) {
    if (is("euclidean", "f32")) return [=] { return batches_trial(row); };
    return std::nullopt;
  }
  if (row.dtype == "f32") return real_operation<float>(row);
  if (row.dtype == "f64") return real_operation<double>(row);

  using Byte = std::uint8_t;
  const Definition euclidean{reference::minkowski(2)};
  if (is("euclidean", "f16")) return [=] { return cdist_trial<Half>(row, Euclidean{}, euclidean); };
  if (is("euclidean", "bf16"))
    return [=] { return cdist_trial<BFloat16, float>(row, Euclidean{}, euclidean); };
  if (is("euclidean", "i16"))
    return [=] { return cdist_trial<std::int16_t, float>(row, Euclidean{}, euclidean); };
  if (is("euclidean", "i32"))
    return [=] { return cdist_trial<std::int32_t, double>(row, Euclidean{}, euclidean); };
  if (is("jaccard", "bool"))
    return [=] { return cdist_trial<bool, float>(row, Jaccard{}, {reference::jaccard(), 0.5}); };
  if (is("euclidean", "u8"))
    return [=] { return cdist_trial<Byte, float>(row, Euclidean{}, euclidean); };
  if (is("sqeuclidean", "u8"))
    return [=] {
      return cdist_trial<Byte, std::int32_t>(row, SquaredEuclidean{},
                                             {reference::power_sum(2, 1), 2, 0});
    };
  if (is("manhattan", "u8"))
    return [=] {
      return cdist_trial<Byte, std::int32_t>(row, Manhattan{}, {reference::minkowski(1), 2, 0});
    };
  if (is("bithamming", "u8"))
    return [=] {
      return cdist_trial<Byte, std::int32_t>(row, BitHamming{}, {reference::bit_hamming, 8, 0});
    };
  return std::nullopt;
}
