#pragma once

#include "support/lists.hpp"

/// `values` is a row-major matrix of d columns.
inline void expect_covariance(const std::vector<double>& actual, const reference::Values& values,
                              std::size_t d, double ddof, const reference::Values& weights = {}) {
  const std::size_t n = values.size() / d;
  std::vector<reference::Values> columns(d, reference::Values(n));
  const long double count = reference::total_weight(columns[0], weights);
  for (std::size_t j = 0; j < d; ++j) {
    for (std::size_t i = 0; i < n; ++i) columns[j][i] = values[i * d + j] - values[j];
    const long double mean = reference::sum(columns[j], weights) / count;
    for (long double& value : columns[j]) value -= mean;
  }
  for (std::size_t a = 0; a < d; ++a) {
    for (std::size_t b = 0; b <= a; ++b) {
      reference::Values products(n);
      for (std::size_t i = 0; i < n; ++i)
        products[i] = columns[a][i] * columns[b][i] / (count - ddof);
      ASSERT_TRUE(is_near(actual[a * d + b], reference::sum(products, weights),
                          64 * epsilon<double> * reference::sum_of_magnitudes(products, weights)))
          << a << ", " << b << " of " << d;
      ASSERT_EQ(actual[a * d + b], actual[b * d + a]);
    }
  }
}
