// The paths that multiply, forced on small inputs that are built to hurt them. Where there are no
// tensor cores, each thread stands in for a warp.
#include "catalogue.hpp"
#include "support/tool_events.hpp"

namespace {

using namespace metrikos;
using detail::Side;
using detail::Tile;

constexpr bool is_real_path = detail::has_tensor_cores<DefaultSpace>;

template <class Real>
struct TensorPath {
  using T = Real;
  using Shape =
      std::conditional_t<is_real_path, detail::tuning::GpuProductTile<T>,
                         detail::ProductTile<detail::ThreadAtom<T>, 8, 2, 2, 1, 2, 2, 2, 64>>;
  using Fallback = std::conditional_t<is_real_path, detail::tuning::SmallGpuTile<T>,
                                      Tile<Side<2, 4, 4, 2>, Side<2, 2, 2, 1>, 2>>;
  static constexpr int side = Shape::points;
  static constexpr int threads = Shape::team_size;

  template <class Formula>
  static void run(const detail::Matrix<const T>& x, const detail::Matrix<const T>& y,
                  const Formula& formula, const detail::Store<T>& store) {
    detail::Call<DefaultSpace> call("forced", DefaultSpace());
    // Large inputs are swept in bands, and from 16 tiles on a sample goes first.
    const detail::ProductPath<Shape, Fallback, DefaultSpace> path(call, x.rows, y.rows, x.columns,
                                                                  {4, 100 * side * 4, 16, 1000, 3});
    path.run(x, y, formula, store);
  }
};

template <class Real>
struct HostPath {
  using T = Real;
  static constexpr int side = 32;
  static constexpr int threads = 1;

  template <class Formula>
  static void run(const detail::Matrix<const T>& x, const detail::Matrix<const T>& y,
                  const Formula& formula, const detail::Store<T>& store) {
    using Shape = detail::tuning::HostTile<T>;
    detail::Call<DefaultSpace> call("forced", DefaultSpace());
    detail::HostProductSweep<Shape, T, Formula> sweep{{x, y, formula}};
    detail::HostOperands<DefaultSpace, T>(call, x.rows, y.rows, x.columns).prepare(sweep, 1);
    detail::sweep_all_pairs<Shape>("forced", DefaultSpace(), sweep, store, detail::OneBatch{}, 24);
  }
};

template <class Path>
struct Products : testing::Test, Path {
  using Path::run;
  using Path::side;
  using T = typename Path::T;

  void SetUp() override {
    if (DefaultSpace().concurrency() < Path::threads) GTEST_SKIP() << "set OMP_NUM_THREADS to 4";
  }

  template <class Formula>
  static Distances<DefaultSpace, T> with(const reference::Distance& definition) {
    const auto fill = [](const auto& x, const auto& y, const auto& out) {
      run(detail::matrix_of<const T>(x), detail::matrix_of<const T>(y), Formula{},
          {detail::matrix_of<T>(out)});
    };
    return {fill, definition, {}};
  }

  static auto euclidean() { return with<detail::IntegerPowerSum<2, 2>>(reference::minkowski(2)); }
  static auto squared() { return with<detail::IntegerPowerSum<2, 1>>(reference::power_sum(2, 1)); }

  /// `entry(i, k, z)` makes a coordinate from a standard normal z. x and y share no i.
  template <class Entry>
  static void expect_on(const char* name, const Entry& entry,
                        const std::vector<int>& depths = {20, 67, 600}) {
    for (const int d : depths) {
      const auto z = normal_table<double>(3 * side, d, d);
      const auto points = [&](int first, int rows) {
        return table_from<T>(rows, d,
                             [&](auto i, auto k) { return entry(first + i, k, z(first + i, k)); });
      };
      const auto x = points(0, side + 5);
      const auto y = points(side + 5, side + 1);
      EXPECT_TRUE(euclidean().match(x, y)) << name;
      EXPECT_TRUE(squared().match(x, y)) << name;
    }
  }
};
using Paths = std::conditional_t<
    default_is_host,
    testing::Types<TensorPath<float>, TensorPath<double>, HostPath<float>, HostPath<double>>,
    testing::Types<TensorPath<float>, TensorPath<double>>>;
TYPED_TEST_SUITE(Products, Paths, );

TYPED_TEST(Products, CoverEverySizeAndLayout) {
  using T = typename TypeParam::T;
  const int side = this->side;
  std::mt19937 random(1);
  for (int trial = 0; trial < 18; ++trial) {
    const int d = 1 + int(random() % (trial % 4 == 0 ? 1100 : 70));
    const auto rows = [&] {
      return trial % 5 == 0 ? 2 * side : 1 + int(random() % (2 * side + 9));
    };
    const auto x = normal_table<T>(rows(), d, trial);
    EXPECT_TRUE(this->euclidean().match(x, normal_table<T>(rows(), d, 100 + trial),
                                        all_layouts[trial % 3], all_layouts[trial / 3 % 3]));
  }
}

TYPED_TEST(Products, KeepTheBoundOnDataBuiltToHurt) {
  using Limits = std::numeric_limits<typename TypeParam::T>;
  this->expect_on("far from the origin", [](auto, auto k, double z) { return 1e6 * (k + 1) + z; });
  this->expect_on("tight clusters",
                  [](auto i, auto k, double z) { return 1e4 * std::sin((i % 3 + 1.0) * k) + z; });
  this->expect_on("many clusters",
                  [](auto i, auto k, double z) { return 1e4 * std::sin((i % 97 + 1.0) * k) + z; });
  this->expect_on("duplicates",
                  [](auto i, auto k, double) { return std::sin((i % 61 + 1.0) * k); });
  this->expect_on("all equal", [](auto, auto k, double) { return 0.1 * k; });
  this->expect_on("scales 1e12 apart",
                  [](auto, auto k, double z) { return z * std::pow(10, 6 - k % 13); });
  this->expect_on("short numbers", [](auto, auto, double z) { return std::round(20 * z + 100); });
  this->expect_on("one outlier", [](auto i, auto, double z) { return i == 3 ? 1e15 * z : z; });
  this->expect_on("one NaN",
                  [](auto i, auto k, double z) { return i == 3 && k == 5 ? nan_value : z; });
  this->expect_on("one infinity",
                  [](auto i, auto k, double z) { return i == 3 && k == 5 ? infinity : z; });
  this->expect_on(
      "extremes",
      [](auto i, auto, double z) { return z * (i % 2 == 0 ? Limits::max() / 64 : Limits::min()); },
      {20});
}

TYPED_TEST(Products, KeepTheBoundWhenEqualTermsAllRoundOneWay) {
  const auto z = normal_table<double>(200, 8, 1);
  const auto points = table_from<typename TypeParam::T>(
      200, 64, [&](auto i, auto k) { return k < 8 ? z(i, k) : 0.1 * (i % 2); });
  EXPECT_TRUE(this->euclidean().match(points, points));
}

TYPED_TEST(Products, KeepTheBoundAcrossTheLimitsOnNorms) {
  using Limits = std::numeric_limits<typename TypeParam::T>;
  const double least = std::sqrt(Limits::min()) / Limits::epsilon();
  for (const double limit : {least, std::sqrt(double(Limits::max())) / 4, least * 1e-12}) {
    this->expect_on("norms", [&](auto, auto, double z) { return z * limit / std::sqrt(20); }, {20});
  }
}

// One pair in each row, which is too few for a tile to give up, has Σg² within 2% of a threshold.
TYPED_TEST(Products, KeepTheBoundOnEitherSideOfEachThreshold) {
  using T = typename TypeParam::T;
  for (const double share : {1.0 / 2, 1.0 / 3, 1.0 / 4}) {
    for (const int d : {20, 128, 1024}) {
      for (const double lead : {1.0, 30.0}) {  // How much the first coordinates outweigh the rest.
        const int n = 2 * this->side;
        const auto z = normal_table<double>(n, 2 * d, d);
        const auto a = [&](auto i, auto k) { return z(i, k) * (k < 12 ? lead : 1); };
        const auto x = table_from<T>(n, d, a);
        // A multiple c of a point is at (1 - c)² / (1 + c²) of their squared norms.
        const double c = (1 - std::sqrt(1 - std::pow(1 - share, 2))) / (1 - share);
        const auto y =
            table_from<T>(n, d, [&](auto i, auto k) { return a(i, k) * c * (1 + 0.01 * z(i, d)); });
        EXPECT_TRUE((share > 0.4 ? this->squared() : this->euclidean()).match(x, y)) << share;
        if (share == 1.0 / 3) {
          EXPECT_TRUE(this->squared().match(x, y));
        }
      }
    }
  }
}

TYPED_TEST(Products, SettleAnyNumberOfDoubts) {
  using T = typename TypeParam::T;
  const int limit = this->side * this->side / 32;
  for (const int doubts : {limit / 3, limit / 3 + 1, limit - 1, limit, limit + 1}) {
    // Copies of one point make `doubts` close pairs: whole rows of 8, and the rest with another.
    auto x = normal_table<T>(this->side, 200, 1);
    auto y = normal_table<T>(this->side, 200, 2);
    const auto copy = [](Table<T>& points, int first, int count, double phase) {
      for (int e = 0; e < count * 200; ++e)
        points(first + e / 200, e % 200) = T(std::sin(phase * (e % 200)) + 1e-6 * e);
    };
    copy(x, 0, doubts / 8, 1);
    copy(y, 0, 8, 1);
    copy(x, this->side - 1, 1, 2);
    copy(y, 8, doubts % 8, 2);
    for (const Layout layout : {Layout::right, Layout::left})
      EXPECT_TRUE(this->euclidean().match(x, y, layout));
  }
}

TYPED_TEST(Products, AreSymmetricAndFillATriangleWhateverTheSampleFinds) {
  using T = typename TypeParam::T;
  const int n = 4 * this->side + 3;
  const auto z = normal_table<double>(n, 24, 1);
  for (const int clustered : {0, n / 4, n}) {  // So many first rows are near each other.
    const auto points = table_from<T>(n, 24, [&](auto i, auto k) {
      return i == n - 1 ? z(n - 9, k) : z(i, k) + (i < clustered && i % 2 == 0 ? 99 : 0);
    });
    EXPECT_TRUE(this->euclidean().is_symmetric_on(points)) << clustered;

    const DeviceTable<DefaultSpace, T> x(points);
    const DeviceTable<DefaultSpace, T> list(1, condensed_size(n));
    const auto matrix = detail::matrix_of<const T>(x.view());
    this->run(matrix, matrix, detail::IntegerPowerSum<2, 2>{},
              detail::Store<T>::condensed(detail::vector_of<T>(list.row(0)), n));
    const std::vector<T> actual = list.download().values;
    for (int e = 0; e < n * n; ++e) {
      if (e / n >= e % n) continue;
      const auto expected = reference::minkowski(2)(points.row(e / n), points.row(e % n));
      ASSERT_TRUE(keeps_promise(actual[condensed_index(n, e / n, e % n)], expected, 24, {})) << e;
    }
  }
}

TYPED_TEST(Products, OverAMillionCoordinates) {
  using T = typename TypeParam::T;
  const int d = is_real_path ? 1000000 : 20000;
  const auto z = normal_table<double>(6, d, 1);
  const auto points = [&](int first) {  // Cosines of 0.6, so that long sums keep growing.
    return table_from<T>(
        2, d, [&](auto i, auto k) { return i == 0 ? -z(5, k) : 1.2 * z(5, k) + z(first, k); });
  };
  EXPECT_TRUE(this->squared().match(points(0), points(1)));
}

template <class T>
struct LargeCalls : testing::Test {};
TYPED_TEST_SUITE(LargeCalls, Reals, );

TYPED_TEST(LargeCalls, AreMultiplied) {
  using T = TypeParam;
  if (!is_real_path && !default_is_host) GTEST_SKIP() << "needs tensor cores";
  const int n = default_is_host ? 190 : 900;
  const DeviceTable<DefaultSpace, T> x(normal_table<T>(2 * n + 300, 100, 1));
  const DeviceTable<DefaultSpace, T> out(2 * n + 300, 2 * n + 300);
  const auto events =
      tool_events_of([&] { cdist(DefaultSpace(), x.view(), x.view(), out.view()); });
  EXPECT_EQ(std::count(events.begin(), events.end(),
                       default_is_host ? "for Metrikos::cdist::host_products"
                                       : "for Metrikos::cdist::products"),
            1);

  // Rows 1 to 50 move away from row 0, across the threshold for unit rows.
  auto points = normal_table<T>(n, 500, 1, 3);
  const auto tiny = normal_table<T>(50, 500, 2, 0, 0.05);
  for (int e = 0; e < 50 * 500; ++e)
    points.values[e + 500] = points.values[e % 500] + tiny.values[e] * T(e) / 5000;
  const auto opposed = table_from<T>(
      n, 500, [&](auto i, auto k) { return (i % 70 == 9 ? -1 : 1) * (points(i, k) + 9); });
  using Here = On<DefaultSpace, T>;
  EXPECT_TRUE(cdist_with<Here>(Cosine{}, reference::cosine(false), bound_for_angles)
                  .is_symmetric_on(points));
  EXPECT_TRUE(cdist_with<Here>(Cosine{}, reference::cosine(false), bound_for_angles)
                  .is_symmetric_on(opposed));
  EXPECT_TRUE(cdist_with<Here>(SquaredEuclidean{}, reference::power_sum(2, 1))
                  .is_symmetric_on(points, Layout::left));
}

}  // namespace
