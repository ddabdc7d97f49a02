#include <metrikos/elementwise.hpp>

#include "support/errors.hpp"
#include "support/lists.hpp"

namespace {

using namespace metrikos;

TEST(Mapped, TakesADotProductInTheOutputsPrecision) {
  const auto x = normal_list<float>(70001, 1, 3);
  const auto y = normal_list<float>(70001, 2, 3);
  const auto products = mapped(Multiply{}, device_list<float>(x), device_list<float>(y));
  const long double expected = reference::sum(exact(x), exact(y));
  EXPECT_TRUE(
      is_relatively_near(reduce(DefaultSpace(), products, Sum{}), expected, 8 * epsilon<float>));

  const Kokkos::View<double> out("out");
  reduce(DefaultSpace(), products, out, Sum{});
  EXPECT_TRUE(is_relatively_near(host_list(out)[0], expected, 8 * epsilon<double>));
}

TEST(Mapped, DoesNotWrapNarrowIntegers) {
  const auto x = device_list<std::uint8_t>(std::vector(1000, 200));
  EXPECT_EQ(reduce(DefaultSpace(), mapped(Multiply{}, x, x), Sum{}), 40000000);
  EXPECT_EQ(reduce(DefaultSpace(), mapped(Subtract{}, 1U, mapped(Multiply{}, x, 2U)), Mean{}),
            -399);
  const auto far = device_list<int>(std::vector{-2000000000});
  EXPECT_EQ(reduce(DefaultSpace(), mapped(SquaredDifference{}, far, 2000000000), Mean{}), 1.6e19);
  EXPECT_EQ(reduce(DefaultSpace(), mapped(Subtract{}, std::uint8_t{1}, x), Sum{}), -199000);
}

TEST(Mapped, NestsAndBroadcasts) {
  for (const int width : {3, 500}) {
    std::vector<double> row(width);
    for (int j = 0; j < width; ++j) row[j] = j;
    const auto centres = device_list<int>(std::vector{0, 2, width + 7});
    const auto gaps = mapped(SquaredDifference{}, device_list<double>(row),
                             mapped(Subtract{}, expanded(centres, 1), 0.25));
    const Kokkos::View<std::int64_t*> nearest("nearest", 3);
    reduce(DefaultSpace(), gaps, nearest, ArgMin{}, Axis{1});
    EXPECT_EQ(host_list(nearest), (std::vector<std::int64_t>{0, 2, width - 1}));
  }
}

TEST(Mapped, CanBeAMask) {
  const auto x = device_list<float>(std::vector<float>{1, 2, 3, 4, 8});
  EXPECT_EQ(
      reduce(DefaultSpace(), weighted(x, mapped(LogicalNot{}, mapped(FloorMod{}, x, 2.0F))), Sum{}),
      14);
}

TEST(Allclose, FindsOneDifferenceAnywhere) {
  std::vector<float> values = normal_list<float>(50001, 1);
  values[9] = float(infinity);
  const auto x = device_list<float>(values);
  EXPECT_TRUE(allclose(DefaultSpace(), x, x));
  for (const int place : {0, 9, 50000}) {
    std::vector<float> changed = values;
    changed[place] = place == 0 ? float(nan_value) : 7;
    EXPECT_FALSE(allclose(DefaultSpace(), x, device_list<float>(changed)));
  }
  EXPECT_TRUE(allclose(DefaultSpace(), Kokkos::View<float>("zero"), 1e-9));
  const auto none = device_list<float>(std::vector<float>());
  EXPECT_TRUE(allclose(DefaultSpace(), none, none));
  EXPECT_EQ(refusal_of([&] { allclose(DefaultSpace(), x, x, IsClose{-1}); }),
            "metrikos::allclose: IsClose's tolerances are -1 and 1e-08 but must be 0 or more");
  EXPECT_NE(refusal_of([&] { allclose(DefaultSpace(), x, none); }).find("has extent 0"),
            std::string::npos);
}

}  // namespace
