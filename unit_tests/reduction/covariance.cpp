#include "expect_covariance.hpp"

namespace {

using namespace metrikos;

template <class X>
std::vector<double> covariance_of(const X& x, std::size_t d, double ddof = 0) {
  const Kokkos::View<double**> out("out", d, d);
  covariance(DefaultSpace(), x, out, ddof);
  return host_list(out);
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

TEST(Covariance, TakesWeightsOfAnySize) {
  for (const std::size_t d : {2, 40}) {
    for (const auto& [first, rest] : {std::pair{std::exp(-670), std::exp(-670)},
                                      {1e308, 1e308},
                                      {1, 1e-300},
                                      {1e300, 1e-300}}) {
      SCOPED_TRACE(rest);
      std::vector<double> weights(500, rest);
      weights[0] = first;
      auto values = normal_list<double>(500 * d, 1, 0, first == rest ? 1e-20 : 1e200);
      std::fill_n(values.begin(), d, 0);
      const auto list = device_list<double>(values);
      expect_covariance(
          covariance_of(weighted(as_matrix(list, d), device_list<double>(weights)), d),
          exact(values), d, 0, exact(weights));
    }
  }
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
