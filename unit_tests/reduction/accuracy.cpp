// The real reducers, on data built to hurt.
#include <algorithm>
#include <numeric>

#include "support/lists.hpp"
#include "support/table.hpp"

namespace {

using namespace metrikos;

template <class T>
struct Reals : testing::Test {};
using RealTypes = testing::Types<float, double>;
TYPED_TEST_SUITE(Reals, RealTypes, );

template <class T>
void expect_moments(const std::vector<T>& values) {
  const auto own = exact(values);
  const auto x = device_list<T>(values);
  const DefaultSpace on;
  const long double sum_bound = 8 * epsilon<T> * reference::sum_of_magnitudes(own);
  const long double variance = reference::central_moment(own, 2);
  const long double mean = reference::sum(own) / own.size();
  const long double rounding = std::numeric_limits<T>::denorm_min();
  const auto expect_if_it_fits = [&](T actual, long double expected, long double error) {
    if (std::fabs(expected) <= std::numeric_limits<T>::max()) {
      EXPECT_TRUE(is_near(actual, expected, error + rounding));
    }
  };
  expect_if_it_fits(reduce(on, x, Sum{}), reference::sum(own), sum_bound);
  expect_if_it_fits(reduce(on, x, ReproducibleSum{}), reference::sum(own), sum_bound);
  expect_if_it_fits(reduce(on, x, Mean{}), mean, sum_bound / own.size());
  expect_if_it_fits(reduce(on, x, Variance{}), variance, 32 * epsilon<T> * variance);
  expect_if_it_fits(reduce(on, x, StdDev{}), std::sqrt(variance),
                    16 * epsilon<T> * std::sqrt(variance));
  for (const double p : {0.5, 1.0, 2.0, 3.5}) {
    const long double norm = std::pow(
        reference::sum_of(own, {}, [&](long double v) { return std::pow(std::fabs(v), p); }),
        1.0L / p);
    expect_if_it_fits(reduce(on, x, Norm{p}), norm, 32 * epsilon<T> * norm / std::min(p, 1.0));
  }

  const Summary summary = reduce(on, x, Describe{});
  EXPECT_EQ(summary.count(), double(own.size()));
  EXPECT_EQ(summary.min(), *std::min_element(values.begin(), values.end()));
  EXPECT_EQ(summary.max(), *std::max_element(values.begin(), values.end()));
  EXPECT_TRUE(is_near(summary.mean(), mean,
                      8 * epsilon<double> * std::max(-summary.min(), summary.max()) + rounding));
  EXPECT_TRUE(is_near(summary.stddev(), std::sqrt(variance),
                      16 * epsilon<double> * std::sqrt(variance) + rounding));
  const long double kurtosis = reference::central_moment(own, 4) / variance / variance;
  EXPECT_TRUE(is_near(summary.skewness(),
                      reference::central_moment(own, 3) / std::pow(variance, 1.5L),
                      1e-13 * kurtosis));
  EXPECT_TRUE(is_near(summary.kurtosis(), kurtosis - 3, 1e-13 * kurtosis));
}

TYPED_TEST(Reals, FarFromZeroSortedOrWithAnOutlier) {
  using T = TypeParam;
  for (const std::size_t size : {2, 16, 999, 100003}) {
    SCOPED_TRACE(size);
    expect_moments(normal_list<T>(size, 1));
    expect_moments(normal_list<T>(size, 2, 0.1 / epsilon<T>));

    std::vector<T> values = normal_list<T>(size, 3, 1e6);
    std::sort(values.begin(), values.end());
    expect_moments(values);

    std::fill(values.begin(), values.end(), T(0.1));  // Roundings that do not cancel.
    values[0] = T(1e7);
    expect_moments(values);
  }
}

TYPED_TEST(Reals, AtBothEndsOfTheRange) {
  using T = TypeParam;
  using Limits = std::numeric_limits<T>;
  for (const double scale : {double(Limits::denorm_min()) * 100, double(Limits::min()), 1e-30, 1e30,
                             Limits::max() / 8.0}) {
    SCOPED_TRACE(scale);
    expect_moments(normal_list<T>(300, 1, 0, scale));
  }
  expect_moments<T>({Limits::max(), Limits::max(), -Limits::max()});

  std::vector<T> every_scale = normal_list<T>(2000, 2);
  for (int i = 0; i < 2000; ++i)
    every_scale[i] = std::ldexp(every_scale[i], (i - 1000) * (Limits::max_exponent - 3) / 1000);
  expect_moments(every_scale);
}

TEST(Norm, KeepsTermsThatASmallPowerLifts) {
  EXPECT_TRUE(is_relatively_near(reduced<double>(std::vector{1e200, 1e-200}, Norm{0.01}),
                                 1e200 * std::pow(1.0001L, 100), 1e-12));
}

TYPED_TEST(Reals, ProductIsNotLostOnTheWay) {
  using T = TypeParam;
  using Limits = std::numeric_limits<T>;
  const auto product = [](const std::vector<T>& values) { return reduced<T>(values, Product{}); };
  std::vector<T> values(1000);
  std::iota(values.begin(), values.end(), T(0));
  EXPECT_EQ(product(values), 0);
  values[0] = -1;
  EXPECT_EQ(product(values), -infinity);

  const T top = std::ldexp(T(1), Limits::max_exponent - 1);
  for (const std::size_t size : {2, 700, 30000}) {
    values.assign(size, top);
    values.resize(2 * size, 1 / top);  // It is subnormal.
    values.push_back(-3);
    EXPECT_EQ(product(values), -3);
    std::reverse(values.begin(), values.end());
    EXPECT_EQ(product(values), -3);
    values[size] = Limits::infinity();
    EXPECT_EQ(product(values), -infinity);
    values[1] = 0;
    EXPECT_TRUE(std::isnan(product(values)));
  }
  EXPECT_EQ(product({Limits::denorm_min(), Limits::denorm_min(), top, top, 5}),
            5 * (Limits::denorm_min() * top) * (Limits::denorm_min() * top));
  EXPECT_EQ(product({Limits::denorm_min(), T(0.25), 12}), 3 * Limits::denorm_min());
  EXPECT_EQ(product({Limits::max(), 4, T(0.25)}), Limits::max());
  EXPECT_TRUE(std::signbit(product({top, -top, 0})));
  EXPECT_EQ(product(std::vector<T>(3000, Limits::max())), infinity);
  EXPECT_EQ(product(std::vector<T>(3000, Limits::min())), 0);
}

TYPED_TEST(Reals, ConstantDataHasNoSpread) {
  const std::vector<double> values(70001, 1e6 + 0.1);
  EXPECT_EQ(reduced<TypeParam>(values, Variance{1}), 0);
  const Summary summary = reduced<TypeParam>(values, Describe{});
  EXPECT_EQ(summary.mean(), TypeParam(values[0]));
  EXPECT_EQ(summary.variance(), 0);
  EXPECT_TRUE(std::isnan(summary.skewness()) && std::isnan(summary.kurtosis()));
}

TYPED_TEST(Reals, NanAndInfinityAnywhere) {
  using T = TypeParam;
  for (const std::size_t place : {0, 17, 40000}) {
    std::vector<double> values(40001, 2);
    values[place] = nan_value;
    const auto each = [&](const auto&... reducers) {
      return std::vector<T>{reduced<T>(values, reducers)...};
    };
    for (const T result : each(Sum{}, ReproducibleSum{}, Mean{}, Variance{}, Min{}, Max{}, Norm{},
                               Norm{3}, Norm{infinity}, LogSumExp{}, Product{})) {
      EXPECT_TRUE(std::isnan(result));
    }
    EXPECT_TRUE(std::isnan(reduced<T>(values, Describe{}).max()));

    values[place] = -infinity;
    EXPECT_EQ(each(Sum{}, ReproducibleSum{}, Mean{}, Min{}), std::vector<T>(4, T(-infinity)));
    EXPECT_EQ(each(Norm{}, Norm{3}, Norm{infinity}), std::vector<T>(3, T(infinity)));
    EXPECT_EQ(reduced<T>(values, Describe{}).mean(), -infinity);
    EXPECT_TRUE(std::isnan(reduced<T>(values, Variance{})));
    EXPECT_TRUE(is_relatively_near(reduced<T>(values, LogSumExp{}), 2 + std::log(40000.0L),
                                   4 * epsilon<T>));

    values[1] = infinity;
    EXPECT_TRUE(std::isnan(reduced<T>(values, Sum{})) &&
                std::isnan(reduced<T>(values, ReproducibleSum{})));
    EXPECT_EQ(reduced<T>(values, LogSumExp{}), infinity);
  }
}

TYPED_TEST(Reals, LogSumExpNeitherOverflowsNorUnderflows) {
  for (const double mean : {-5000.0, 5000.0}) {
    const auto values = normal_list<TypeParam>(3001, 1, mean, 3);
    const long double expected =
        mean + std::log(reference::sum_of(exact(values), {},
                                          [&](long double v) { return std::exp(v - mean); }));
    EXPECT_TRUE(is_relatively_near(reduced<TypeParam>(values, LogSumExp{}), expected,
                                   2 * epsilon<TypeParam>));
  }
}

TYPED_TEST(Reals, WithTooFewValues) {
  using T = TypeParam;
  const std::vector<T> none;
  EXPECT_EQ(reduced<T>(none, Sum{}), 0);
  EXPECT_EQ(reduced<T>(none, ReproducibleSum{}), 0);
  EXPECT_EQ(reduced<T>(none, Product{}), 1);
  EXPECT_EQ(reduced<T>(none, Norm{3}), 0);
  EXPECT_EQ(reduced<T>(none, LogSumExp{}), -infinity);
  EXPECT_TRUE(std::isnan(reduced<T>(none, Mean{})));
  EXPECT_TRUE(std::isnan(reduced<T>(none, Variance{-1})));
  EXPECT_EQ(reduced<T>(none, Describe{}).count(), 0);
  EXPECT_TRUE(std::isnan(reduced<T>(none, Describe{}).min()));
  EXPECT_TRUE(std::isnan(reduced<T>(std::vector<T>{1, 2}, Variance{2})));
  EXPECT_EQ(reduced<T>(std::vector<T>{1, 2}, Variance{1}), 0.5);
}

TYPED_TEST(Reals, ExtremesTakeTheFirstOfEqualsAndNan) {
  using T = TypeParam;
  const std::vector<double> equal(100000, 3);
  EXPECT_EQ(reduced<T>(equal, ArgMin{}), 0);
  EXPECT_EQ(reduced<T>(equal, ArgMax{}), 0);
  EXPECT_EQ(reduced<T>(std::vector<double>(1000, -infinity), ArgMax{}), 0);
  EXPECT_EQ(reduced<T>(std::vector<double>(1000, nan_value), ArgMax{}), 0);

  std::vector<double> values{2, nan_value, 7, nan_value};
  for (const std::size_t size : {4, 100000}) {
    values.resize(size, nan_value);
    EXPECT_TRUE(std::isnan(reduced<T>(values, Max{})));
    EXPECT_EQ(reduced<T>(values, ArgMax{}), 1);
    EXPECT_EQ(reduced<T>(values, ArgMin{}), 1);
  }
}

TEST(Sum, DoesNotStallOnFloatOnes) {
  const Kokkos::View<float*> ones("ones", 1 << 26);
  Kokkos::deep_copy(ones, 1);
  const Kokkos::View<float*> out("out", 2);
  const auto expect_in = [&](const auto& x) {
    const auto results = [&](const auto& reducer) {
      reduce(DefaultSpace(), x, out, reducer, Axis{0});
      return host_list(out);
    };
    EXPECT_EQ(results(Sum{}), std::vector<float>(2, 33554432));
    EXPECT_EQ(results(Mean{}), std::vector<float>(2, 1));
    EXPECT_EQ(results(Variance{}), std::vector<float>(2, 0));
  };
  expect_in(as_matrix(ones, 2));
  expect_in(transposed(as_matrix(ones, 1 << 25)));
}

TEST(Sum, OfFloatsIsAsAccurateAsADoubleOutputAllows) {
  const auto values = normal_list<float>(100003, 1, 1000);
  const Kokkos::View<double> out("out");
  reduce(DefaultSpace(), device_list<float>(values), out, Sum{});
  EXPECT_TRUE(
      is_relatively_near(host_list(out)[0], reference::sum(exact(values)), 8 * epsilon<double>));
  reduce(DefaultSpace(), device_list<float>(values), out, Variance{});
  EXPECT_TRUE(is_relatively_near(host_list(out)[0], reference::central_moment(exact(values), 2),
                                 32 * epsilon<double>));
}

TEST(Sum, RepeatsItsBitsAtAnyThreadCount) {
  const auto values = normal_list<double>(50000, 1);
  const auto x = device_list<double>(values);
  const Context context{DefaultSpace()};
  const double first = reduce(DefaultSpace(), x, Sum{});
  for (int repeat = 0; repeat < 200; ++repeat) ASSERT_EQ(reduce(context, x, Sum{}), first);
#ifdef METRIKOS_TESTS_SERIAL_TOO
  EXPECT_EQ(reduce(Kokkos::Serial(), x, Sum{}), first);
  EXPECT_EQ(reduce(Kokkos::Serial(), x, Variance{}), reduce(context, x, Variance{}));
#endif
}

TEST(ReproducibleSum, IgnoresOrderAndBackEnd) {
  std::mt19937 random(1);
  for (const int binades : {1, 150, 2000}) {
    std::vector<double> values = normal_list<double>(30011, 2);
    for (double& value : values) value = std::ldexp(value, int(random() % binades) - binades / 2);
    // Cancelling the largest values leaves a result that any lost bit would change.
    std::sort(values.begin(), values.end(),
              [](double a, double b) { return std::fabs(a) > std::fabs(b); });
    for (int i = 0; i < 12000; ++i) values.push_back(-values[i]);

    using Host = Kokkos::DefaultHostExecutionSpace;
    const double first = reduce(Host(), device_list<double, Host>(values), ReproducibleSum{});
    for (int shuffle = 0; shuffle < 5; ++shuffle) {
      EXPECT_EQ(reduced<double>(values, ReproducibleSum{}), first);
      std::shuffle(values.begin(), values.end(), random);
    }
  }
  EXPECT_EQ(reduced<double>(std::vector<double>{1e16, 1.25, -1e16}, ReproducibleSum{}), 1.25);
}

TEST(Summary, AccumulatesOverSteps) {
  static_assert(std::is_trivially_copyable_v<Summary>);
  const auto values = normal_list<double>(5000, 1, 1e9, 2);
  const Summary whole = reduced<double>(values, Describe{});

  Summary running;
  running.merge(Summary());
  for (int i = 0; i < 1000; ++i) running.add(values[i]);
  running.merge(reduced<double>(std::vector(values.begin() + 1000, values.end()), Describe{}));
  EXPECT_EQ(running.count(), 5000);
  EXPECT_EQ(running.min(), whole.min());
  EXPECT_EQ(running.max(), whole.max());
  EXPECT_DOUBLE_EQ(running.mean(), whole.mean());
  EXPECT_TRUE(is_relatively_near(running.variance(1), whole.variance() * 5000 / 4999,
                                 32 * epsilon<double>));
  EXPECT_NEAR(running.skewness(), whole.skewness(), 1e-13);
  EXPECT_NEAR(running.kurtosis(), whole.kurtosis(), 1e-13);
}

TEST(Nist, CertifiedMeansAndDeviations) {
  if (!open_data("nist/Lew.dat")) GTEST_SKIP() << "METRIKOS_DATA is not set";
  const auto expect_certified = [](const std::string& name, std::size_t size, double mean,
                                   double deviation, double tolerance) {
    auto file = open_data("nist/" + name + ".dat");
    for (std::string line; std::getline(*file, line) && line.find("-----") == std::string::npos;)
      continue;
    const std::vector<double> values = numbers_in(*file);
    ASSERT_EQ(values.size(), size) << name;
    EXPECT_TRUE(is_relatively_near(reduced<double>(values, Mean{}), mean, 2e-15)) << name;
    EXPECT_TRUE(is_relatively_near(reduced<double>(values, StdDev{1}), deviation, tolerance))
        << name;
    EXPECT_TRUE(
        is_relatively_near(reduced<double>(values, Describe{}).stddev(1), deviation, tolerance))
        << name;
  };
  expect_certified("Lew", 200, -177.435, 277.332168044316, 2e-15);
  expect_certified("Lottery", 218, 518.958715596330, 291.699727470969, 2e-15);
  expect_certified("NumAcc1", 3, 10000002, 1, 0);
  expect_certified("NumAcc3", 1001, 1000000.2, 0.1,
                   3.6e-10);  // Storing the values costs that much.
}

}  // namespace
