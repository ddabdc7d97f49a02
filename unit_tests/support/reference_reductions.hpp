// Sums and moments in long double. The benchmark uses these too.
#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

namespace reference {

using Values = std::vector<long double>;

/// Adds term(i) for i in [first, last) pairwise: even long double drifts over a long list.
template <class Term>
long double pairwise_sum(std::size_t first, std::size_t last, const Term& term) {
  if (last - first > 32) {
    const std::size_t middle = first + (last - first) / 2;
    return pairwise_sum(first, middle, term) + pairwise_sum(middle, last, term);
  }
  long double total = 0;
  for (std::size_t i = first; i < last; ++i) total += term(i);
  return total;
}

/// The sum of function(value) times its weight. Without weights, each is 1.
template <class Function>
long double sum_of(const Values& values, const Values& weights, const Function& function) {
  return pairwise_sum(0, values.size(), [&](std::size_t i) {
    return weights.empty() ? function(values[i]) : weights[i] * function(values[i]);
  });
}

inline long double sum(const Values& values, const Values& weights = {}) {
  return sum_of(values, weights, [](long double v) { return v; });
}

inline long double sum_of_magnitudes(const Values& values, const Values& weights = {}) {
  return sum_of(values, weights, [](long double v) { return std::fabs(v); });
}

inline long double total_weight(const Values& values, const Values& weights = {}) {
  return weights.empty() ? values.size() : sum(weights);
}

inline long double central_moment(const Values& values, int order, const Values& weights = {}) {
  const long double count = total_weight(values, weights);
  const auto mean_from = [&](long double origin, long double offset) {
    return sum_of(values, weights, [&](long double v) { return (v - origin) - offset; }) / count;
  };
  const long double origin = values.empty() ? 0 : values[0] + mean_from(values[0], 0);
  const long double offset = mean_from(origin, 0);
  return sum_of(values, weights,
                [&](long double v) {
                  long double power = 1;
                  for (int i = 0; i < order; ++i) power *= (v - origin) - offset;
                  return power;
                }) /
         count;
}

}  // namespace reference
