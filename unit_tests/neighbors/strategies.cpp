// Each way to search, forced on small inputs that are meant to break it.
#include <functional>
#include <string>

#include "full_sort.hpp"
#include "support/lists.hpp"

namespace {

using namespace metrikos;
using detail::tuning::Search;

/// Samples within samples, several blocks of queries, and graphs in many pieces.
Search shrunk() {
  Search tuning;
  tuning.list_bytes = 100000;
  tuning.further_list_bytes = 0;
  tuning.candidate_cost = 100;
  tuning.filtered_candidate_cost = 1000;
  tuning.least_sample = 16;
  tuning.unsampled_pairs = 0;
  tuning.sorted_per_selected = 0;
  tuning.most_scanned_points = 0;
  tuning.most_scanned_work = 0;
  tuning.most_untiled_work = 0;
  tuning.most_thin_queries = 0;
  tuning.least_filtered_queries = 1 << 30;
  tuning.least_filtered_points = 1;
  tuning.least_filtered_depth = 1;
  tuning.least_filtered_work = 0;
  tuning.least_filter_teams = 2;
  tuning.filtered_capacity = 32;
  tuning.graph_entries = 200;
  return tuning;
}

template <class Change>
Search shrunk(const Change& change) {
  Search tuning = shrunk();
  change(tuning);
  return tuning;
}

template <class T>
struct Cloud {
  std::string name;
  Table<T> queries;
  Table<T> points;
};

template <class T>
std::vector<Cloud<T>> clouds(std::int64_t n, std::int64_t m, std::int64_t d) {
  const auto normal = normal_table<double>(n + m, d, 1);
  std::vector<Cloud<T>> all;
  const auto add = [&](const char* name,
                       const std::function<double(double, std::int64_t, std::int64_t)>& shape) {
    const auto rows = [&](std::int64_t first, std::int64_t count) {
      return table_from<T>(count, d,
                           [&](auto i, auto k) { return shape(normal(first + i, k), i, k); });
    };
    all.push_back({name, rows(m, n), rows(0, m)});
  };
  const double huge = std::numeric_limits<T>::max() / 8;
  const double tiny = std::numeric_limits<T>::min();
  add("normal", [](double z, auto, auto) { return z; });
  add("tied", [](double z, auto, auto) { return std::round(z / 2); });
  add("equal", [](double, auto, auto) { return 3; });
  add("offset", [](double z, auto, auto) { return 1e5 + z; });
  add("clustered",
      [](double z, auto i, auto k) { return std::sin((i % 3 + 1.0) * (k + 1.0)) + z / 1e4; });
  add("farthest first", [&](double z, auto i, auto) { return double(i < n ? 1 : m - i) * z; });
  add("a line", [](double z, auto i, auto k) { return double(i * (k + 1)) + z / 100; });
  add("many scales", [](double z, auto i, auto) { return std::ldexp(z, int(i % 60) - 30); });
  add("outlier", [&](double z, auto i, auto) { return i == 5 ? z * huge : z; });
  add("overflowing", [&](double z, auto, auto) { return z * std::sqrt(huge); });
  add("underflowing",
      [&](double z, auto, auto) { return z * std::sqrt(tiny) * std::sqrt(epsilon<T>); });
  add("not finite", [](double z, auto i, auto k) {
    return k > 0 ? z : i % 9 == 0 ? nan_value : i % 9 == 1 ? infinity : z;
  });
  return all;
}

template <class FilterTile, class T, class Metric>
struct Forced {
  Search tuning;

  template <class View, class Run>
  void with_search(const View& x, const View& y, const Run& run) const {
    detail::Call<DefaultSpace> call("forced", DefaultSpace());
    const Metric metric{};
    const detail::Searched<T, Metric> searched{detail::matrix_of<const T>(y), metric};
    detail::with_search<Out>(call, detail::matrix_of<const T>(x), searched,
                             [&](const auto& queries, const auto& points, const auto& formula) {
                               using Word = std::decay_t<decltype(*queries.data)>;
                               using Formula = std::decay_t<decltype(formula)>;
                               // Bytes come in one other form, for rows that are far longer than
                               // these.
                               if constexpr (detail::can_filter<Formula>) {
                                 run(call, queries,
                                     detail::SearchPoints<Word, FilterTile>{points.rows}, formula,
                                     detail::searched_t<Word, Formula>());
                               }
                             });
  }

  template <class View>
  Neighbors nearest(const View& x, const View& y, std::int64_t k) const {
    return written_by<Out>(x.extent(0), k, [&](const auto& indices, const auto& distances) {
      with_search(
          x, y,
          [&](auto& call, const auto& rows, const auto& points, const auto& formula, auto zero) {
            find_nearest(
                call, tuning, rows, points, formula, k,
                detail::nearest_sink<decltype(zero)>(call, detail::columns_of(indices),
                                                     detail::columns_of(distances), false));
          });
    });
  }

  template <class View>
  Neighbors within(const View& x, const View& y, const std::vector<double>& radii,
                   bool leaves_out_self) const {
    NeighborGraph<Out> graph;
    const auto each = device_list<double>(radii);
    with_search(
        x, y,
        [&](auto& call, const auto& rows, const auto& points, const auto& formula, auto zero) {
          const detail::GraphWriter writer(call, graph, x.extent(0), y.extent(0));
          find_within(
              call, tuning, rows, points, formula,
              detail::checked_radii<Metric>(call, each, x.extent(0), detail::arguments_of(graph)),
              leaves_out_self, writer.template sink<decltype(zero)>());
        });
    return rows_of(graph);
  }

  void expect_exact(const Cloud<T>& cloud, Layout layout = Layout::right) const {
    SCOPED_TRACE(cloud.name);
    const Points<T> x(cloud.queries, layout);
    const Points<T> y(cloud.points, layout);
    const FullSort all = FullSort::of(x.view(), y.view(), Metric{});
    for (const int k : {1, 3, 40})
      EXPECT_TRUE(are_equal(nearest(x.view(), y.view(), k), all.nearest(k))) << "k = " << k;
    const auto radii = all.radii_up_to(50);
    const bool leaves_out_self = layout == Layout::left;
    EXPECT_TRUE(are_equal(within(x.view(), y.view(), radii, leaves_out_self),
                          all.within(radii, leaves_out_self)));
  }

 private:
  using Out = std::conditional_t<std::is_integral_v<T>, std::int32_t, T>;
};

using Squares = detail::IntegerPowerSum<2, 1>;
using DefaultTile = detail::DefaultFilter<DefaultSpace, Squares>;

void expect_exact_with(const Search& tuning) {
  for (const auto& cloud : clouds<float>(37, 700, 19)) {
    Forced<DefaultTile, float, SquaredEuclidean>{tuning}.expect_exact(cloud);
  }
  for (const auto& cloud : clouds<double>(9, 300, 36))
    Forced<DefaultTile, double, Euclidean>{tuning}.expect_exact(cloud, Layout::left);
}

TEST(ExactSearch, NarrowsThroughSamples) { expect_exact_with(shrunk()); }

TEST(ExactSearch, RecoversFromListsThatOverflow) {
  expect_exact_with(shrunk([](Search& tuning) {
    tuning.room = 0.01;
    tuning.list_bytes = 5000;
  }));
}

TEST(ExactSearch, ScansOrSortsAllThePoints) {
  expect_exact_with(shrunk([](Search& tuning) { tuning.most_scanned_points = 1000; }));
  expect_exact_with(shrunk([](Search& tuning) { tuning.sorted_per_selected = 1e9; }));
}

TEST(ExactSearch, HasKernelsForFewQueries) {
  if (default_is_host) GTEST_SKIP() << "they are a GPU's";
  expect_exact_with(shrunk([](Search& tuning) { tuning.most_thin_queries = 100; }));
  expect_exact_with(shrunk([](Search& tuning) { tuning.most_untiled_points = 100; }));
  expect_exact_with(shrunk([](Search& tuning) { tuning.busy_threads = 1; }));
}

// Without tensor cores, four threads stand in for four warps.
using FilterTile =
    std::conditional_t<detail::has_tensor_cores<DefaultSpace>, DefaultTile,
                       detail::FilterTile<detail::ThreadAtom<float>, 2, 2, 2, 2, 2, 2, 1, 3>>;

struct Filter : testing::Test {
  static constexpr int points = default_is_host ? 600 : 2500;
  Search tuning = shrunk([](Search& own) {
    own.least_filtered_queries = 1;
    own.list_bytes = 1 << 20;
  });

  void SetUp() override {
    if (DefaultSpace().concurrency() < 4) GTEST_SKIP() << "set OMP_NUM_THREADS to 4 or more";
  }
};

TEST_F(Filter, LosesNoNeighbor) {
  for (const auto& cloud : clouds<float>(default_is_host ? 11 : 150, points, 13)) {
    Forced<FilterTile, float, SquaredEuclidean>{tuning}.expect_exact(cloud);
    Forced<FilterTile, float, Cosine>{tuning}.expect_exact(cloud, Layout::strided);
  }
  for (const auto& cloud : clouds<double>(9, points, default_is_host ? 3 : 140))
    Forced<FilterTile, double, Euclidean>{tuning}.expect_exact(cloud, Layout::left);
}

TEST_F(Filter, TakesBytes) {
  using Byte = std::int8_t;
  for (const Layout layout : all_layouts) {
    Forced<FilterTile, Byte, SquaredEuclidean>{tuning}.expect_exact(
        {"bytes", tied_table<Byte>(9, 21, 1, 256), tied_table<Byte>(points, 21, 2, 256)}, layout);
  }
}

TEST_F(Filter, LeavesFullListsToTheExactSearch) {
  tuning.room = 0.03;
  tuning.list_bytes = 5000;
  tuning.filtered_capacity = 4;
  Forced<FilterTile, float, SquaredEuclidean>{tuning}.expect_exact(clouds<float>(23, points, 8)[0],
                                                                   Layout::left);
}

TEST_F(Filter, HasMinimaEnoughWhenItsSampleIsEveryPoint) {
  tuning.filtered_candidate_cost = 1e7;
  tuning.least_filter_teams = 1;
  Forced<FilterTile, float, SquaredEuclidean>{tuning}.expect_exact(clouds<float>(64, points, 4)[0]);
}

TEST_F(Filter, TellsApartPointsThatHalfPrecisionCannot) {
  // Each point is next to a query, and differs from its twins by less than half precision shows.
  const auto centres = normal_table<double>(8, 24, 1);
  const auto noise = normal_table<double>(points, 24, 2);
  for (const double spread : {1e-2, 1e-3, 1e-4}) {
    const auto near = [&](auto i, auto k) {
      return centres(i % 8, k) + (i < 64 ? spread : 1) * noise(i, k);
    };
    Forced<FilterTile, float, SquaredEuclidean>{tuning}.expect_exact(
        {"twins", table_from<float>(8, 24, centres), table_from<float>(points, 24, near)});
  }
}

TEST_F(Filter, RulesOutMostPairs) {
  const auto cloud = clouds<float>(9, points, 13)[0];
  const Points<float> x(cloud.queries);
  const Points<float> y(cloud.points);
  detail::Call<DefaultSpace> call("forced", DefaultSpace());
  const detail::FilterPoints<FilterTile, float> rounded(call,
                                                        detail::matrix_of<const float>(y.view()));
  detail::Filter<FilterTile, DefaultSpace, float> filter(call, tuning, rounded, points, 9);
  const auto lists = detail::Lists::temporary(call, 9, points);
  filter.take_queries(detail::matrix_of<const float>(x.view()));
  Kokkos::parallel_for("bound", 9,
                       detail::BoundByRadiusKernel<Squares>{
                           filter.bounds(lists, detail::Leftovers::temporary(call, 9)), {{12}}});
  filter.pass(lists, 10);

  const FullSort all = FullSort::of(x.view(), y.view(), SquaredEuclidean{});
  const auto counts = call.download(lists.counts, 9);
  for (int i = 0; i < 9; ++i) {
    EXPECT_GE(std::size_t(counts[i]), all.within({12})[i].size());
    EXPECT_LE(std::size_t(counts[i]), all.within({12.1})[i].size());
  }
}

}  // namespace
