// What each reducer should give for a list of finite values, and the error that it may have.
#pragma once

#include <algorithm>

#include "support/lists.hpp"

namespace reference {

struct Expected {
  long double value;
  long double error_in_epsilons = 0;
};

/// The values of one output. Without weights, each is 1.
struct List {
  Values values;
  Values weights;
  std::vector<std::int64_t> indices;

  long double count() const { return total_weight(values, weights); }

  template <class Function>
  long double sum(const Function& function) const {
    return sum_of(values, weights, function);
  }
};

inline Expected expected(metrikos::Sum /*reducer*/, const List& x) {
  return {sum(x.values, x.weights), 8 * sum_of_magnitudes(x.values, x.weights)};
}

inline Expected expected(metrikos::ReproducibleSum /*reducer*/, const List& x) {
  return expected(metrikos::Sum{}, x);
}

inline Expected expected(metrikos::Mean /*reducer*/, const List& x) {
  const Expected total = expected(metrikos::Sum{}, x);
  return {total.value / x.count(), total.error_in_epsilons / x.count()};
}

inline Expected expected(metrikos::Variance reducer, const List& x) {
  if (x.count() <= reducer.ddof) return {nan_value};
  const long double variance =
      central_moment(x.values, 2, x.weights) * x.count() / (x.count() - reducer.ddof);
  return {variance, 32 * variance};
}

inline Expected expected(metrikos::StdDev reducer, const List& x) {
  const long double deviation = std::sqrt(expected(metrikos::Variance{reducer.ddof}, x).value);
  return {deviation, 17 * deviation};
}

inline Expected expected(metrikos::Norm reducer, const List& x) {
  const long double p = reducer.p;
  const long double norm =
      std::pow(x.sum([&](auto v) { return std::pow(std::fabs(v), p); }), 1 / p);
  return {norm, 32 * norm / std::min(p, 1.0L)};
}

inline Expected expected(metrikos::Product /*reducer*/, const List& x) {
  long double product = 1;
  for (const long double value : x.values) product *= value;
  return {product, x.count() * std::fabs(product)};
}

inline Expected expected(metrikos::Min /*reducer*/, const List& x) {
  return {x.values.empty() ? nan_value : *std::min_element(x.values.begin(), x.values.end())};
}

inline Expected expected(metrikos::Max /*reducer*/, const List& x) {
  return {x.values.empty() ? nan_value : *std::max_element(x.values.begin(), x.values.end())};
}

inline Expected index_of(const Expected& extreme, const List& x) {
  const auto place = std::find(x.values.begin(), x.values.end(), extreme.value) - x.values.begin();
  return {static_cast<long double>(x.values.empty() ? -1 : x.indices[place])};
}

inline Expected expected(metrikos::ArgMin /*reducer*/, const List& x) {
  return index_of(expected(metrikos::Min{}, x), x);
}

inline Expected expected(metrikos::ArgMax /*reducer*/, const List& x) {
  return index_of(expected(metrikos::Max{}, x), x);
}

inline Expected expected(metrikos::LogSumExp /*reducer*/, const List& x) {
  const long double top = expected(metrikos::Max{}, x).value;
  const long double result = top + std::log(x.sum([&](auto v) { return std::exp(v - top); }));
  return {result, 16 * (1 + std::fabs(result) + std::fabs(top))};
}

inline Expected expected(metrikos::CountNonzero /*reducer*/, const List& x) {
  return {x.sum([](auto v) { return v != 0 ? 1.0L : 0.0L; })};
}

inline Expected expected(metrikos::All /*reducer*/, const List& x) {
  return {expected(metrikos::CountNonzero{}, x).value == x.count() ? 1.0L : 0.0L};
}

inline Expected expected(metrikos::Any /*reducer*/, const List& x) {
  return {std::min(expected(metrikos::CountNonzero{}, x).value, 1.0L)};
}

/// The list already lacks what is skipped.
template <class Reducer>
Expected expected(metrikos::SkipNaN<Reducer> outer, const List& x) {
  return expected(outer.reducer, x);
}

}  // namespace reference
