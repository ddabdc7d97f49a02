// Each operation, in a kernel, against its definition on the host and against NumPy.
#include <algorithm>

#include <metrikos/elementwise.hpp>

#include "numpy_digests.hpp"
#include "support/lists.hpp"

template <class T>
struct Results {
  T sum, difference, product, squared_difference, floor_quotient, floor_rest, truncated_quotient,
      truncated_rest, power;
  T floor, truncated, clipped;
  double quotient, safe_quotient;
  bool both, either, one, neither, close;
};

template <class T>
struct AllPairsKernel {
  Kokkos::View<const T*> values;
  Kokkos::View<Results<T>*> results;

  KOKKOS_FUNCTION void operator()(std::size_t i) const {
    using namespace metrikos;
    const T a = values(i / values.size());
    const T b = values(i % values.size());
    results(i) = {Add{}(a, b),
                  Reversed{Subtract{}}(b, a),
                  Multiply{}(a, b),
                  SquaredDifference{}(a, b),
                  FloorDivide{}(a, b),
                  FloorMod{}(a, b),
                  TruncateDivide{}(a, b),
                  TruncateMod{}(a, b),
                  Power{}(a, b),
                  Floor{}(a),
                  Truncate{}(a),
                  Clip{T(2), T(9)}(a),
                  Divide{}(a, b),
                  SafeDivide{}(a, b),
                  LogicalAnd{}(a, b),
                  LogicalOr{}(a, b),
                  LogicalXor{}(a, b),
                  LogicalNot{}(a),
                  IsClose{0.125, 1}(a, b)};
  }
};

namespace {

using metrikos::detail::Int128;
using metrikos::detail::UInt128;

template <class T>
std::vector<T> special_values() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values;
  if constexpr (sizeof(T) == 1) {
    for (int i = 0; i < 256; ++i) values.push_back(T(i));
  } else {
    values = {
        0, 1, 2, 3, 7, 39, 64, 1001, T(Limits::max() / 3), T(Limits::max() - 1), Limits::max()};
    if constexpr (std::is_floating_point_v<T>) {
      values.insert(values.end(), {T(0.1), T(0.5), T(2.5), 1 - Limits::epsilon(),
                                   1 + Limits::epsilon(), 1 / Limits::epsilon() + 1, Limits::min(),
                                   Limits::denorm_min(), Limits::infinity(), Limits::quiet_NaN()});
    }
    for (const T value : std::vector(values)) values.push_back(T(-value));
    values.push_back(Limits::lowest());
  }
  return values;
}

/// The same bits, or both NaN.
template <class T>
bool same(T actual, T expected) {
  return std::isnan(expected)
             ? std::isnan(actual)
             : actual == expected && std::signbit(actual) == std::signbit(expected);
}

template <class T>
void expect_whole(T a, T b, const Results<T>& r) {
  const Int128 x = a;
  const Int128 y = b;
  EXPECT_EQ(r.sum, T(x + y));
  EXPECT_EQ(r.difference, T(x - y));
  EXPECT_EQ(r.product, T(UInt128(x) * UInt128(y)));
  EXPECT_EQ(r.squared_difference, T(UInt128(x - y) * UInt128(x - y)));
  const Int128 floor_rest = y == 0 ? 0 : (x % y + y) % y;
  EXPECT_EQ(r.floor_rest, T(floor_rest));
  EXPECT_EQ(r.floor_quotient, T(y == 0 ? 0 : (x - floor_rest) / y));
  EXPECT_EQ(r.truncated_rest, T(y == 0 ? 0 : x % y));
  EXPECT_EQ(r.truncated_quotient, T(y == 0 ? 0 : x / y));
  if (y < 0) {
    EXPECT_EQ(r.power, T(x * x != 1 ? 0 : y % 2 == 0 ? 1 : x));
  } else if (y <= 1001) {
    UInt128 power = 1;
    for (int i = 0; i < y; ++i) power *= UInt128(x);
    EXPECT_EQ(r.power, T(power));
  }
  EXPECT_TRUE(r.floor == a && r.truncated == a);
}

template <>
void expect_whole(std::uint64_t a, std::uint64_t b, const Results<std::uint64_t>& r) {
  EXPECT_TRUE(r.sum == a + b && r.difference == a - b && r.product == a * b);
  EXPECT_TRUE(r.floor_quotient == (b == 0 ? 0 : a / b) && r.truncated_quotient == r.floor_quotient);
  EXPECT_TRUE(r.floor_rest == (b == 0 ? 0 : a % b) && r.truncated_rest == r.floor_rest);
}

template <class T>
void expect_real(T a, T b, const Results<T>& r) {
  EXPECT_PRED2(same<T>, r.sum, a + b);
  EXPECT_PRED2(same<T>, r.difference, a - b);
  EXPECT_PRED2(same<T>, r.product, a * b);
  EXPECT_PRED2(same<T>, r.squared_difference, (a - b) * (a - b));
  EXPECT_PRED2(same<T>, r.floor, std::floor(a));
  EXPECT_PRED2(same<T>, r.truncated, std::trunc(a));
  EXPECT_PRED2(same<T>, r.truncated_quotient, std::trunc(a / b));
  const T rest = std::fmod(a, b);
  EXPECT_PRED2(same<T>, r.truncated_rest, rest);
  const bool steps_down = rest != 0 && (rest < 0) != (b < 0);
  EXPECT_PRED2(same<T>, r.floor_rest, std::copysign(steps_down ? rest + b : rest, b));

  const long double floor = std::round((static_cast<long double>(a) - rest) / b) - steps_down;
  if (b == 0) {
    EXPECT_PRED2(same<T>, r.floor_quotient, a / b);
  } else if (std::fabs(floor) > 0.125 / epsilon<T>) {
    EXPECT_TRUE(r.floor_quotient == a / b ||
                is_relatively_near(r.floor_quotient, floor, 2 * epsilon<T>));
  } else {
    EXPECT_PRED2(same<T>, r.floor_quotient, floor == 0 ? std::copysign(T(0), a / b) : T(floor));
  }

  const T power = std::pow(a, b);
  const T ulp = std::max<T>(std::fabs(power) * epsilon<T>, std::numeric_limits<T>::denorm_min());
  EXPECT_TRUE(same(r.power, power) ||
              (std::isfinite(power) && power != 0 && is_near(r.power, power, 2 * ulp)))
      << r.power << " instead of " << power;
}

template <class T>
std::vector<Results<T>> results_for_all_pairs(const std::vector<T>& values) {
  const AllPairsKernel<T> kernel{
      device_list<T>(values), Kokkos::View<Results<T>*>("results", values.size() * values.size())};
  Kokkos::parallel_for("pairs", kernel.results.size(), kernel);
  return host_list(kernel.results);
}

template <class T>
std::uint32_t folded_bits(T value) {
  std::uint64_t bits = 0;
  if constexpr (std::is_floating_point_v<T>) {
    bits = metrikos::detail::bits_of(std::isnan(value) ? nan_value : double(value));
  } else {
    bits = std::uint64_t(+value);
  }
  return std::uint32_t(bits ^ bits >> 32);
}

template <class T>
struct Operations : testing::Test {};
using Numbers = testing::Types<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t,
                               std::uint32_t, std::int64_t, std::uint64_t, float, double>;
TYPED_TEST_SUITE(Operations, Numbers, );

TYPED_TEST(Operations, OnEveryPairOfSpecialValues) {
  using T = TypeParam;
  std::vector<T> values = special_values<T>();
  if constexpr (std::is_floating_point_v<T>) {
    for (const T value : normal_list<T>(80, 1))
      values.insert(values.end(), {std::exp(4 * value), -std::exp(4 * value)});
  }
  const auto results = results_for_all_pairs(values);

  for (std::size_t i = 0; i < results.size(); ++i) {
    const T a = values[i / values.size()];
    const T b = values[i % values.size()];
    const Results<T>& r = results[i];
    if constexpr (std::is_integral_v<T>) {
      expect_whole(a, b, r);
    } else {
      expect_real(a, b, r);
    }
    using Real = std::conditional_t<sizeof(T) <= 2 || std::is_same_v<T, float>, float, double>;
    EXPECT_PRED2(same<double>, r.quotient, Real(a) / Real(b));
    EXPECT_PRED2(same<double>, r.safe_quotient, b == 0 ? 0 : Real(a) / Real(b));
    EXPECT_PRED2(same<double>, double(r.clipped), double(std::clamp(a, T(2), T(9))));
    EXPECT_TRUE(r.both == (a != 0 && b != 0) && r.either == (a != 0 || b != 0) &&
                r.one == (r.either && !r.both) && r.neither == (a == 0));
    const long double x = a;
    const long double y = b;
    const long double tolerance = std::max({std::fabs(x) / 8, std::fabs(y) / 8, 1.0L});
    if (std::fabs(std::fabs(x - y) / tolerance - 1) > 1e-15 || std::is_integral_v<T> ||
        !std::isfinite(x - y)) {
      EXPECT_EQ(r.close, x == y || (std::isfinite(x - y) && std::fabs(x - y) <= tolerance));
    }
    ASSERT_FALSE(this->HasFailure()) << "with " << +a << " and " << +b;
  }
}

TYPED_TEST(Operations, GiveNumPysAnswersWhereTheRulesAgree) {
  using T = TypeParam;
  const std::vector<T> values = special_values<T>();
  const auto results = results_for_all_pairs(values);
  const char* const kind = std::is_floating_point_v<T> ? "f" : std::is_signed_v<T> ? "i" : "u";
  const auto& expected = numpy_digests.at(kind + std::to_string(sizeof(T)));

  std::vector<std::uint32_t> digests(expected.size());
  for (std::size_t i = 0; i < results.size(); ++i) {
    const Results<T>& r = results[i];
    auto digest = digests.begin();
    const auto add = [&](auto... answers) {
      ((*digest = *digest * 1000003 + folded_bits(answers), ++digest), ...);
    };
    add(r.sum, r.difference, r.product, r.squared_difference, r.floor_rest, r.truncated_rest,
        r.clipped, r.both, r.either, r.one);
    if constexpr (std::is_floating_point_v<T>) {
      add(std::fabs(r.quotient) < 0x1p20 ? r.floor_quotient : 0, r.floor, r.truncated);
    } else {
      add(r.floor_quotient, Int128(values[i % values.size()]) < 0 ? T(0) : r.power);
    }
  }
  EXPECT_EQ(digests, expected);
}

TEST(Operations, GivePythonsAnswers) {
  using namespace metrikos;
  EXPECT_EQ(FloorDivide{}(1.0, 0.1), 9);
  EXPECT_EQ(FloorMod{}(1.0, 0.1), 0.09999999999999995);
  EXPECT_EQ(FloorDivide{}(-1.0, infinity), -1);
  EXPECT_EQ(FloorMod{}(-1.0, infinity), infinity);
  EXPECT_EQ(FloorDivide{}(7.05287684e11F, -47369.0703F), -14889203);
  EXPECT_FALSE(IsClose{1.5}(1.7e308, -1.7e308));
  EXPECT_EQ(FloorDivide{}(-7, 2), -4);
  EXPECT_EQ(FloorMod{}(7, -2), -1);
  EXPECT_EQ(Power{}(std::int64_t{3}, 39), 4052555153018976267);
  EXPECT_EQ(Power{}(-11, 2), 121);
  EXPECT_EQ(Power{}(-11.0F, 3.0F), -1331);
}

TEST(Operations, MixSignsWithoutSurprise) {
  using namespace metrikos;
  EXPECT_EQ(FloorDivide{}(-7, 2U), -4);
  EXPECT_EQ(Add{}(std::int8_t{-1}, std::uint8_t{255}), 254);
  EXPECT_TRUE(FloorDivide{}(UINT64_MAX, -2) == INT64_MIN);
  EXPECT_FALSE(IsClose{}(UINT64_MAX, -1));
  EXPECT_FALSE((IsClose{0, 0}(INT64_MAX, INT64_MAX - 1)));
  EXPECT_EQ(Add{}(std::int64_t{1} << 40, 0.5F), 0x1p40 + 0.5);
  EXPECT_EQ((Clip{-1, 300}(std::uint8_t{255})), 255);
}

}  // namespace
