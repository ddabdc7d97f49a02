// Weights, masks and SkipNaN.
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

TEST(Weights, OfAnySizeGiveAResultThatFits) {
  const auto of = [](const std::vector<double>& values, const std::vector<double>& weights,
                     const auto& reducer) {
    return reduce(DefaultSpace(),
                  weighted(device_list<double>(values), device_list<double>(weights)), reducer);
  };
  EXPECT_DOUBLE_EQ(of({1e5, 2e5}, {1e304, 1e304}, Mean{}), 1.5e5);
  EXPECT_DOUBLE_EQ(of({1e-25, 2e-25}, {1e-300, 1e-300}, Mean{}), 1.5e-25);
  EXPECT_DOUBLE_EQ(of({1e-160}, {1e300}, Sum{}), 1e140);
  EXPECT_DOUBLE_EQ(of({1e200, 1e-200}, {1e-200, 1e200}, Sum{}), 2);
  EXPECT_NEAR(of({0, -800}, {1e-300, 1e300}, LogSumExp{}), std::log(1e300) - 800, 1e-12);
  EXPECT_TRUE(std::isnan(of({1, 2}, {nan_value, 1}, Product{})));
  EXPECT_TRUE(std::isnan(of({0, 2}, {nan_value, 1}, Sum{})));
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
