// Integers, bool and the 16-bit floats.
#include <algorithm>

#include "support/lists.hpp"

namespace {

using namespace metrikos;

template <class T>
struct Integers : testing::Test {};
using IntegerTypes =
    testing::Types<bool, std::int8_t, std::uint16_t, std::int32_t, std::int64_t, std::uint64_t>;
TYPED_TEST_SUITE(Integers, IntegerTypes, );

TYPED_TEST(Integers, OverTheirWholeRange) {
  using T = TypeParam;
  using Wide = std::conditional_t<std::is_unsigned_v<T> && !std::is_same_v<T, bool>, std::uint64_t,
                                  std::int64_t>;
  std::mt19937_64 random(1);
  std::vector<Wide> values(40003);
  for (Wide& value : values)
    value = std::is_same_v<T, bool> ? Wide(random() % 2) : Wide(T(random()));
  values[20001] = std::numeric_limits<T>::max();
  values[30001] = std::numeric_limits<T>::lowest();

  static_assert(std::is_same_v<decltype(reduced<T>(values, Sum{})), Wide>);
  std::uint64_t wrapped = 0;
  for (const Wide value : values) wrapped += std::uint64_t(value);
  EXPECT_EQ(reduced<T>(values, Sum{}), Wide(wrapped));
  EXPECT_EQ(reduced<T>(values, Max{}), std::numeric_limits<T>::max());
  EXPECT_EQ(reduced<T>(values, ArgMin{}),
            std::min_element(values.begin(), values.end()) - values.begin());
  const auto own = exact(values);
  EXPECT_TRUE(is_relatively_near(reduced<T>(values, Variance{}), reference::central_moment(own, 2),
                                 32 * epsilon<double>));
}

TEST(Int64, KeepsTheBitsThatADoubleCannotHold) {
  for (const std::int64_t base : {INT64_MAX - 5, INT64_MIN, (std::int64_t{1} << 60) + 2045}) {
    for (const int size : {2, 50, 40000}) {
      std::vector<std::int64_t> values(size);
      for (int i = 0; i < size; ++i) values[i] = base + i * 7 % 5;
      EXPECT_TRUE(is_relatively_near(reduced<std::int64_t>(values, Variance{}),
                                     reference::central_moment(exact(values), 2),
                                     32 * epsilon<double>));
    }
  }
  EXPECT_EQ(reduced<std::int64_t>(std::vector<std::int64_t>(3, INT64_MAX), Mean{}), 0x1p63);
}

TEST(Int8, ProductsAndLogic) {
  using Values = std::vector<std::int8_t>;
  EXPECT_EQ(reduced<std::int8_t>(Values(39, -3), Product{}), -4052555153018976267);
  EXPECT_EQ(reduced<std::int8_t>(Values(64, 2), Product{}), 0);
  EXPECT_EQ(reduced<std::int8_t>(Values{-128, 127, 4}, Mean{}), 1);

  Values values(50000, 0);
  EXPECT_FALSE(reduced<std::int8_t>(values, Any{}));
  values[49999] = -1;
  EXPECT_TRUE(reduced<std::int8_t>(values, Any{}));
  EXPECT_FALSE(reduced<std::int8_t>(values, All{}));
  EXPECT_EQ(reduced<std::int8_t>(values, CountNonzero{}), 1);
  EXPECT_TRUE(reduced<std::int8_t>(Values(50000, 5), All{}));
  EXPECT_TRUE(reduced<std::int8_t>(Values{}, All{}));
  EXPECT_FALSE(reduced<std::int8_t>(Values{}, Any{}));
}

TEST(Bytes, HaveIndicesPast32Bits) {
  if (!runs_large_tests())
    GTEST_SKIP() << "needs 4 GB; set METRIKOS_LARGE_TESTS to run it on the host";
  const std::size_t size = (std::size_t{1} << 32) + 5;
  const Kokkos::View<std::uint8_t*> x("x", size);
  Kokkos::deep_copy(Kokkos::subview(x, size - 1), 1);
  EXPECT_EQ(reduce(DefaultSpace(), x, ArgMax{}), 4294967300);
}

TEST(ShortFloats, DoNotOverflow) {
  std::vector<float> signs(100000, 1);
  for (std::size_t i = 0; i < signs.size(); i += 2) signs[i] = -1;
  EXPECT_EQ(reduced<Half>(signs, Variance{}), 1);

  const Kokkos::View<Half> mean("mean");
  reduce(DefaultSpace(), device_list<Half>(std::vector<float>(3, 49152)), mean, Mean{});
  EXPECT_EQ(float(host_list(mean)[0]), 49152);
  EXPECT_EQ(reduced<BFloat16>(std::vector<float>(100001, 1), Sum{}), 100001);
  EXPECT_EQ(float(reduced<BFloat16>(std::vector<float>{3, -0x1p100F, 5}, Min{})), -0x1p100F);
}

TEST(ShortFloats, OfKokkosAreAccepted) {
  EXPECT_EQ(reduced<Kokkos::Experimental::half_t>(std::vector<float>{1.5, -4, 2048}, Sum{}),
            2045.5);
}

}  // namespace
