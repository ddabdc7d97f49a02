#include <cmath>
#include <cstdint>

#include <gtest/gtest.h>

#include <metrikos/core/half.hpp>

namespace {

using metrikos::detail::bit_cast;

template <class T>
void expect_nearest_even(int fraction_bits, int bias) {
  const auto value_of = [&](int bits) {
    const int exponent = bits >> fraction_bits;
    const int fraction = bits % (1 << fraction_bits) + (exponent > 0 ? 1 << fraction_bits : 0);
    return std::ldexp(fraction, std::max(exponent, 1) - bias - fraction_bits);
  };
  const auto rounded = [](auto value) { return int(bit_cast<std::uint16_t>(T(value))); };
  const int infinity = (2 * bias + 1) << fraction_bits;
  for (int bits = 0; bits < infinity; ++bits) {
    ASSERT_EQ(float(bit_cast<T>(std::uint16_t(bits))), value_of(bits));
    ASSERT_EQ(rounded(-value_of(bits)), bits + 0x8000);
    const double middle = (value_of(bits) + value_of(bits + 1)) / 2;
    ASSERT_EQ(rounded(float(middle)), bits + bits % 2);
    // Rounding through float would turn these into ties.
    ASSERT_EQ(rounded(std::nextafter(middle, 0)), bits);
    ASSERT_EQ(rounded(std::nextafter(middle, HUGE_VAL)), bits + 1);
  }
  EXPECT_EQ(float(T(-1e300)), -HUGE_VALF);
  EXPECT_TRUE(std::isnan(float(T(std::nanf("")))));
}

TEST(Half, RoundsEveryValueToNearestEven) { expect_nearest_even<metrikos::Half>(10, 15); }
TEST(BFloat16, RoundsEveryValueToNearestEven) { expect_nearest_even<metrikos::BFloat16>(7, 127); }

}  // namespace
