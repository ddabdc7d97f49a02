// Weights, masks and SkipNaN.
#include <algorithm>
#include <cfloat>

#include "support/lists.hpp"
#include "user_reducers.hpp"

namespace {

using namespace metrikos;

TEST(Weights, CountAsFrequencies) {
  const DefaultSpace on;
  for (const std::size_t size : {5, 30001}) {
    std::vector<double> values = normal_list<double>(size, 1, 1e9);
    std::vector<double> weights = normal_list<double>(size, 2);
    for (double& weight : weights) weight = std::exp(weight);
    values[0] = 0;  // An outlier that barely counts.
    weights[0] = 1e-25;
    weights[3] = 0;
    const auto own = exact(values);
    const auto own_weights = exact(weights);
    values[3] = nan_value;
    const auto x = weighted(device_list<double>(values), device_list<double>(weights));

    const long double total = reference::sum(own_weights);
    const long double sum = reference::sum(own, own_weights);
    const long double variance = reference::central_moment(own, 2, own_weights);
    EXPECT_TRUE(is_relatively_near(reduce(on, x, Sum{}), sum, 8 * epsilon<double>));
    EXPECT_TRUE(is_relatively_near(reduce(on, x, Mean{}), sum / total, 8 * epsilon<double>));
    EXPECT_TRUE(is_relatively_near(reduce(on, x, Variance{1}), variance * total / (total - 1),
                                   32 * epsilon<double>));
    const Summary summary = reduce(on, x, Describe{});
    EXPECT_TRUE(is_relatively_near(summary.count(), total, 8 * epsilon<double>));
    EXPECT_TRUE(is_relatively_near(
        summary.kurtosis() + 3,
        reference::central_moment(own, 4, own_weights) / variance / variance, 1e-13));
  }
}

TEST(Weights, MayDecayToNothing) {
  std::vector<double> values(40000);
  std::vector<double> weights(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    values[i] = double(i);
    weights[i] = std::exp(-0.02 * double(i));
  }
  const auto x = weighted(device_list<double>(values), device_list<double>(weights));
  EXPECT_TRUE(is_relatively_near(reduce(DefaultSpace(), x, Variance{}),
                                 reference::central_moment(exact(values), 2, exact(weights)),
                                 32 * epsilon<double>));
}

template <class Reducer>
auto of(const std::vector<double>& values, const std::vector<double>& weights,
        const Reducer& reducer) {
  return reduce(DefaultSpace(), weighted(device_list<double>(values), device_list<double>(weights)),
                reducer);
}

TEST(Weights, OfAnySizeGiveAResultThatFits) {
  EXPECT_DOUBLE_EQ(of({1e5, 2e5}, {1e304, 1e304}, Mean{}), 1.5e5);
  EXPECT_DOUBLE_EQ(of({1e-25, 2e-25}, {1e-300, 1e-300}, Mean{}), 1.5e-25);
  EXPECT_DOUBLE_EQ(of({1e-160}, {1e300}, Sum{}), 1e140);
  EXPECT_DOUBLE_EQ(of({1e200, 1e-200}, {1e-200, 1e200}, Sum{}), 2);
  EXPECT_NEAR(of({0, -800}, {1e-300, 1e300}, LogSumExp{}), std::log(1e300) - 800, 1e-12);
  EXPECT_TRUE(std::isnan(of({1, 2}, {nan_value, 1}, Product{})));
  EXPECT_TRUE(std::isnan(of({0, 2}, {nan_value, 1}, Sum{})));
  EXPECT_DOUBLE_EQ(of({1, 2, 6}, {1e308, 1e308, 1e308}, Mean{}), 3);
  EXPECT_DOUBLE_EQ(of({1, 3}, {1e308, 1e308}, Variance{1e308}), 2);
  EXPECT_DOUBLE_EQ(of({0, 1e300}, {1e300, 1e-300}, Variance{}), 1);
  EXPECT_EQ(of({7, 7, 7}, {1e300, 1e-300, 1}, Variance{}), 0);
  EXPECT_DOUBLE_EQ(of({1e-200, 1e100}, {1e300, 1e-300}, Norm{}), std::sqrt(2.0) * 1e-50);
  EXPECT_EQ(of({0x1p1000, 0x1p1000, -0x1p1000}, {0x1p50, 3, 0x1p50}, ReproducibleSum{}), 0x3p1000);
  EXPECT_EQ(of(std::vector(1024, 0x1p-540), std::vector(1024, 0x1p-540), ReproducibleSum{}),
            0x1p-1070);
  EXPECT_EQ(of({infinity, 1e300}, {1e-300, -1e300}, ReproducibleSum{}), infinity);
}

TEST(Weights, ArePowersThatMayLeaveTheRange) {
  EXPECT_DOUBLE_EQ(of({-2, 0.5, 3}, {1e6 + 1, 1e6, 1}, Product{}), -6);
  EXPECT_EQ(of({0, 10}, {2, 1000}, Product{}), 0);
  EXPECT_EQ(of({10, 0.1}, {1000, 2}, Product{}), infinity);
  EXPECT_TRUE(std::isnan(of({-10, 0.1}, {1000.5, 1000}, Product{})));
  for (const double value : {1e300, 7.3, 1.01}) {
    const double power = 3000.5 / std::log10(value);
    EXPECT_TRUE(is_relatively_near(
        of({value, 1 / value}, {power, power}, Product{}),
        std::pow(value + 0.0L, power) * std::pow(1 / value + 0.0L, power), 32 * epsilon<double>));
  }
}

/// Compares each result that fits a double with its definition in long double.
void expect_any_scale(std::vector<double> values, std::vector<double> weights) {
  const auto expect = [](const char* name, double actual, long double expected, long double error) {
    if (std::fabs(expected) + error > DBL_MAX) return;
    EXPECT_TRUE(is_near(actual, expected, error * epsilon<double> + DBL_TRUE_MIN)) << name;
  };
  const auto own = exact(values);
  const auto w = exact(weights);
  const long double total = reference::sum(w);
  const long double sum = reference::sum(own, w);
  const long double size = reference::sum_of_magnitudes(own, w);
  const auto moment = [&,
                       origin = own[std::max_element(w.begin(), w.end()) - w.begin()]](int order) {
    const long double mean =
        reference::sum_of(own, w, [&](long double v) { return v - origin; }) / total;
    return reference::sum_of(own, w,
                             [&](long double v) { return std::pow(v - origin - mean, order); }) /
           total;
  };
  const long double variance = moment(2);
  const long double deviation = std::sqrt(variance);
  expect("mean", of(values, weights, Mean{}), sum / total, 8 * size / total);
  expect("variance", of(values, weights, Variance{}), variance, 32 * variance);
  expect("deviation", of(values, weights, StdDev{}), deviation, 16 * deviation);
  for (const double p : {0.5, 1.0, 2.0, 3.5, 7.0}) {
    const long double norm = std::pow(
        reference::sum_of(own, w, [&](long double v) { return std::pow(std::fabs(v), p); }),
        1.0L / p);
    expect("norm", of(values, weights, Norm{p}), norm, 32 * norm);
  }

  const Summary summary = of(values, weights, Describe{});
  expect("count", summary.count(), total, 8 * total);
  expect("summary's mean", summary.mean(), sum / total,
         8 * std::max(-summary.min(), summary.max()));
  expect("summary's deviation", summary.stddev(), deviation, 16 * deviation);
  if (variance > 0) {
    const long double kurtosis = moment(4) / variance / variance;
    expect("skewness", summary.skewness(), moment(3) / variance / deviation,
           500 * std::sqrt(kurtosis));
    expect("kurtosis", summary.kurtosis(), kurtosis - 3, 500 * kurtosis);
  }

  const double reproducible = of(values, weights, ReproducibleSum{});
  expect("sum", reproducible, sum, 8 * size);
  std::shuffle(values.begin(), values.end(), std::mt19937(1));
  std::shuffle(weights.begin(), weights.end(), std::mt19937(1));
  EXPECT_EQ(of(values, weights, ReproducibleSum{}), reproducible);
}

TEST(Weights, MayAllBeTinyOrHuge) {
  for (const double weight : {std::exp(-670), DBL_TRUE_MIN, 1e300, DBL_MAX}) {
    for (const double scale : {1e-300, 1e-20, 1.0, 1e20, 1e300}) {
      SCOPED_TRACE(testing::Message() << weight << " and " << scale);
      std::vector<double> values(1000);
      for (int i = 0; i < 1000; ++i) values[i] = scale * (i % 10);
      expect_any_scale(values, std::vector(1000, weight));
    }
  }
}

TEST(Weights, MayBeOfEverySizeAtOnce) {
  std::mt19937 random(1);
  const auto any_exponent = [&] { return int(random() % 2090) - 1070; };
  for (int round = 0; round < 200; ++round) {
    SCOPED_TRACE(round);
    // Each run has scales of its own. In some rounds the light values lie far out, so all matter.
    std::vector<double> values;
    std::vector<double> weights;
    const int degree = round % 5;
    for (int run = 0; run < 2 + round % 3; ++run) {
      const int of_weights = any_exponent();
      const int of_values = degree == 0 ? any_exponent() : std::min(-of_weights / degree, 1019);
      const double spread = random() % 3 == 0 ? 0 : 0.1;
      for (const double noise : normal_list<double>(round % 2 == 0 ? 2 : 500, round + run)) {
        values.push_back(std::ldexp(1 + spread * noise, of_values));
        weights.push_back(std::ldexp(1 + double(random() % 100) / 100, of_weights));
      }
    }
    expect_any_scale(values, weights);
  }
}

TEST(Weights, ThatAreFloatsMayUndoTheValuesScales) {
  const auto x = weighted(device_list<float>(std::vector{0x1p-40, 0x1p40}),
                          device_list<float>(std::vector{0x1p120, 0x1p-120}));
  EXPECT_FLOAT_EQ(reduce(DefaultSpace(), x, Norm{3}), std::cbrt(2.0F));
}

TEST(Summary, MergesWeightsOfAnySize) {
  Summary summary = of({1e150, -1e150}, {1e-300, 1e-300}, Describe{});
  summary.add(0);
  EXPECT_EQ(summary.count(), 1);
  EXPECT_DOUBLE_EQ(summary.variance(), 2);
  summary.merge(of({-1, 1}, {1e308, 1e308}, Describe{}));
  EXPECT_EQ(summary.count(), infinity);
  EXPECT_DOUBLE_EQ(summary.variance(1), 1);
  EXPECT_DOUBLE_EQ(summary.kurtosis(), -2 + 1e-8);
}

TEST(Weights, ThatAreWholeRepeatTheirValues) {
  const DefaultSpace on;
  const auto weights = device_list<int>(std::vector<int>{2, 0, 3, 1});
  const auto x = weighted(device_list<float>(std::vector<float>{-2, 9, 0.5, 0}), weights);
  const std::vector<double> repeated{-2, -2, 0.5, 0.5, 0.5, 0};
  EXPECT_DOUBLE_EQ(reduce(on, x, LogSumExp{}), reduced<double>(repeated, LogSumExp{}));
  EXPECT_DOUBLE_EQ(reduce(on, x, ReproducibleSum{}), -2.5);
  EXPECT_EQ(reduce(on, x, CountNonzero{}), 5);

  const auto integers = weighted(device_list<int>(std::vector<int>{INT32_MAX, 9, -1, 2}), weights);
  EXPECT_EQ(reduce(on, integers, Sum{}), 2 * std::int64_t{INT32_MAX} - 1);
}

TEST(Weights, ThatAreNegativeSuitOnlySumsAndMeans) {
  const auto x = weighted(device_list<double>(std::vector<double>{1, 2}),
                          device_list<double>(std::vector<double>{-1, 3}));
  EXPECT_EQ(reduce(DefaultSpace(), x, Mean{}), 2.5);
  EXPECT_TRUE(std::isnan(reduce(DefaultSpace(), x, Variance{})));
  for (const double p : {1.0, 2.5, infinity}) EXPECT_TRUE(std::isnan(of({0, 2}, {-1, 3}, Norm{p})));
}

TEST(Weights, BroadcastAlongEitherAxis) {
  const auto ones = device_list<double>(std::vector<double>(std::size_t{700} * 3, 1));
  const auto x = as_matrix(ones, 3);
  const Kokkos::View<double*> of_rows("of_rows", 700);
  reduce(DefaultSpace(), weighted(x, device_list<double>(std::vector<double>{1, 10, 100})), of_rows,
         Sum{}, Axis{1});
  EXPECT_EQ(host_list(of_rows), std::vector<double>(700, 111));

  const Kokkos::View<double*> of_columns("of_columns", 3);
  reduce(DefaultSpace(), weighted(x, expanded(of_rows, 1)), of_columns, Sum{}, Axis{0});
  EXPECT_EQ(host_list(of_columns), std::vector<double>(3, 77700));
}

TEST(Masks, HideValuesButKeepIndices) {
  std::vector<bool> keep(20000);
  std::vector<float> values(20000, float(nan_value));
  for (const int i : {7, 9000, 19999}) {
    keep[i] = true;
    values[i] = i == 9000 ? 6 : 3;
  }
  const auto x = weighted(device_list<float>(values), device_list<bool>(keep));
  EXPECT_EQ(reduce(DefaultSpace(), x, ArgMax{}), 9000);
  EXPECT_EQ(reduce(DefaultSpace(), x, Variance{1}), 3);
  const Census::Result census = reduce(DefaultSpace(), x, Census{});
  EXPECT_EQ(census.mean_square, 18);
  EXPECT_EQ(census.index_sum, 7 + 9000 + 19999);
  EXPECT_EQ(census.count, 3);
}

TEST(SkipNaN, KeepsTheProductsOfSegmentsInRange) {
  std::vector<double> values{1e300, nan_value, 1e300, 1e-300, 1e-300};
  for (int i = 999; i >= 0; --i) values.push_back(i % 7 == 3 ? nan_value : i);
  const Kokkos::View<double*> out("out", 3);
  reduce(DefaultSpace(), device_list<double>(values), out, SkipNaN{Product{}},
         Segments{device_list<int>(std::vector{0, 5, 5, 1005})});
  const std::vector<double> products = host_list(out);
  EXPECT_DOUBLE_EQ(products[0], 1);
  EXPECT_EQ(products[1], 1);
  EXPECT_EQ(products[2], 0);
}

TEST(SkipNaN, LeavesAnAllSkippedRowEmpty) {
  for (const std::size_t width : {3, 40, 5000}) {
    std::vector<float> values(2 * width, float(nan_value));
    values[1] = 4;
    values[width - 1] = -2;
    const auto list = device_list<float>(values);
    const Kokkos::View<float*> out("out", 2);
    const Kokkos::View<int*> indices("indices", 2);

    reduce(DefaultSpace(), as_matrix(list, width), out, SkipNaN{Mean{}}, Axis{1});
    EXPECT_EQ(host_list(out)[0], 1);
    EXPECT_TRUE(std::isnan(host_list(out)[1]));

    reduce(DefaultSpace(), as_matrix(list, width), out, indices, SkipNaN{Min{}}, Axis{-1});
    EXPECT_EQ(host_list(out)[0], -2);
    EXPECT_TRUE(std::isnan(host_list(out)[1]));
    EXPECT_EQ(host_list(indices), (std::vector<int>{int(width) - 1, -1}));
  }
}

}  // namespace
