// Points and outputs of every element type.
#include "expectations.hpp"

namespace {

using namespace metrikos;

template <class Out, class X, class Y, class Metric>
Table<Out> measured(const Table<X>& x, const Table<Y>& y, const Metric& metric,
                    Layout layout = Layout::right) {
  const DeviceTable<DefaultSpace, Out> out(x.rows, y.rows, layout);
  cdist(DefaultSpace(), DeviceTable<DefaultSpace, X>(x, layout).view(),
        DeviceTable<DefaultSpace, Y>(y, layout).view(), out.view(), metric);
  return out.download();
}

template <class Out, class X, class Y, class Metric>
Out between(const std::vector<X>& u, const std::vector<Y>& v, const Metric& metric) {
  const auto d = std::int64_t(u.size());
  return measured<Out>(Table<X>{1, d, u}, Table<Y>{1, d, v}, metric)(0, 0);
}

template <class T>
Table<T> random_bits(std::int64_t rows, std::int64_t columns, unsigned seed) {
  std::mt19937_64 random(seed);
  return table_from<T>(rows, columns,
                       [&](auto, auto) { return random() >> (std::is_same_v<T, bool> ? 63 : 0); });
}

/// The last size is enough for a GPU's large tiles.
template <class Out, class X, class Y = X, class Metric>
void expect_definition(const Metric& metric, const reference::Distance& definition,
                       double error = 0) {
  int turn = 0;
  for (const int d : {0, 1, 5, 67, 600, 18}) {
    const int n = d == 18 && !default_is_host ? 1301 : 19;
    const auto x = random_bits<X>(n, d, 1);
    const auto y = random_bits<Y>(n + 2, d, 2);
    const auto actual = measured<Out>(x, y, metric, all_layouts[turn++ % 3]);
    for (std::int64_t e = 0; e < actual.rows * actual.columns; e += n / 19) {
      const long double expected = std::min<long double>(
          definition(x.row(e / y.rows), y.row(e % y.rows)), std::numeric_limits<Out>::max());
      if (!std::isnan(expected)) {
        ASSERT_LE(std::fabs(actual.values[e] - expected), error * expected) << "with d = " << d;
      }
    }
  }
}

TEST(IntegerDistances, AreExact) {
  expect_definition<std::int32_t, std::uint8_t>(Manhattan{}, reference::minkowski(1));
  expect_definition<std::int32_t, std::int8_t>(Manhattan{}, reference::minkowski(1));
  expect_definition<std::int32_t, std::uint8_t>(SquaredEuclidean{}, reference::power_sum(2, 1));
  expect_definition<std::int32_t, std::int8_t, std::uint8_t>(SquaredEuclidean{},
                                                             reference::power_sum(2, 1));
  expect_definition<std::int32_t, std::int16_t>(SquaredEuclidean{}, reference::power_sum(2, 1));
  expect_definition<std::uint64_t, std::int32_t, std::uint32_t>(Manhattan{},
                                                                reference::minkowski(1));
  expect_definition<std::uint64_t, std::int64_t, std::uint64_t>(Chebyshev{},
                                                                reference::chebyshev());
}

TEST(IntegerDistances, SaturateAndNeverWrap) {
  using Bytes = std::vector<std::uint8_t>;
  EXPECT_EQ(between<std::int32_t>(Bytes{0}, Bytes{255}, Manhattan{}), 255);
  EXPECT_EQ(between<std::int32_t>(Bytes{255}, Bytes{0}, SquaredEuclidean{}), 65025);
  EXPECT_EQ(between<std::int32_t>(Bytes(40000, 255), Bytes(40000, 0), SquaredEuclidean{}),
            INT32_MAX);
  EXPECT_EQ(between<std::uint64_t>(Bytes(70000, 255), Bytes(70000, 0), SquaredEuclidean{}),
            4551750000U);
  const std::vector lowest{INT32_MIN, INT32_MIN};
  const std::vector highest{INT32_MAX, INT32_MAX};
  EXPECT_EQ(between<std::uint64_t>(std::vector{INT32_MIN}, std::vector{INT32_MAX}, Manhattan{}),
            4294967295U);
  EXPECT_EQ(between<double>(std::vector{INT32_MIN}, std::vector{INT32_MAX}, Manhattan{}),
            4294967295.0);
  EXPECT_EQ(between<std::uint64_t>(lowest, highest, SquaredEuclidean{}), UINT64_MAX);
  EXPECT_EQ(between<std::int32_t>(lowest, highest, SquaredEuclidean{}), INT32_MAX);
  EXPECT_EQ(between<std::uint64_t>(std::vector{INT64_MIN}, std::vector{UINT64_MAX}, Chebyshev{}),
            UINT64_MAX);
}

TEST(IntegerPoints, AreSubtractedBeforeTheyAreRounded) {
  const std::vector u{INT64_MAX, INT64_MIN, std::int64_t{0}};
  const std::vector v{INT64_MAX - 3, INT64_MIN + 4, std::int64_t{0}};
  EXPECT_EQ(between<double>(u, v, Euclidean{}), 5);
  EXPECT_EQ(between<double>(u, u, Euclidean{}), 0);
  EXPECT_EQ(between<double>(u, v, Hamming{}), 2.0 / 3);
  expect_definition<double, std::int64_t>(Minkowski{40}, reference::minkowski(40), 1e-14);
}

TEST(IntegerPoints, GiveRealDistances) {
  expect_definition<float, std::uint8_t>(Euclidean{}, reference::minkowski(2), 1e-6);
  expect_definition<float, std::int8_t>(Manhattan{}, reference::minkowski(1));
  expect_definition<float, std::uint16_t>(Cosine{}, reference::cosine(false), 1e-3);
  expect_definition<double, std::uint32_t, std::int16_t>(Euclidean{}, reference::minkowski(2),
                                                         2e-15);
}

TEST(Bits, AreCountedInWordsOfAnySize) {
  expect_definition<std::int32_t, std::uint8_t>(BitHamming{}, reference::bit_hamming);
  expect_definition<std::int32_t, std::uint16_t>(BitHamming{}, reference::bit_hamming);
  expect_definition<std::int32_t, std::uint32_t>(BitHamming{}, reference::bit_hamming);
  expect_definition<float, std::uint64_t>(BitHamming{}, reference::bit_hamming);
  expect_definition<float, bool>(Hamming{}, reference::hamming(), 1e-7);
  expect_definition<float, bool, std::int8_t>(Jaccard{}, reference::jaccard(), 1e-7);
}

TEST(ShortFloats, AreMeasuredInFloat) {
  EXPECT_EQ(between<Half>(std::vector(256, Half(0)), std::vector(256, Half(32)), Euclidean{}), 512);
  EXPECT_EQ(between<float>(std::vector{BFloat16(0x3p100), BFloat16(0)},
                           std::vector{Half(0), Half(1)}, Euclidean{}),
            0x3p100);

  const int n = default_is_host ? 20 : 2100;  // Enough for tensor cores.
  const auto x = normal_table<Half>(n, 100, 1);
  const auto y = normal_table<BFloat16>(n, 100, 2);
  const auto actual = measured<Half>(x, y, Euclidean{});
  for (int i = 0; i < n; ++i) {
    const long double expected = reference::minkowski(2)(x.row(i), y.row(7 * i % n));
    ASSERT_NEAR(actual(i, 7 * i % n), expected, 0x1.01p-11 * expected);
  }
}

}  // namespace
