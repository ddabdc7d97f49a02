// Every search runs whole, and a sample of its queries is compared with a full sort.
#include <metrikos/reduction.hpp>

#include "metrics.hpp"
#include "support/full_sort.hpp"
#include "support/lists.hpp"

struct TaggedLength {
  KOKKOS_FUNCTION double operator()(double r, std::int64_t /*i*/, std::int64_t j) const {
    return r * double(1 + j % 5);
  }
};

namespace {

using namespace metrikos;

/// The queries are the first rows of the points, or the same kind of data beyond them.
template <class T>
class Search {
 public:
  Search(Draws& draws, const DrawnMetric& drawn, double most_pairs) {
    const double root = std::sqrt(most_pairs);
    m = draws.size(
        "m", draws.one_in(4) ? std::min(30 * root, 1e6 * work_scale / double(drawn.d)) : root);
    is_graph = draws.note("graph", double(m) <= root && draws.one_in(3));
    n = is_graph ? m : draws.size("n", std::min(most_pairs / double(m), 4 * root));
    const std::int64_t first_query = is_graph || draws.one_in(3) ? 0 : m;
    const Table<T> all = drawn.points<T>(draws, std::max(m, first_query + n));
    const auto upload = [&](std::int64_t rows, const auto& row) {
      return Points<T>(table_from<T>(rows, drawn.d, [&](auto i, auto k) { return all(row(i), k); }),
                       draws.layout());
    };
    y = upload(m, [](auto j) { return j; });
    x = is_graph ? y : upload(n, [&](auto i) { return first_query + i; });
    sample = {0, n - 1};
    while (double(sample.size() * m * (drawn.d + 20)) < 1e6 && std::int64_t(sample.size()) < n)
      sample.push_back(draws.below(n));
    sampled_x =
        upload(std::int64_t(sample.size()), [&](auto i) { return first_query + sample[i]; });
  }

  /// Takes each sampled query out of its own row, if it is among the points.
  Neighbors without_self(Neighbors rows) const {
    for (std::size_t i = 0; is_graph && i < rows.size(); ++i) {
      const auto is_self = [&](const Neighbor& found) { return found.index == sample[i]; };
      rows[i].erase(std::remove_if(rows[i].begin(), rows[i].end(), is_self), rows[i].end());
    }
    return rows;
  }

  Neighbors sampled(const Neighbors& all) const {
    Neighbors rows;
    for (const std::int64_t i : sample) rows.push_back(all[i]);
    return rows;
  }

  /// One that lies exactly on a point, if the whole graph would not be too large.
  std::optional<double> radius(Draws& draws, const FullSort& sorted) const {
    const std::int64_t count = draws.size("within", double(std::min<std::int64_t>(m, 300)));
    const double radius = draws.note("radius", sorted.nearest(count)[0].back().distance);
    double entries = 0;
    for (const auto& row : sorted.within({radius})) entries += double(row.size() * n);
    const bool suits = radius >= 0 && entries < 3e5 * work_scale * double(sample.size());
    return suits ? std::optional(radius) : std::nullopt;
  }

  std::int64_t n;
  std::int64_t m;
  bool is_graph;
  std::vector<std::int64_t> sample;
  Points<T> x{0, 0};
  Points<T> y{0, 0};
  Points<T> sampled_x{0, 0};
};

template <class T, class Metric>
void check_searches(Draws& draws, const Search<T>& search, const Metric& metric) {
  const Context on{DefaultSpace()};
  const auto x = search.x.view();
  const auto y = search.y.view();
  const FullSort sorted = FullSort::of(search.sampled_x.view(), y, metric);
  std::optional<NeighborIndex<DefaultSpace, T, Metric>> index;
  if (draws.note("index", !search.is_graph && draws.one_in(3))) index.emplace(on, y, metric);

  if (const std::int64_t candidates = search.m - int(search.is_graph); candidates > 0) {
    const double most = draws.one_in(4) ? 2e5 * work_scale / double(search.n) : 40;
    const std::int64_t k = draws.size("k", std::min(double(candidates), most));
    Neighbors expected = search.without_self(sorted.nearest(k + int(search.is_graph)));
    for (auto& row : expected) row.resize(k);
    const auto find = [&](const auto& indices, const auto& distances) {
      search.is_graph ? knn_graph(on, y, indices, distances, metric)
      : index         ? index->knn(on, x, indices, distances)
                      : knn(on, x, y, indices, distances, metric);
    };
    EXPECT_TRUE(
        are_equal(search.sampled(written_by<T>(search.n, k, find, draws.layout())), expected));
  }

  if (const auto radius = search.radius(draws, sorted)) {
    const auto graph = search.is_graph ? radius_graph(on, y, *radius, metric)
                       : index         ? index->radius_neighbors(on, x, *radius)
                                       : radius_neighbors(on, x, y, *radius, metric);
    EXPECT_TRUE(are_equal(search.sampled(rows_of(graph)),
                          search.without_self(sorted.within(std::vector{*radius}))));
  }
}

template <class T>
struct RandomSearches : testing::Test {};
TYPED_TEST_SUITE(RandomSearches, Reals, );

TYPED_TEST(RandomSearches, OfEveryMetric) {
  for_rounds(16, [](Draws& draws) {
    const DrawnMetric drawn = DrawnMetric::of(draws, 500);
    const double most_terms =
        drawn.bound.factor > 1 ? 2e6 : 3e7;  // Powers and logarithms are slow.
    const double most_pairs = std::min(4e6, most_terms / double(drawn.d)) * 2 * work_scale;
    const Search<TypeParam> search(draws, drawn, most_pairs);
    drawn.visit([&](const auto& metric) { check_searches(draws, search, metric); });
  });
}

DrawnMetric euclidean(Draws& draws) {
  return {catalogue()[0], draws.size("d", draws.one_in(3) ? 40 : 3)};
}

TEST(RandomPairs, AreSummed) {
  for_rounds(15, [](Draws& draws) {
    const Search<double> search(draws, euclidean(draws), 4e6 * work_scale);
    const auto x = search.x.view();
    const auto y = search.y.view();
    const FullSort sorted = FullSort::of(search.sampled_x.view(), y);
    const auto radius = search.radius(draws, sorted);
    if (!radius || std::isinf(*radius)) return;
    const Kokkos::View<double*> out("out", search.n);
    const auto check = [&](const auto& option) {
      reduce_pairs(DefaultSpace(), x, y, out, TaggedLength{}, Sum{}, Euclidean{}, option);
      const std::vector<double> sums = host_list(out);
      const Neighbors pairs = sorted.within(std::vector{*radius});
      for (std::size_t i = 0; i < pairs.size(); ++i) {
        reference::Values terms;
        for (const Neighbor& pair : pairs[i])
          terms.push_back(TaggedLength{}(pair.distance, 0, pair.index));
        ASSERT_TRUE(
            is_relatively_near(sums[search.sample[i]], reference::sum(terms), 8 * epsilon<double>));
      }
    };
    check(Within{*radius});
    check(Among{radius_neighbors(DefaultSpace(), x, y, *radius)});
  });
}

TEST(RandomPairs, AreCounted) {
  for_rounds(10, [](Draws& draws) {
    const Search<double> search(draws, euclidean(draws), 2e6);
    const auto x = search.x.view();
    const auto y = search.y.view();
    const Neighbors pairs = FullSort::of(x, y).within({infinity});
    std::vector<double> edges{0};
    for (std::int64_t left = draws.size("bins", 6000); left > 0; --left) {
      const auto& row = pairs[draws.below(search.n)];
      edges.push_back(row.empty() ? 1 : row[draws.below(std::int64_t(row.size()))].distance);
    }
    std::sort(edges.begin(), edges.end());
    edges.resize(1 + draws.size("kept", double(edges.size() - 1)));

    std::vector<std::int64_t> expected(edges.size() - 1);
    for (std::int64_t i = 0; i < search.n; ++i) {
      for (const Neighbor& pair : pairs[i]) {
        if (pair.distance > edges.back() || (search.is_graph && pair.index <= i)) continue;
        ++expected[std::upper_bound(edges.begin(), edges.end() - 1, pair.distance) - edges.begin() -
                   1];
      }
    }
    const Kokkos::View<const double*, Kokkos::HostSpace> on_host(edges.data(), edges.size());
    const Kokkos::View<std::int64_t*> counts("counts", expected.size());
    search.is_graph ? pair_histogram(DefaultSpace(), x, on_host, counts)
                    : pair_histogram(DefaultSpace(), x, y, on_host, counts);
    EXPECT_EQ(host_list(counts), expected);
  });
}

}  // namespace
