// Inputs on which every rounding goes one way. They exceed what ordinary data gets, and must keep
// the bounds that docs/error-bounds.md derives.
#include "catalogue.hpp"
#include "support/lists.hpp"

namespace {

using namespace metrikos;

/// In units of ε.
double worst_by_subtraction(double d) { return 12 + std::min(d, 189.0) + d / 131072; }
double worst_on_tensor_cores(double d) { return 140 + 2 * (std::min(d / 16, 63.0) + d / 16384); }

template <class T>
struct WorstCases : testing::Test {};
TYPED_TEST_SUITE(WorstCases, Reals, );

TYPED_TEST(WorstCases, OfLongRunsOfSmallTerms) {
  using T = TypeParam;
  double worst_share = 0;  // Of the figure for ordinary data.
  for (const int d : {128, 2048, 40000}) {
    // After a 1, each small term is just under or just over half of the sum's last place.
    std::vector<double> smalls{1e-4, 1.00003e-4};
    for (const double term : {0.499 * epsilon<T>, 0.501 * epsilon<T>})
      smalls.insert(smalls.end(), {term, std::sqrt(term)});
    const auto x = table_from<T>(6, d, [&](auto i, auto k) { return k == 0 ? 1 : smalls[i]; });
    const auto y =
        table_from<T>(3, d, [&](auto i, auto k) { return i > 0 && k == 1 ? 0.9 * i : i * 1e-4; });
    const DeviceTable<DefaultSpace, T> out(x.rows, y.rows);
    for (const Entry& entry : catalogue()) {
      cdist(DefaultSpace(), DeviceTable<DefaultSpace, T>(x).view(),
            DeviceTable<DefaultSpace, T>(y).view(), out.view(), entry.metric);
      const Table<T> found = out.download();
      for (int pair = 0; pair < 18; ++pair) {
        const long double expected = entry.definition(x.row(pair / 3), y.row(pair % 3));
        if (std::isnan(expected)) continue;
        const long double actual = std::pow(static_cast<long double>(found(pair / 3, pair % 3)),
                                            entry.bound.of_square ? 2 : 1);
        const long double size = entry.bound.factor * (entry.bound.is_absolute ? 1 : expected);
        EXPECT_TRUE(is_near(actual, expected, worst_by_subtraction(d) * epsilon<T> * size))
            << entry.metric.name() << " with d = " << d;
        if (size > 0)
          worst_share = std::max<double>(worst_share, std::fabs(actual - expected) / size /
                                                          reference::distance_tolerance<T>(d));
      }
    }
  }
  EXPECT_GT(worst_share, 2) << "these inputs are not hard enough";
}

/// A tensor core that adds `block` products to a sum at a time. It truncates each term to 24 and
/// `extra` bits of the largest, and the result to 24 bits.
struct TensorCoreModel {
  int block;
  int extra;

  float dot(const std::vector<double>& u, const std::vector<double>& v) const {
    const auto truncated = [](double value, double largest, int bits) {
      const double unit = std::ldexp(1.0, std::ilogb(largest) + 1 - bits);
      return std::trunc(value / unit) * unit;
    };
    double sum = 0;
    for (std::size_t first = 0; first < u.size(); first += block) {
      double largest = sum;
      for (int k = 0; k < block; ++k) largest = std::max(largest, u[first + k] * v[first + k]);
      sum = truncated(sum, largest, 24 + extra);
      for (int k = 0; k < block; ++k)
        sum += truncated(u[first + k] * v[first + k], largest, 24 + extra);
      sum = truncated(sum, sum, 24);
    }
    return float(sum);
  }
};

/// One large coordinate, and 31 whose squares are just too small to be added to 1.
std::vector<double> lopsided_halves(double large, int extra) {
  std::vector<double> point(32, float(Half(std::sqrt(std::ldexp(0.997, -23 - extra)))));
  point[0] = float(Half(large));
  return point;
}

TEST(TensorCores, KeepTheBoundHoweverFewBitsTheyAddWith) {
  // Ampere and Ada; Hopper; and the weakest that the bound allows for.
  for (const TensorCoreModel model : {TensorCoreModel{8, 1}, {16, 2}, {16, 0}}) {
    double worst = 0;
    for (int percent = 150; percent < 400; ++percent) {
      const double ratio = percent / 100.0;
      const auto u = lopsided_halves(1.01 * std::sqrt(ratio), model.extra);
      const auto v = lopsided_halves(1.01 / std::sqrt(ratio), model.extra);
      const auto size_of = [](const std::vector<double>& point) {
        return detail::PointSize<float>{
            float(std::inner_product(point.begin(), point.end(), point.begin(), 0.0)), 1};
      };
      const detail::Estimate<detail::IntegerPowerSum<2, 1>, float> estimate(size_of(u), size_of(v),
                                                                            model.dot(u, v));
      const double exact = (u[0] - v[0]) * (u[0] - v[0]);
      if (estimate.is_trusted)
        worst = std::max(worst, std::fabs(estimate.squares / exact - 1) / epsilon<float>);
    }
    EXPECT_LE(worst, worst_on_tensor_cores(32))
        << model.block << " products, " << model.extra << " bits";
    EXPECT_GT(worst, 4) << "these inputs are not hard enough";
  }
}

/// Every point has a mirror image, so the centre is 0 and the points are multiplied as they are.
TEST(TensorCores, KeepTheBoundOnThisMachine) {
  const int n = default_is_host ? 200 : 4000;
  for (const int extra : {0, 1, 2}) {
    const auto points = table_from<float>(n, 32, [&](auto i, auto k) {
      const double sign = i % 2 == 0 ? 1 : -1;
      return sign *
             lopsided_halves(i % 4 < 2 ? 0.6 + 0.001 * (i % 100) : 1.7, extra)[(k + i / 4) % 32];
    });
    const DeviceTable<DefaultSpace, float> x(points);
    const DeviceTable<DefaultSpace, float> out(n, n);
    cdist(DefaultSpace(), x.view(), x.view(), out.view(), SquaredEuclidean{});
    const Table<float> found = out.download();
    for (int pair = 0; pair < 8 * n; ++pair) {
      const auto exact = reference::power_sum(2, 1)(points.row(pair / n), points.row(pair % n));
      ASSERT_TRUE(is_relatively_near(found(pair / n, pair % n), exact,
                                     worst_on_tensor_cores(32) * epsilon<float>));
    }
  }
}

}  // namespace
