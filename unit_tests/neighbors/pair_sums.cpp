#include <metrikos/reduction.hpp>

#include "support/errors.hpp"
#include "support/full_sort.hpp"
#include "support/lists.hpp"

struct Tagged {
  KOKKOS_FUNCTION double operator()(float r, std::int64_t i, std::int64_t j) const {
    return r * double(1 + j % 5) + double(i % 3);
  }
};

struct Length {
  template <class Real>
  KOKKOS_FUNCTION Real operator()(Real r, int /*i*/, int /*j*/) const {
    return r;
  }
};

struct PlaneGap {
  KOKKOS_FUNCTION Kokkos::Array<double, 2> operator()(double /*r*/, int /*i*/, int /*j*/,
                                                      const Kokkos::Array<double, 2>& g) const {
    return g;
  }
};

/// The energy, the virial and 1, each shared between the two atoms, and then the force.
struct LennardJones {
  double sigma;

  KOKKOS_FUNCTION Kokkos::Array<double, 6> operator()(double r, int /*i*/, int /*j*/,
                                                      const Kokkos::Array<double, 3>& g) const {
    const double sixth = std::pow(sigma / r, 6);
    const double virial = 48 * sixth * sixth - 24 * sixth;
    const double push = virial / (r * r);
    return {2 * sixth * (sixth - 1), virial / 2, 0.5, push * g[0], push * g[1], push * g[2]};
  }
};

namespace {

using namespace metrikos;
using Edges = Kokkos::View<const double*, Kokkos::HostSpace>;

template <class Out, class X, class... Rest>
std::vector<Out> reduced_pairs(const X& x, const X& y, const Rest&... rest) {
  const Kokkos::View<Out*> out("out", x.extent(0));
  reduce_pairs(DefaultSpace(), x, y, out, rest...);
  return host_list(out);
}

testing::AssertionResult sum_tags(const std::vector<double>& sums, const Neighbors& pairs) {
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    long double sum = 0;
    for (const Neighbor& pair : pairs[i])
      sum += Tagged{}(float(pair.distance), std::int64_t(i), pair.index);
    if (auto result = is_relatively_near(sums[i], sum, 8 * epsilon<double>); !result)
      return result << " in row " << i;
  }
  return testing::AssertionSuccess();
}

// With so many, a tree is chosen.
constexpr int crowd = default_is_host ? 500 : 4000;

TEST(ReducePairs, VisitsThePairsThatItsOptionsLeaveAtAnyThreadCount) {
  for (const auto& [n, m, d] : {std::array{3, 5000, 7}, {40, 40, 3}, {crowd, crowd, 3}}) {
    const Points<float> x(normal_table<float>(n, d, 1));
    const Points<float> y(normal_table<float>(m, d, 1), Layout::left);
    const FullSort all = FullSort::of(x.view(), y.view());
    const auto sums = [&](const auto&... options) {
      return reduced_pairs<double>(x.view(), y.view(), Tagged{}, Sum{}, Euclidean{}, options...);
    };
    EXPECT_TRUE(sum_tags(sums(), all.within({infinity})));
    EXPECT_TRUE(sum_tags(sums(ExcludeSelf{}, Within{1.5}), all.within({1.5}, true)));

    const auto radii = all.radii_up_to(30);
    EXPECT_TRUE(sum_tags(sums(Within{device_list<double>(radii)}), all.within(radii)));
    const auto graph = radius_neighbors(DefaultSpace(), x.view(), y.view(), 0.8);
    EXPECT_TRUE(sum_tags(sums(Among{graph}), all.within({0.8})));
    EXPECT_TRUE(sum_tags(sums(Among{graph}, Within{0.5}, ExcludeSelf{}), all.within({0.5}, true)));
  }
}

TEST(ReducePairs, TakesAnyReducer) {
  const Points<double> x(table_of<double>({{0}, {100}}));
  const Points<double> y(table_of<double>({{3}, {-1}, {1}, {nan_value}}));
  EXPECT_EQ(reduced_pairs<int>(x.view(), y.view(), Length{}, ArgMin{}, Within{5}),
            (std::vector{1, -1}));
  EXPECT_EQ(reduced_pairs<double>(x.view(), y.view(), Length{}, SkipNaN{Max{}}),
            (std::vector{3.0, 101.0}));
  EXPECT_TRUE(std::isnan(reduced_pairs<double>(x.view(), y.view(), Length{}, Sum{})[0]));
  const auto summaries =
      reduced_pairs<Summary>(x.view(), y.view(), Length{}, Describe{}, Within{5});
  EXPECT_DOUBLE_EQ(summaries[0].variance(), 8.0 / 9);
  EXPECT_EQ(summaries[1].count(), 0);
  EXPECT_TRUE(std::isnan(reduced_pairs<double>(x.view(), y.view(), Length{}, Min{}, Within{5})[1]));
}

TEST(ReducePairs, GivesTheMinimumImageAndMeasuresAGraphsPairsAfresh) {
  const Periodic metric{Euclidean{}, Box{10, 0}};
  const auto graph = radius_graph(
      DefaultSpace(), Points<float>(table_of<float>({{0, 0}, {1, 0}, {5, 0}})).view(), 2, metric);
  const Points<float> moved(table_of<float>({{0.5, 0}, {9, 7}, {0.5, 0}}));
  const Points<double> out(3, 2, Layout::strided);
  reduce_pairs(DefaultSpace(), moved.view(), moved.view(), out.view(), PlaneGap{}, Sum{}, metric,
               Among{graph});
  EXPECT_EQ(out.download().values, (std::vector{1.5, -7.0, -1.5, 7.0, 0.0, 0.0}));
}

TEST(ReducePairs, NamesWhatIsWrong) {
  const DefaultSpace on;
  const Points<float> x(3, 3);
  const Points<float> plane(3, 2);
  const auto gaps = [&](const Points<float>& points, int rows, int columns,
                        const auto&... options) {
    return refusal_of([&] {
      reduce_pairs(on, points.view(), points.view(), Points<double>(rows, columns).view(),
                   PlaneGap{}, Sum{}, Periodic{Euclidean{}, Box{1, 1}, NearestImage{}}, options...);
    });
  };
  const Among larger{radius_graph(on, Points<float>(4, 1).view(), 1)};
  EXPECT_EQ(gaps(x, 3, 2, larger),
            "metrikos::reduce_pairs: f takes a gap of 2 coordinates but the points have 3");
  EXPECT_EQ(gaps(plane, 3, 3, larger),
            "metrikos::reduce_pairs: f returns 2 numbers but out has 3 columns");
  EXPECT_EQ(gaps(plane, 4, 2, larger), "metrikos::reduce_pairs: x has 3 rows but out has 4");
  EXPECT_EQ(gaps(plane, 3, 2, larger),
            "metrikos::reduce_pairs: the graph is 4 by 4 but x has 3 rows and y has 3");

  const Points<double> one(1, 1);
  const Points<double>::View endless(one.view().data(), Kokkos::LayoutStride(3000000000, 0, 1, 1));
  EXPECT_EQ(refusal_of([&] { reduced_pairs<int>(one.view(), endless, Length{}, CountNonzero{}); }),
            "metrikos::reduce_pairs: 32-bit integers cannot number 3000000000 points");
}

template <class... Arguments>
std::vector<std::int64_t> histogram(const std::vector<double>& edges, const Arguments&... points) {
  const auto counts = device_list<std::int64_t>(std::vector<int>(edges.size() - 1, 7));
  pair_histogram(DefaultSpace(), points..., Edges(edges.data(), edges.size()), counts);
  return host_list(counts);
}

TEST(PairHistogram, BinsAsNumPyDoes) {
  const Points<float> x(table_of<float>({{0}, {1}, {3}, {3}, {nan_value}}));  // 0, 1, 2, 2, 3, 3
  using Counts = std::vector<std::int64_t>;
  EXPECT_EQ(histogram({0, 1, 2, 3}, x.view()), (Counts{1, 1, 4}));
  EXPECT_EQ(histogram({0.5, 2, 2, 2.5}, x.view()), (Counts{1, 0, 2}));
  EXPECT_EQ(histogram({-infinity, 1, infinity}, x.view()), (Counts{1, 5}));
  EXPECT_EQ(histogram({0, 1}, x.view(), x.view()), (Counts{8}));
  EXPECT_EQ(histogram({0, 1}, x.view(), Points<float>(0, 1).view()), (Counts{0}));
  EXPECT_EQ(refusal_of([&] {
              histogram({0, 2, 1}, x.view());
            }),
            "metrikos::pair_histogram: edge 2 is 1, which is below the one before it");
}

TEST(PairHistogram, CountsWhatAFullListHolds) {
  for (const int d : {2, 6}) {
    const Points<float> x(
        table_from<float>(crowd, d, [random = normal_table<double>(crowd, d, 1)](auto i, auto k) {
          return std::round(8 * random(i, k)) / 8;
        }));
    const Neighbors pairs = FullSort::of(x.view(), x.view()).within({1.5});
    for (const int bins : {12, 5000}) {
      std::vector<double> edges;
      for (int edge = 0; edge <= bins; ++edge)
        edges.push_back(1.5 * std::pow(double(edge) / bins, bins == 12 ? 1 : 0.5));
      std::vector<std::int64_t> once(bins);
      std::vector<std::int64_t> all(bins);
      for (int i = 0; i < crowd; ++i) {
        for (const Neighbor& pair : pairs[i]) {
          const auto bin =
              std::upper_bound(edges.begin(), edges.end() - 1, pair.distance) - edges.begin() - 1;
          once[bin] += i < pair.index ? 1 : 0;
          ++all[bin];
        }
      }
      EXPECT_EQ(histogram(edges, x.view()), once);
      EXPECT_EQ(histogram(edges, x.view(), x.view()), all);
    }
  }
}

TEST(PairHistogram, CountsPast32Bits) {
  if (!runs_large_tests()) GTEST_SKIP() << "set METRIKOS_LARGE_TESTS to run it on the host";
  EXPECT_EQ(histogram({0, 1}, Points<float>(100000, 4).view())[0], 4999950000);
}

#ifdef METRIKOS_TESTS_SERIAL_TOO
TEST(Particles, UseATreeOnSerial) {
  using Serial = Kokkos::Serial;
  constexpr int n = 1100;
  const DeviceTable<Serial, float> table(normal_table<float>(n, 3, 1));
  const auto x = table.view();
  const FullSort all = FullSort::of<Serial>(x, x);
  const auto search = [&](const auto& indices, const auto& distances) {
    knn_graph(Serial(), x, indices, distances);
  };
  EXPECT_TRUE(are_equal(written_by<float, int, Serial>(n, 6, search), all.nearest(6, true)));
  const auto graph = radius_graph(Serial(), x, 0.5);
  EXPECT_TRUE(are_equal(rows_of(graph), all.within({0.5}, true)));

  const Kokkos::View<double*> sums("sums", n);
  reduce_pairs(Serial(), x, x, sums, Tagged{}, Sum{}, Within{0.5});
  EXPECT_TRUE(sum_tags(host_list(sums), all.within({0.5})));
  const double edges[]{0, 0.5};
  const Kokkos::View<std::int64_t*> counts("counts", 1);
  pair_histogram(Serial(), x, Edges(edges, 2), counts);
  EXPECT_EQ(2 * counts(0), std::int64_t(graph.nnz()));
}
#endif

struct Configuration {
  const char* file;
  int stride;
  double sigma;
  double cutoff;
  double energy;
  double virial;
  std::int64_t pairs;
};

TEST(Particles, GiveNistsEnergiesVirialsAndCounts) {
  constexpr double depth = 78.19743111;
  for (const Configuration& nist : {Configuration{"lj-1", 1, 1, 3, -4351.5, -568.67, 35677},
                                    {"lj-1", 1, 1, 4, -4467.5, -1263.9, 85488},
                                    {"lj-4", 1, 1, 3, -16.790, -46.249, 129},
                                    {"lj-4", 1, 1, 4, -17.060, -47.869, 249},
                                    {"spce-4", 3, 3.16555789, 9, 4.53536e5 / depth, 0, 31506},
                                    {"spce-4", 3, 3.16555789, 10, 4.48593e5 / depth, 0, 42902}}) {
    SCOPED_TRACE(nist.pairs);
    auto file = open_data(std::string("particles/") + nist.file + ".txt");
    if (!file) GTEST_SKIP() << "set METRIKOS_DATA";
    const auto numbers = numbers_in(*file);
    const auto n = std::int64_t(numbers[0]) / nist.stride;
    const Points<double> x(table_from<double>(
        n, 3, [&](auto i, auto k) { return numbers[4 + 3 * nist.stride * i + k]; }));
    const Periodic metric{Euclidean{}, Box{numbers[1], numbers[2], numbers[3]}, NearestImage{}};
    const Points<double> terms(n, 6);
    const auto expect_totals = [&](const auto& option) {
      reduce_pairs(DefaultSpace(), x.view(), x.view(), terms.view(), LennardJones{nist.sigma},
                   Sum{}, metric, Within{nist.cutoff}, option);
      const Table<double> table = terms.download();
      std::vector<double> totals(6);
      for (std::size_t i = 0; i < table.values.size(); ++i) totals[i % 6] += table.values[i];
      const auto half_of_fifth_digit = [](double value) {
        return std::pow(10, std::floor(std::log10(std::fabs(value))) - 4) / 2;
      };
      EXPECT_NEAR(totals[0], nist.energy, half_of_fifth_digit(nist.energy));
      if (nist.virial != 0) {
        EXPECT_NEAR(totals[1], nist.virial, half_of_fifth_digit(nist.virial));
      }
      EXPECT_EQ(totals[2], double(nist.pairs));
      for (int k = 3; k < 6; ++k) EXPECT_NEAR(totals[k], 0, 1e-9);
    };
    expect_totals(ExcludeSelf{});
    expect_totals(Among{radius_graph(DefaultSpace(), x.view(), 1.1 * nist.cutoff, metric)});

    const double edges[]{0, nist.cutoff};
    const Kokkos::View<std::int64_t*> counts("counts", 1);
    pair_histogram(DefaultSpace(), x.view(), Edges(edges, 2), counts, metric);
    EXPECT_EQ(host_list(counts)[0], nist.pairs);
  }
}

}  // namespace
