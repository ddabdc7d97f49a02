#include "expectations.hpp"

namespace {

using namespace metrikos;

template <class On>
struct Weights : testing::Test {
  using T = typename On::T;

  void set_weights(const std::vector<double>& values) {
    host = table_of<T>({values});
    device = DeviceTable<typename On::Space, T>(host, Layout::strided);
  }

  template <class Metric>
  auto weighted(const Metric& metric, const reference::Distance& definition,
                Bound bound = {}) const {
    return cdist_with<On>(Weighted{metric, device.row(0)}, definition, bound);
  }

  auto minkowski(double p) const {
    return weighted(Minkowski{p}, reference::minkowski(p, host.row(0)), bound_for_power(p));
  }

  Table<T> host;
  DeviceTable<typename On::Space, T> device{0, 0};
};
TYPED_TEST_SUITE(Weights, SpacesAndReals, );

TYPED_TEST(Weights, ScaleEachTermAsInSciPy) {
  using T = typename TestFixture::T;
  const int d = 141;
  std::vector<double> values(d);
  for (int k = 0; k < d; ++k) values[k] = 0.37 * (k % 7);
  this->set_weights(values);
  const auto w = this->host.row(0);
  const auto noise = normal_table<double>(9, d, 1);
  const auto x =
      table_from<T>(9, d, [&](auto i, auto k) { return std::round(2 * noise(i, k)) / 3; });

  for (const double p : {0.5, 1.0, 2.0, 3.0, 4.5}) {
    EXPECT_TRUE(this->minkowski(p).match_at_any_size(x, x)) << "p = " << p;
  }
  EXPECT_TRUE(this->weighted(Chebyshev{}, reference::chebyshev(w)).match_at_any_size(x, x));
  EXPECT_TRUE(this->weighted(Hamming{}, reference::hamming(w)).match_at_any_size(x, x));
  EXPECT_TRUE(this->weighted(SquaredEuclidean{}, reference::power_sum(2, 1, w)).match(x, x));
}

TYPED_TEST(Weights, LoseNothingToOverflowOrUnderflow) {
  using Limits = std::numeric_limits<typename TestFixture::T>;
  const double huge = Limits::max() / 1.5;
  const double tiny = Limits::min();
  const auto points = table_of<typename TestFixture::T>({{0, 0, 0},
                                                         {huge, 0, huge},
                                                         {-huge, 0, -huge},
                                                         {1, tiny, 0},
                                                         {1e-9, std::sqrt(tiny) / 1e3, 0},
                                                         {1e-9, 0, 0},
                                                         {2e11 + 0.5, 0, 0}});
  for (const auto& values : {std::vector<double>{1e-9, 1, 0},
                             {tiny, huge, 0},
                             {1, huge, tiny},
                             {huge, huge, 1},
                             {Limits::denorm_min(), 0, 0}}) {
    this->set_weights(values);
    EXPECT_TRUE(
        this->weighted(Hamming{}, reference::hamming(this->host.row(0))).match(points, points));
    for (const double p : {0.5, 1.0, 2.0, 2.5, 3.0}) {
      EXPECT_TRUE(this->minkowski(p).match(points, points)) << "p = " << p << ", w = " << values[0];
    }
  }
}

TYPED_TEST(Weights, GiveNanIfNegativeOrNan) {
  const auto points = table_of<typename TestFixture::T>({{1, 2}, {3, 2}});
  const auto always_nan = [](const auto& /*u*/, const auto& /*v*/) { return nan_value; };
  for (const double bad : {-1.0, nan_value}) {
    this->set_weights({5, bad});
    for (const double p : {1.0, 2.0, 2.5, infinity}) {
      EXPECT_TRUE(this->weighted(Minkowski{p}, always_nan).match(points, points)) << "p = " << p;
    }
    EXPECT_TRUE(this->weighted(Hamming{}, always_nan).match(points, points));
  }
}

}  // namespace
