// The metrics that are not norms, and choosing one at run time.
#include "catalogue.hpp"
#include "support/errors.hpp"

namespace {

using namespace metrikos;

template <class T>
struct Metrics : testing::Test {
  static auto with(const AnyMetric& metric, const reference::Distance& definition,
                   Bound bound = {}) {
    return cdist_with<On<DefaultSpace, T>>(metric, definition, bound);
  }

  static auto with(const AnyMetric& metric) {
    for (const Entry& entry : catalogue()) {
      if (std::string(entry.metric.name()) == metric.name())
        return with(metric, entry.definition, entry.bound);
    }
    return with(metric, reference::haversine);
  }
};
TYPED_TEST_SUITE(Metrics, Reals, );

TYPED_TEST(Metrics, MatchTheirDefinitionsInEveryLayout) {
  using T = TypeParam;
  for (const Entry& entry : catalogue()) {
    const auto distances = this->with(entry.metric);
    int turn = 0;
    for (const int d : {2, 3, 33, 129}) {
      const Layout layout = all_layouts[turn++ % 3];
      EXPECT_TRUE(distances.match_at_any_size(sparse_table<T>(9, d, 1), sparse_table<T>(7, d, 2),
                                              layout, layout))
          << entry.metric.name();
    }
    EXPECT_TRUE(distances.match(sparse_table<T>(2, 20001, 1), sparse_table<T>(2, 20001, 2)))
        << entry.metric.name();
    EXPECT_TRUE(distances.is_symmetric_on(sparse_table<T>(40, 37, 3))) << entry.metric.name();
  }
}

TYPED_TEST(Metrics, PutEqualRowsAtZeroWhateverTheirLayoutAndCompany) {
  using T = TypeParam;
  const DeviceTable<DefaultSpace, T> few(sparse_table<T>(3, 700, 1), Layout::right);
  const DeviceTable<DefaultSpace, T> many(sparse_table<T>(200, 700, 1), Layout::left);
  const DeviceTable<DefaultSpace, T> out(3, 200);
  for (const Entry& entry : catalogue()) {
    cdist(DefaultSpace(), few.view(), many.view(), out.view(), entry.metric);
    const Table<T> actual = out.download();
    for (int i = 0; i < 3; ++i) EXPECT_EQ(actual(i, i), 0) << entry.metric.name();
  }
}

TYPED_TEST(Metrics, LoseNothingAtTheEndsOfTheRange) {
  using T = TypeParam;
  using Limits = std::numeric_limits<T>;
  for (const AnyMetric& metric :
       std::vector<AnyMetric>{Cosine{}, Correlation{}, Canberra{}, BrayCurtis{}, JensenShannon{}}) {
    for (const double scale : {Limits::max() / 5, Limits::min(), Limits::denorm_min() * 100}) {
      EXPECT_TRUE(this->with(metric).match_at_any_size(sparse_table<T>(4, 19, 1, scale),
                                                       sparse_table<T>(5, 19, 2, scale)))
          << metric.name() << " at " << scale;
    }
  }
}

TYPED_TEST(Metrics, SpreadNanOnlyToItsOwnPairs) {
  using T = TypeParam;
  for (const Entry& entry : catalogue()) {
    Table<T> x = sparse_table<T>(4, 5, 1);
    x(2, 3) = T(nan_value);
    EXPECT_TRUE(this->with(entry.metric).match_at_any_size(x, sparse_table<T>(3, 5, 2)))
        << entry.metric.name();
    EXPECT_TRUE(this->with(entry.metric).match(sparse_table<T>(3, 5, 2), x)) << entry.metric.name();
  }
}

TYPED_TEST(Metrics, CorrelationIgnoresAnOffset) {
  using T = TypeParam;
  const double offset = 1e-2 / std::numeric_limits<T>::epsilon();
  EXPECT_TRUE(this->with(Correlation{})
                  .match(normal_table<T>(9, 50, 1, offset), normal_table<T>(9, 50, 2, -offset)));
}

TYPED_TEST(Metrics, AtTheirCorners) {
  EXPECT_TRUE(std::isnan(this->with(Cosine{}).of({0, 0}, {1, 2})));
  EXPECT_TRUE(std::isnan(this->with(Correlation{}).of({3, 3}, {1, 2})));
  EXPECT_TRUE(std::isnan(this->with(Correlation{}).of({0.1, 0.1, 0.1}, {1, 2, 4})));
  EXPECT_LE(this->with(Cosine{}).of({1, 3, 7}, {-1, -3, -7}), 2);
  EXPECT_EQ(this->with(Jaccard{}).of({1, 2, 0}, {3, 2, 0}), 0);
  EXPECT_EQ(this->with(Jaccard{}).of({0, 0}, {0, 0}), 0);
  EXPECT_EQ(this->with(Jaccard{}).of({1, 0, 2, 0}, {0, 3, 0, 0}), 1);
  EXPECT_EQ(this->with(Canberra{}).of({0, 1}, {0, -3}), 1);
  EXPECT_EQ(this->with(BrayCurtis{}).of({0, 0}, {0, 0}), 0);
  EXPECT_EQ(this->with(BrayCurtis{}).of({1, 2}, {-1, -2}), infinity);
  EXPECT_NEAR(this->with(JensenShannon{}).of({1, 0}, {0, 5}), std::sqrt(std::log(2)), 1e-6);
  const auto negative = table_of<TypeParam>({{1, -1, 3}, {nan_value, 1, 1}});
  const auto among_negative = this->with(JensenShannon{}).between(negative, negative);
  EXPECT_TRUE(among_negative(0, 0) == 0 && std::isnan(among_negative(0, 1)) &&
              std::isnan(among_negative(1, 0)));
  EXPECT_EQ(this->with(JensenShannon{}).between(negative, table_of<TypeParam>({{1, 1, 1}}))(0, 0),
            infinity);
}

TYPED_TEST(Metrics, HaversineHoldsNearbyAcrossTheDateLineAndAtAntipodes) {
  using T = TypeParam;
  const double pi = std::acos(-1.0);
  const double tiny = std::numeric_limits<T>::min() * 1e3;
  const auto places = table_of<T>({{0.9, 0.2},
                                   {0.9 + 1e-6, 0.2 - 1e-6},
                                   {-0.9, 0.2 - pi},
                                   {0.3, pi - 1e-3},
                                   {0.3, 1e-3 - pi},
                                   {1.57, 1},
                                   {1.57, -2},
                                   {0, 0},
                                   {tiny, tiny},
                                   {0, pi},
                                   {-1, 40}});
  EXPECT_TRUE(this->with(Haversine{}).match_at_any_size(places, places));
  EXPECT_TRUE(this->with(Haversine{}).is_symmetric_on(places));
}

TYPED_TEST(Metrics, HaversineTakesLatitudesPastAPole) {
  using T = TypeParam;
  const double degree = std::acos(-1.0) / 180;
  const double step = sizeof(T) == 8 ? 1e-7 : 1e-3;
  const auto x = table_of<T>({{70 * degree, -30 * degree}});
  const auto y = table_of<T>({{110 * degree, (150 + step) * degree},
                              {-110 * degree, (-30 + step) * degree},
                              {200 * degree, 1},
                              {50, -70}});
  const Table<T> found = this->with(Haversine{}).between(x, y);
  EXPECT_NEAR(found(0, 0), std::cos(70 * degree) * step * degree, 0.02 * step * degree);
  for (int j = 0; j < y.rows; ++j) {
    const long double expected = reference::haversine(x.row(0), y.row(j));
    EXPECT_NEAR(found(0, j), expected, 4 * std::numeric_limits<T>::epsilon() * expected + 1e-18);
  }
}

TYPED_TEST(Metrics, AgainstSciPysTables) {
  if (!open_data("scipy/LICENSE.txt")) GTEST_SKIP() << "METRIKOS_DATA is not set";
  const auto numbers = [](const std::string& name) {
    auto file = open_data("scipy/pdist-" + name + ".txt");
    return file ? numbers_in(*file) : std::vector<double>();
  };
  for (const std::string name : {"euclidean", "cityblock", "chebyshev", "minkowski-3.2", "cosine",
                                 "correlation", "hamming", "jaccard"}) {
    const auto values =
        numbers(name == "hamming" || name == "jaccard" ? "boolean-inp" : "double-inp");
    const DeviceTable<DefaultSpace, TypeParam> x(
        table_from<TypeParam>(20, 100, [&](auto i, auto k) { return values.at(100 * i + k); }));
    const DeviceTable<DefaultSpace, TypeParam> out(1, 190);
    pdist(DefaultSpace(), x.view(), out.row(0),
          AnyMetric::parse(name.substr(0, name.find('-')), 3.2));
    const auto actual = out.download().values;
    const auto expected = numbers(name + "-ml");
    for (int i = 0; i < 190; ++i)
      EXPECT_NEAR(actual[i] / expected.at(i), 1, sizeof(TypeParam) == 4 ? 2e-6 : 1e-7) << name;
  }
}

TEST(Metrics, TakeWeightsAsInSciPy) {
  auto weights = sparse_table<float>(1, 37, 5);
  const reference::Point w = weights.row(0);
  const DeviceTable<DefaultSpace, float> on_device(weights);
  const auto x = sparse_table<float>(6, 37, 1);
  const auto expect = [&](auto metric, const reference::Distance& definition, Bound bound = {}) {
    const auto distances =
        cdist_with<On<DefaultSpace, float>>(Weighted{metric, on_device.row(0)}, definition, bound);
    EXPECT_TRUE(distances.match(x, sparse_table<float>(5, 37, 2)));
    EXPECT_TRUE(
        distances.match(sparse_table<float>(3, 37, 1, 5e37), sparse_table<float>(3, 37, 2, 5e37)));
    EXPECT_TRUE(distances.is_symmetric_on(x));
  };
  expect(Cosine{}, reference::cosine(false, w), bound_for_angles);
  expect(Correlation{}, reference::cosine(true, w), bound_for_angles);
  expect(Jaccard{}, reference::jaccard(w));
  expect(Canberra{}, reference::canberra(w));
  expect(BrayCurtis{}, reference::bray_curtis(w));
}

TEST(Metrics, TakeWeightsThatUndoTheColumnsScales) {
  const auto expect = [](auto metric, const auto& definition, Bound bound,
                         const std::vector<std::vector<double>>& rows) {
    const auto weights = table_of<double>({rows[2]});
    const DeviceTable<DefaultSpace, double> on_device(weights);
    EXPECT_TRUE((cdist_with<On<DefaultSpace, double>>(Weighted{metric, on_device.row(0)},
                                                      definition(weights.row(0)), bound)
                     .match(table_of<double>({rows[0]}), table_of<double>({rows[1], rows[0]}))));
  };
  const auto correlation = [](const auto& w) { return reference::cosine(true, w); };
  for (const double s : {1e3, 1e17, 1e60})
    expect(Correlation{}, correlation, bound_for_angles,
           {{s, 0.1, 0.7, 0.3}, {s / 2, 0.9, 0.2, 0.4}, {1 / s / s, 1, 1, 1}});
  expect(Correlation{}, correlation, bound_for_angles,
         {{0.5, 0.5, 0.5, 9}, {1, 2, 4, 8}, {0.3, 0.7, 1.1, 0}});
  const auto cosine = [](const auto& w) { return reference::cosine(false, w); };
  for (const std::vector<std::vector<double>>& rows :
       {std::vector<std::vector<double>>{{1, 2, 4}, {3, 1, 2}, {1e308, 1.5e308, 1.7e308}},
        {{1, 2, 4}, {3, 1, 2}, {5e-324, 1e-323, 5e-324}},
        {{1e-310, 2e-310, 4e-310}, {3e300, 1e300, 2e300}, {1e-300, 2e-300, 1e-300}},
        {{1e308, 1e-8, 3e-8}, {-1e308, 2e-8, 1e-8}, {5e-324, 1e308, 1e308}},
        {{0.3, 1, 4}, {0.7, 3, -2}, {1, 1e-320, 3e-320}}}) {
    expect(Cosine{}, cosine, bound_for_angles, rows);
    expect(Correlation{}, correlation, bound_for_angles, rows);
  }
  expect(BrayCurtis{}, reference::bray_curtis, {}, {{1e308, 1e-300}, {1e308, 3e-300}, {0, 1}});
  expect(BrayCurtis{}, reference::bray_curtis, {}, {{1, 0}, {1, 1e-100}, {1e-250, 1e-250}});
}

TEST(AnyMetric, ReadsNamesInAnyCase) {
  for (const Entry& entry : catalogue())
    EXPECT_STREQ(AnyMetric::parse(entry.metric.name()).name(), entry.metric.name());
  EXPECT_STREQ(AnyMetric::parse("CityBlock").name(), "Manhattan");
  EXPECT_STREQ(AnyMetric::parse("SQEUCLIDEAN").name(), "SquaredEuclidean");
  EXPECT_STREQ(AnyMetric::parse("bit_hamming").name(), "BitHamming");
  EXPECT_STREQ(AnyMetric::parse(" haversine\r\n").name(), "Haversine");
  EXPECT_STREQ(AnyMetric().name(), "Euclidean");
}

TEST(AnyMetric, SaysWhatItCannotDo) {
  EXPECT_EQ(
      refusal_of([] { AnyMetric::parse("taxi"); }),
      "metrikos::AnyMetric::parse: there is no metric \"taxi\"; the known ones are Euclidean, "
      "SquaredEuclidean, Manhattan, Chebyshev, Minkowski, Cosine, Correlation, Hamming, "
      "Jaccard, BitHamming, Canberra, BrayCurtis, JensenShannon, Haversine");
  EXPECT_EQ(refusal_of([] { AnyMetric::parse("minkowski", -1); }),
            "metrikos::AnyMetric::parse: Minkowski's p is -1 but must be positive");

  const DeviceTable<DefaultSpace, float> x(2, 3);
  const DeviceTable<DefaultSpace, float> out(2, 2);
  const auto refusal = [&](const AnyMetric& metric) {
    return refusal_of([&] { cdist(DefaultSpace(), x.view(), x.view(), out.view(), metric); });
  };
  EXPECT_EQ(refusal(BitHamming{}),
            "metrikos::cdist: BitHamming takes unsigned words of one size in x and y");
  EXPECT_EQ(
      refusal(Haversine{}),
      "metrikos::cdist: Haversine takes a latitude and a longitude, but the points have 3 columns");
}

}  // namespace
