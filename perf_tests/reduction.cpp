#include <algorithm>
#include <numeric>
#include <random>

#include <metrikos/reduction.hpp>

#include "data.hpp"
#include "operation.hpp"
#include "support/reference_reductions.hpp"

namespace {

using namespace metrikos;

/// An output's error, as a share of the promised bound.
using Judge = std::function<double(double result, const std::vector<long double>& values)>;

template <class Out>
Judge judge_of(const std::string& variant) {
  // The bounds hold before the last rounding, which for Half is the larger part.
  const double epsilon = sizeof(Out) == 8 ? 0x1p-52 : 0x1p-23;
  const double rounding = sizeof(Out) == 2 ? 0x1p-11 : 0;
  return [=](double result, const std::vector<long double>& values) {
    if (variant == "argmax") {
      return share_of_bound(
          result - double(std::max_element(values.begin(), values.end()) - values.begin()), 0);
    }
    if (variant == "max")
      return share_of_bound(result - *std::max_element(values.begin(), values.end()), 0);
    if (variant == "logsumexp") {
      long double sum = 0;
      for (const long double value : values) sum += std::exp(value);
      return share_of_bound(result - std::log(sum), 32 * epsilon * (1 + std::fabs(result)));
    }
    const bool is_sum = variant == "sum" || variant == "reproducible_sum";
    const auto expected = is_sum              ? reference::sum(values)
                          : variant == "norm" ? std::sqrt(reference::sum(values, values))
                                              : reference::central_moment(values, 2);
    const auto bound =
        is_sum ? 8 * epsilon * reference::sum_of_magnitudes(values) : 32 * epsilon * expected;
    return share_of_bound(result - expected, bound + rounding * std::fabs(expected));
  };
}

template <class Out>
double number_at(const Kokkos::View<Out*>& out, std::int64_t i) {
  const Out result =
      Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), Kokkos::subview(out, i))();
  if constexpr (std::is_same_v<Out, Summary>) {
    return result.variance();
  } else {
    return double(result);
  }
}

template <class T, class Out, class Reducer>
Trial reduce_trial(const Case& row, const Reducer& reducer) {
  const Matrix<T> x(row.n, row.m, row);
  draw(x.elements, 1, row.data == "binary");
  const bool all = row.op == "reduce_all";
  const int axis = row.op == "reduce_rows" ? 1 : 0;
  const Kokkos::View<Out*> out("out", all ? 1 : x.view.extent(1 - axis));

  Trial trial;
  trial.call = call_on(row, [=, scalar = Kokkos::View<Out>(out.data())](const auto& on) {
    if (all) return reduce(on, x.elements, scalar, reducer);
    reduce(on, x.view, out, reducer, Axis{axis});
  });
  trial.error = [=] {
    std::mt19937_64 random(3);
    const Judge judge =
        judge_of<std::conditional_t<std::is_same_v<Out, Summary>, T, Out>>(row.variant);
    const std::int64_t length = all ? x.elements.size() : x.view.extent(axis);
    double worst = 0;
    for (std::int64_t sample = 0; sample < 16 && sample * length < 1 << 18; ++sample) {
      const auto i = std::int64_t(sample == 0 ? out.size() - 1 : random() % out.size());
      const auto values = gather(x.view.data() + i * x.view.stride(1 - axis), length,
                                 all ? 1 : x.view.stride(axis));
      worst = std::max(worst, judge(number_at(out, i), values));
    }
    return worst;
  };
  trial.work.bytes_read = double(sizeof(T) * x.elements.size());
  trial.work.bytes_written = double(sizeof(Out) * out.size());
  return trial;
}

/// Segments or groups, as many as `row.k`. With skewed data, the first holds half of the rows.
template <class T>
Trial ragged_trial(const Case& row) {
  const bool grouped = row.op == "reduce_groups";
  const Matrix<T> x(row.n, row.m, row);
  draw(x.elements, 1, false);
  const Matrix<T> out(row.k, row.m, false);

  std::mt19937_64 random(2);
  const Kokkos::View<std::int64_t*> list("list", grouped ? row.n : row.k + 1);
  const auto host = Kokkos::create_mirror_view(list);
  std::vector<std::int64_t> counts(row.k);
  for (std::int64_t i = 0; i < row.n; ++i) {
    const auto label = std::int64_t(row.data == "skewed" && i % 2 == 0 ? 0 : random() % row.k);
    ++counts[label];
    if (grouped) host(i) = label;
  }
  if (!grouped) std::partial_sum(counts.begin(), counts.end(), host.data() + 1);
  Kokkos::deep_copy(list, host);

  Trial trial;
  trial.call = call_on(row, [=](const auto& on) {
    if (grouped) return reduce(on, x.view, out.view, Sum{}, Groups{list});
    reduce(on, x.view, out.view, Sum{}, Segments{list});
  });
  trial.error = [=] {
    const auto column = gather(x.view.data(), row.n, x.view.stride(0));
    std::vector<long double> first;
    for (std::int64_t i = 0; i < row.n; ++i) {
      if (grouped ? host(i) == 0 : i < host(1)) first.push_back(column[i]);
    }
    return judge_of<T>("sum")(double(gather(out.view.data(), 1)[0]), first);
  };
  trial.work.bytes_read = double(sizeof(T) * x.elements.size() + 8 * list.size());
  trial.work.bytes_written = double(sizeof(T) * out.elements.size());
  return trial;
}

template <class T>
Trial covariance_trial(const Case& row) {
  const Matrix<T> x(row.n, row.d, row);
  draw(x.elements, 1, false);
  const Matrix<T> out(row.d, row.d, false);

  Trial trial;
  trial.call = call_on(row, [=](const auto& on) { covariance(on, x.view, out.view); });
  trial.error = [=] {
    return judge_of<T>("var")(double(gather(out.view.data(), 1)[0]),
                              gather(x.view.data(), row.n, x.view.stride(0)));
  };
  trial.work.bytes_read = double(2 * sizeof(T) * x.elements.size());  // Once for the means.
  trial.work.double_products = double(x.elements.size()) * double(row.d + 1) / 2;
  return trial;
}

template <class T>
std::optional<Preparation> reduce_operation(const Case& row) {
  if constexpr (std::is_floating_point_v<T>) {
    if (row.n > 0 && row.d > 0 && row.op == "covariance")
      return [=] { return covariance_trial<T>(row); };
    const bool ragged = row.op == "reduce_segments" || row.op == "reduce_groups";
    if (ragged && row.variant == "sum" && row.m > 0 && row.k > 0)
      return [=] { return ragged_trial<T>(row); };
  }
  if (row.op != "reduce_rows" && row.op != "reduce_cols" && row.op != "reduce_all")
    return std::nullopt;
  if (row.n == 0 || row.m == 0) return std::nullopt;

  constexpr bool is_whole = std::is_integral_v<T>;
  if (row.variant == "sum") {
    return
        [=] { return reduce_trial<T, std::conditional_t<is_whole, std::int64_t, T>>(row, Sum{}); };
  }
  if (row.variant == "argmax") return [=] { return reduce_trial<T, std::int64_t>(row, ArgMax{}); };
  if constexpr (!is_whole) {
    if (row.variant == "var") return [=] { return reduce_trial<T, T>(row, Variance{}); };
  }
  if constexpr (std::is_floating_point_v<T>) {
    if (row.variant == "describe") return [=] { return reduce_trial<T, Summary>(row, Describe{}); };
    if (row.variant == "max") return [=] { return reduce_trial<T, T>(row, Max{}); };
    if (row.variant == "norm") return [=] { return reduce_trial<T, T>(row, Norm{}); };
    if (row.variant == "reproducible_sum")
      return [=] { return reduce_trial<T, T>(row, ReproducibleSum{}); };
  }
  if constexpr (std::is_same_v<T, float>) {
    if (row.variant == "logsumexp") return [=] { return reduce_trial<T, T>(row, LogSumExp{}); };
  }
  return std::nullopt;
}

}  // namespace

std::optional<Preparation> reduction_operation(const Case& row) {
  if (row.dtype == "f32") return reduce_operation<float>(row);
  if (row.dtype == "f64") return reduce_operation<double>(row);
  if (row.dtype == "f16") return reduce_operation<Half>(row);
  if (row.dtype == "u8") return reduce_operation<std::uint8_t>(row);
  if (row.dtype == "i32") return reduce_operation<std::int32_t>(row);
  return std::nullopt;
}
