#include "support/lists.hpp"

namespace {

using namespace metrikos;

template <class X>
std::vector<double> covariance_of(const X& x, std::size_t d, double ddof = 0) {
  const Kokkos::View<double**> out("out", d, d);
  covariance(DefaultSpace(), x, out, ddof);
  return host_list(out);
}

void expect_covariance(const std::vector<double>& actual, const reference::Values& values,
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

TEST(Covariance, IsCentredFirstAtEveryWidth) {
  for (const std::size_t d : {1, 3, 8, 9, 23, 70}) {
    const auto values = normal_list<double>(1301 * d, 1, 1e12);
    const auto list = device_list<double>(values);
    expect_covariance(covariance_of(as_matrix(list, d), d, 1), exact(values), d, 1);
  }
}

TEST(Covariance, TakesAWeightForEachRow) {
  auto values = normal_list<float>(std::size_t{900} * 11, 1, 50);
  std::vector<double> weights(900);
  for (std::size_t i = 0; i < weights.size(); ++i) weights[i] = double(i % 5) / 3;
  const auto own = exact(values);
  values[5 * 11 + 2] = float(nan_value);  // In a row of weight 0.
  const auto list = device_list<float>(values);
  expect_covariance(
      covariance_of(weighted(as_matrix(list, 11), device_list<double>(weights)), 11, 1), own, 11, 1,
      exact(weights));
}

TEST(Covariance, OfLargeIntegersAndExtremeScales) {
  const std::vector<std::int64_t> integers{INT64_MAX, 1, INT64_MAX - 3, 5, INT64_MAX - 4, -2};
  const auto list = device_list<std::int64_t>(integers);
  expect_covariance(covariance_of(as_matrix(list, 2), 2), exact(integers), 2, 0);

  auto values = normal_list<double>(2000, 1);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] *= i % 2 == 0 ? 1e154 : 1e-150;
  const auto reals = device_list<double>(values);
  expect_covariance(covariance_of(as_matrix(reals, 2), 2), exact(values), 2, 0);
}

TEST(Covariance, KeepsNanToItsOwnColumn) {
  const auto columns = device_list<double>(std::vector<double>{1, 2, 3, 5, nan_value, 5, 4, 4, 4});
  const auto result = covariance_of(transposed(as_matrix(columns, 3)), 3, 1);
  for (int i = 0; i < 9; ++i) EXPECT_EQ(std::isnan(result[i]), i / 3 == 1 || i % 3 == 1);
  EXPECT_EQ(result[0], 1);
  EXPECT_EQ(result[8], 0);
}

TEST(Covariance, OfTooFewRowsIsNan) {
  for (const std::size_t d : {2, 20, 60}) {
    EXPECT_TRUE(std::isnan(covariance_of(Kokkos::View<double**>("x", 0, d), d)[1]));
    EXPECT_TRUE(std::isnan(covariance_of(Kokkos::View<double**>("x", 1, d), d, 1)[1]));
  }
}

}  // namespace
