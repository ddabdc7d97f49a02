// The built-in metrics against long double, on ordinary data and on data built to hurt.
#include <future>
#include <set>

#include "expectations.hpp"

namespace {

using namespace metrikos;

template <class On>
struct Accuracy : testing::Test {
  using T = typename On::T;

  template <class Check>
  static void for_each_metric(const Check& check) {
    const auto named = [&](const char* name, const auto& distances) {
      SCOPED_TRACE(name);
      check(distances);
    };
    named("Euclidean", cdist_with<On>(Euclidean{}, reference::minkowski(2)));
    named("SquaredEuclidean", cdist_with<On>(SquaredEuclidean{}, reference::power_sum(2, 1)));
    named("Manhattan", cdist_with<On>(Manhattan{}, reference::minkowski(1)));
    named("Chebyshev", cdist_with<On>(Chebyshev{}, reference::chebyshev()));
    named("Hamming", cdist_with<On>(Hamming{}, reference::hamming()));
    named("Minkowski{3}", minkowski_distances<On>(3));
    named("Minkowski{2.5}", minkowski_distances<On>(2.5));
  }
};
TYPED_TEST_SUITE(Accuracy, SpacesAndReals, );

TYPED_TEST(Accuracy, AtOddSizes) {
  using T = typename TestFixture::T;
  this->for_each_metric([](const auto& distances) {
    for (const int d : {1, 3, 17, 128, 129, 261}) {
      EXPECT_TRUE(distances.match_at_any_size(normal_table<T>(7, d, 1), normal_table<T>(11, d, 2)));
    }
    EXPECT_TRUE(distances.match(normal_table<T>(1, 2, 3), normal_table<T>(259, 2, 4)));
    EXPECT_TRUE(distances.match(normal_table<T>(259, 2, 3), normal_table<T>(1, 2, 4)));
  });
}

TYPED_TEST(Accuracy, InEveryLayout) {
  using T = typename TestFixture::T;
  const auto distances = cdist_with<TypeParam>(Euclidean{}, reference::minkowski(2));
  for (const Layout inputs : all_layouts) {
    for (const Layout output : all_layouts) {
      EXPECT_TRUE(distances.match_at_any_size(normal_table<T>(37, 35, 1),
                                              normal_table<T>(41, 35, 2), inputs, output));
    }
  }
}

TYPED_TEST(Accuracy, ForAFewRowsAgainstMany) {
  using T = typename TestFixture::T;
  const auto distances = cdist_with<TypeParam>(Euclidean{}, reference::minkowski(2));
  for (const int d : {17, 132})
    EXPECT_TRUE(distances.match(normal_table<T>(5, d, 1), normal_table<T>(4100, d, 2)));
  const auto few = normal_table<T>(5, 3, 1);
  const auto many = normal_table<T>(33000, 3, 1);  // It begins with those.
  for (const Layout layout : {Layout::right, Layout::left}) {
    EXPECT_TRUE(distances.match(few, many, layout, layout));
    EXPECT_TRUE(distances.match(many, few, layout, layout));
  }
}

TYPED_TEST(Accuracy, FarFromTheOriginClusteredAndNearlyDuplicate) {
  using T = typename TestFixture::T;
  const auto noise = normal_table<double>(12, 70, 1);
  const auto centres = normal_table<double>(3, 70, 2);
  const double epsilon = std::numeric_limits<T>::epsilon();
  const Table<T> sets[] = {
      normal_table<T>(12, 70, 3, 1e6),
      table_from<T>(12, 70, [&](auto i, auto k) { return 1e4 * centres(i % 3, k) + noise(i, k); }),
      table_from<T>(12, 70,
                    [&](auto i, auto k) { return centres(0, k) * (1 + epsilon * noise(i, k)); }),
      table_from<T>(12, 70, [&](auto i, auto k) { return noise(i, k) * (k % 2 ? 1e-6 : 1e6); })};
  this->for_each_metric([&](const auto& distances) {
    for (const Table<T>& points : sets) EXPECT_TRUE(distances.match(points, points));
  });
}

TYPED_TEST(Accuracy, AtEveryScale) {
  using T = typename TestFixture::T;
  using Limits = std::numeric_limits<T>;
  // Each pair of rows has a scale of its own, from subnormal to the verge of overflow.
  const int lowest = Limits::min_exponent - Limits::digits;
  const int rows = 90;
  const auto noise = normal_table<double>(rows, 5, 1);
  const auto points = table_from<T>(rows, 5, [&](auto i, auto k) {
    const int exponent = lowest + int(i / 2) * (Limits::max_exponent - lowest) / (rows / 2 - 1);
    return std::ldexp(0.99 * std::tanh(noise(i, k)), exponent);
  });

  const auto euclidean = cdist_with<TypeParam>(Euclidean{}, reference::minkowski(2));
  EXPECT_TRUE(euclidean.match_at_any_size(points, points));
  for (const double p : {0.1, 0.5, 1.1, 3.0, 7.3}) {
    EXPECT_TRUE(minkowski_distances<TypeParam>(p).match(points, points)) << "p = " << p;
  }
}

TYPED_TEST(Accuracy, ForExtremeExponents) {
  using T = typename TestFixture::T;
  const auto points = normal_table<T>(9, 21, 1);
  for (const double p : {20.0, 1000.0}) {
    EXPECT_TRUE(minkowski_distances<TypeParam>(p).match(points, points)) << "p = " << p;
  }
  const auto distances = [](double p) {
    return cdist_with<TypeParam>(Minkowski{p}, reference::chebyshev(), {4});
  };
  for (const double p : {1e-310, 1e-39, 1e5, 1e6, 1e7, 1e13}) {
    for (const double gap : {1e-28, 0.5, 1.0, double(std::numeric_limits<T>::max()) / 1e18}) {
      // One gap alone is the distance for any p.
      EXPECT_TRUE(distances(p).match(table_of<T>({{0, 0}}), table_of<T>({{gap, 0}})))
          << "p = " << p;
    }
  }
  for (const double p : {1e15, 1e300, infinity}) {
    EXPECT_TRUE(cdist_with<TypeParam>(Minkowski{p}, reference::chebyshev()).match(points, points));
  }
}

TYPED_TEST(Accuracy, WhenEverySquareUnderflows) {
  using T = typename TestFixture::T;
  const double gap = std::sqrt(std::numeric_limits<T>::min()) / 54.3;
  const auto points = table_from<T>(2, 4096, [&](auto i, auto /*k*/) { return double(i) * gap; });
  EXPECT_TRUE(
      cdist_with<TypeParam>(SquaredEuclidean{}, reference::power_sum(2, 1)).match(points, points));
}

TYPED_TEST(Accuracy, OverAMillionCoordinates) {
  using T = typename TestFixture::T;
  const int d = 1100003;
  const auto x = table_from<T>(1, d, [](auto /*i*/, auto /*k*/) { return 0.1; });
  auto y = normal_table<T>(2, d, 1);
  std::fill_n(y.values.begin(), d, T(0));  // Equal terms, whose roundings do not cancel.
  // Long double itself drifts over so many equal terms.
  const auto by_thousands = [](const reference::Point& u, const reference::Point& v) {
    reference::Real sum = 0;
    for (std::size_t first = 0; first < u.size(); first += 1000) {
      reference::Real part = 0;
      for (auto k = first; k < std::min(first + 1000, u.size()); ++k)
        part += std::fabs(u[k] - v[k]);
      sum += part;
    }
    return sum;
  };
  EXPECT_TRUE(cdist_with<TypeParam>(Manhattan{}, by_thousands).match(x, y));
}

TYPED_TEST(Accuracy, IsSymmetricWithAZeroDiagonal) {
  const auto points = normal_table<typename TestFixture::T>(150, 133, 1, 100);
  this->for_each_metric([&](const auto& distances) {
    const auto out = distances.between(points, points);
    for (int i = 0; i < points.rows; ++i) {
      ASSERT_EQ(out(i, i), 0);
      for (int j = 0; j < i; ++j) ASSERT_EQ(out(i, j), out(j, i));
    }
  });
}

TYPED_TEST(Accuracy, NanAndInfinityReachOnlyTheirOwnPairs) {
  auto points = normal_table<typename TestFixture::T>(8, 140, 1);
  points(1, 0) = points(2, 139) = points(3, 77) = nan_value;
  points(3, 5) = points(4, 5) = infinity;
  points(5, 130) = -infinity;
  this->for_each_metric(
      [&](const auto& distances) { EXPECT_TRUE(distances.match_at_any_size(points, points)); });
}

#ifdef METRIKOS_TESTS_SERIAL_TOO
TEST(Serial, TakesCallsFromTwoHostThreads) {
  using Points = DeviceTable<Kokkos::Serial, float>;
  const auto repeat = [](const Points& x, const Points& out) {
    const Context<Kokkos::Serial> context;
    std::set<std::vector<float>> results;
    for (int turn = 0; turn < 200; ++turn) {
      cdist(context, x.view(), x.view(), out.view());
      results.emplace(out.view().data(), out.view().data() + out.view().span());
    }
    return results.size();
  };
  auto other = std::async(std::launch::async, repeat, Points(normal_table<float>(400, 10, 1)),
                          Points(400, 400));
  EXPECT_EQ(repeat(Points(normal_table<float>(400, 10, 2)), Points(400, 400)), 1U);
  EXPECT_EQ(other.get(), 1U);
}
#endif

TYPED_TEST(Accuracy, WithoutCoordinates) {
  const Table<typename TestFixture::T> points{3, 0, {}};
  this->for_each_metric(
      [&](const auto& distances) { EXPECT_TRUE(distances.match_at_any_size(points, points)); });
}

TYPED_TEST(Accuracy, OnInputsThatBrokeOtherLibraries) {
  using T = typename TestFixture::T;
  const auto euclidean = cdist_with<TypeParam>(Euclidean{}, reference::minkowski(2));
  std::vector<double> u{1000000};
  std::vector<double> v{1000003};
  EXPECT_EQ(euclidean.of(u, v), 3);
  u.resize(128);
  v.resize(128);
  EXPECT_EQ(euclidean.of(u, v), 3);

  const double epsilon = std::numeric_limits<T>::epsilon();
  for (const double scale : {1e30, 1e-30}) {
    EXPECT_NEAR(euclidean.of({0, 0}, {3 * scale, 4 * scale}) / scale, 5, 5 * epsilon);
  }

  const auto chebyshev = cdist_with<TypeParam>(Chebyshev{}, reference::chebyshev());
  for (int place = 0; place < 3; ++place) {
    std::vector<double> with_nan{1, 3, 2};
    with_nan[place] = nan_value;
    EXPECT_TRUE(std::isnan(chebyshev.of({0, 0, 0}, with_nan)));
  }

  const auto line = table_of<T>({{0, 0}, {3, 4}, {6, 8}});
  for (const Layout layout : all_layouts) {
    EXPECT_EQ(euclidean.between(line, line, layout, layout).values,
              (std::vector<T>{0, 5, 10, 5, 0, 5, 10, 5, 0}));
  }
}

TYPED_TEST(Accuracy, AgainstSciPysTables) {
  using T = typename TestFixture::T;
  if (!open_data("scipy/LICENSE.txt")) GTEST_SKIP() << "METRIKOS_DATA is not set";
  const auto read = [](const std::string& name) {
    auto file = open_data("scipy/pdist-" + name + ".txt");
    return numbers_in(*file);
  };
  const auto expect_table = [&](const char* input, const char* table, const auto& metric) {
    const std::vector<double> values = read(input);
    const std::vector<double> expected = read(table);
    ASSERT_EQ(expected.size(), 190U);
    const Table<T> points{20, 100, {values.begin(), values.end()}};
    const Table<T> out = cdist_with<TypeParam>(metric, nullptr).between(points, points);
    auto next = expected.begin();
    for (int i = 0; i < 20; ++i) {
      for (int j = i + 1; j < 20; ++j, ++next) {
        ASSERT_NEAR(out(i, j), *next, *next * (sizeof(T) == 4 ? 1e-6 : 1e-7)) << table;
      }
    }
  };
  expect_table("double-inp", "euclidean-ml", Euclidean{});
  expect_table("double-inp", "cityblock-ml", Manhattan{});
  expect_table("double-inp", "chebyshev-ml", Chebyshev{});
  expect_table("double-inp", "minkowski-3.2-ml", Minkowski{3.2});
  expect_table("boolean-inp", "hamming-ml", Hamming{});

  const Table<double> points{20, 100, read("double-inp")};
  const DeviceTable<typename TypeParam::Space, T> inverse_variances(
      table_from<T>(1, 100, [&](auto /*i*/, auto k) {
        double sum = 0;
        double squares = 0;
        for (int i = 0; i < 20; ++i) {
          sum += points(i, k);
          squares += points(i, k) * points(i, k);
        }
        return 19 / (squares - sum * sum / 20);
      }));
  expect_table("double-inp", "seuclidean-ml", Weighted{Euclidean{}, inverse_variances.row(0)});
}

}  // namespace
