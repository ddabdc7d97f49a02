// Large calls repeat a few distinct rows in random order, so that every result has a reference.
#include "metrics.hpp"
#include "support/every_pair.hpp"

namespace {

using namespace metrikos;

template <class T>
using OnDevice = DeviceTable<DefaultSpace, T>;

/// The rows of `x` and `y` come from the two ends of one table, and may have some in common.
template <class T, class Out = T>
class Repeated {
 public:
  Repeated(Draws& draws, const Table<T>& distinct, const reference::Distance& definition,
           const Bound& bound)
      : d_(distinct.columns),
        bound_(bound),
        expected_(table_from<long double>(distinct.rows, distinct.rows, [&](auto i, auto j) {
          return definition(distinct.row(i), distinct.row(j));
        })) {
    const double most_pairs = std::min(3e5, 2e7 / double(d_)) * work_scale;
    const std::int64_t n =
        draws.size("n", draws.one_in(4) ? most_pairs / 16 : std::sqrt(most_pairs));
    const std::int64_t m = draws.size("m", std::min(most_pairs / double(n), most_pairs / 16));
    const std::int64_t kinds = draws.one_in(3) ? distinct.rows : (distinct.rows + 1) / 2;
    for (std::int64_t i = 0; i < n; ++i) of_x_.push_back(draws.below(kinds));
    for (std::int64_t j = 0; j < m; ++j) of_y_.push_back(distinct.rows - 1 - draws.below(kinds));
    const auto upload = [&](const std::vector<std::int64_t>& rows) {
      return OnDevice<T>(table_from<T>(std::int64_t(rows.size()), d_,
                                       [&](auto i, auto k) { return distinct(rows[i], k); }),
                         draws.layout());
    };
    x_ = upload(of_x_);
    y_ = upload(of_y_);
  }

  template <class Metric>
  void check_cdist(Draws& draws, const Metric& metric) const {
    const OnDevice<Out> out(n(), m(), draws.layout());
    cdist(DefaultSpace(), x_.view(), y_.view(), out.view(), metric);
    check("cdist", out.download(), of_y_);
  }

  template <class Metric>
  void check_pdist_and_squareform(Draws& draws, const Metric& metric) const {
    const auto n = std::min(this->n(), std::int64_t(std::sqrt(double(this->n() * m()))));
    const OnDevice<Out> condensed(1, condensed_size(n), draws.layout());
    pdist(DefaultSpace(), first_rows(x_, n), condensed.row(0), metric);
    const OnDevice<Out> square(n, n, draws.layout());
    squareform(DefaultSpace(), condensed.row(0), square.view());
    Table<Out> actual = square.download();
    const OnDevice<Out> back(1, condensed_size(n), draws.layout());
    squareform(DefaultSpace(), square.view(), back.row(0));
    const std::vector<Out> listed = condensed.download().values;
    const std::vector<Out> listed_again = back.download().values;
    for (std::int64_t i = 0, place = 0; i < n; ++i) {
      ASSERT_EQ(actual(i, i), 0);
      for (std::int64_t j = i + 1; j < n; ++j, ++place) {
        if (!is_right(listed[place], i, of_x_[j]))
          FAIL() << failure("pdist", listed[place], i, j, of_x_);
        for (const Out copy : {actual(i, j), actual(j, i), listed_again[place]}) {
          if (copy != listed[place] && !(std::isnan(copy) && std::isnan(listed[place])))
            FAIL() << "squareform changes (" << i << ", " << j << ")";
        }
      }
    }
  }

  template <class Metric>
  void check_paired(Draws& draws, const Metric& metric) const {
    const std::int64_t n = std::min(this->n(), m());
    const OnDevice<Out> out(1, n, draws.layout());
    paired_distances(DefaultSpace(), first_rows(x_, n), first_rows(y_, n), out.row(0), metric);
    const std::vector<Out> actual = out.download().values;
    for (std::int64_t i = 0; i < n; ++i) {
      if (!is_right(actual[i], i, of_y_[i])) FAIL() << failure("paired", actual[i], i, i, of_y_);
    }
  }

  /// Cuts both sets into as many problems, which lie along the diagonal of the whole one.
  void check_batches(Draws& draws) const {
    const std::int64_t count = draws.size("batches", double(std::min(n(), m())));
    const std::int64_t rows = n() / count;
    const std::int64_t columns = m() / count;
    const auto cut = [&](const auto& view, std::int64_t each) {
      using Value = typename std::decay_t<decltype(view)>::value_type;
      return Kokkos::View<Value***, Kokkos::LayoutStride>(
          view.data(), Kokkos::LayoutStride(count, each * view.stride(0), each, view.stride(0),
                                            view.extent(1), view.stride(1)));
    };
    const OnDevice<Out> out(count * rows, columns, draws.layout());
    cdist(DefaultSpace(), cut(x_.view(), rows), cut(y_.view(), columns), cut(out.view(), rows));
    const Table<Out> actual = out.download();
    for (std::int64_t i = 0; i < actual.rows; ++i) {
      for (std::int64_t j = 0, first = i / rows * columns; j < columns; ++j) {
        if (!is_right(actual(i, j), i, of_y_[first + j]))
          FAIL() << failure("a batch", actual(i, j), i, first + j, of_y_);
      }
    }
  }

  template <class Metric>
  void check_one_pair(const Metric& metric) const {
    const auto x = first_rows(x_, std::min<std::int64_t>(n(), 8));
    const auto y = first_rows(y_, std::min<std::int64_t>(m(), 8));
    const OnDevice<double> out(x.extent(0), y.extent(0));
    Kokkos::parallel_for(
        "every pair", Kokkos::RangePolicy<DefaultSpace>(0, out.view().size()),
        EveryPairKernel<View, View, OnDevice<double>::View, Metric>{x, y, out.view(), metric});
    check("distance", out.download(), of_y_);
  }

 private:
  using View = typename OnDevice<T>::View;

  std::int64_t n() const { return std::int64_t(of_x_.size()); }
  std::int64_t m() const { return std::int64_t(of_y_.size()); }

  static View first_rows(const OnDevice<T>& table, std::int64_t count) {
    return Kokkos::subview(table.view(), std::pair<std::int64_t, std::int64_t>(0, count),
                           Kokkos::ALL);
  }

  bool is_right(Out actual, std::int64_t i, std::int64_t other) const {
    const long double expected = expected_(of_x_[i], other);
    if constexpr (std::is_integral_v<Out>) return actual == expected;
    return keeps_promise(actual, expected, d_, bound_);
  }

  testing::Message failure(const char* function, Out actual, std::int64_t i, std::int64_t j,
                           const std::vector<std::int64_t>& others) const {
    return testing::Message() << function << " gives " << actual << " instead of "
                              << expected_(of_x_[i], others[j]) << " at (" << i << ", " << j << ")";
  }

  template <class Stored>
  void check(const char* function, const Table<Stored>& actual,
             const std::vector<std::int64_t>& others) const {
    for (std::int64_t i = 0; i < actual.rows; ++i) {
      for (std::int64_t j = 0; j < actual.columns; ++j) {
        if (!is_right(Out(actual(i, j)), i, others[j]))
          FAIL() << failure(function, Out(actual(i, j)), i, j, others);
      }
    }
  }

  std::int64_t d_;
  Bound bound_;
  Table<long double> expected_;
  std::vector<std::int64_t> of_x_;
  std::vector<std::int64_t> of_y_;
  OnDevice<T> x_{0, 0};
  OnDevice<T> y_{0, 0};
};

std::int64_t distinct_rows(Draws& draws, double cost_of_pair) {
  return draws.size("distinct", std::min(std::sqrt(2e5 / cost_of_pair), 100.0));
}

template <class T>
struct RandomDistances : testing::Test {};
TYPED_TEST_SUITE(RandomDistances, Reals, );

TYPED_TEST(RandomDistances, OfEveryMetric) {
  using T = TypeParam;
  for_rounds(30, [](Draws& draws) {
    DrawnMetric drawn = DrawnMetric::of(draws, 3000);
    const bool is_skewed = drawn.cells_apart > 0;
    if (is_skewed) drawn.bound.absolute = 3 * drawn.cells_apart * std::numeric_limits<T>::epsilon();
    const auto rows = distinct_rows(draws, is_skewed ? 300 : double(drawn.d));
    const Repeated<T> problem(draws, drawn.points<T>(draws, rows), drawn.definition, drawn.bound);
    drawn.visit([&](const auto& metric) {
      problem.check_cdist(draws, metric);
      problem.check_pdist_and_squareform(draws, metric);
      problem.check_one_pair(metric);
      if constexpr (std::is_same_v<T, float>) problem.check_paired(draws, metric);
    });
  });
}

TEST(RandomDistances, InBatches) {
  for_rounds(15, [](Draws& draws) {
    const std::int64_t d = draws.size("d", 300);
    Repeated<float>(draws, draws.points<float>(distinct_rows(draws, double(d)), d),
                    reference::minkowski(2), {})
        .check_batches(draws);
  });
}

TEST(RandomDistances, WithWeights) {
  for_rounds(10, [](Draws& draws) {
    const std::int64_t d = draws.size("d", 500);
    const auto weights = table_from<double>(
        1, d, [&](auto, auto) { return draws.one_in(5) ? 0 : std::exp(draws.normal()); });
    const OnDevice<double> w(weights, draws.layout());
    Repeated<double>(draws, draws.points<double>(distinct_rows(draws, double(d)), d),
                     reference::minkowski(2, weights.row(0)), {})
        .check_cdist(draws, Weighted{Euclidean{}, w.row(0)});
  });
}

TEST(RandomDistances, OfShortFloats) {
  for_rounds(10, [](Draws& draws) {
    const std::int64_t d = draws.size("d", 500);
    const auto floats = draws.points<float>(distinct_rows(draws, double(d)), d);
    const auto rounded = table_from<BFloat16>(floats.rows, d, floats);
    Repeated<BFloat16, float>(draws, rounded, reference::minkowski(2), {})
        .check_cdist(draws, Euclidean{});
  });
}

TEST(RandomDistances, OfBytesAreExact) {
  for_rounds(10, [](Draws& draws) {
    const std::int64_t d = draws.size("d", 2000);
    const auto bytes = table_from<std::uint8_t>(distinct_rows(draws, double(d)), d,
                                                [&](auto, auto) { return draws.below(256); });
    using Problem = Repeated<std::uint8_t, std::int32_t>;
    Problem(draws, bytes, reference::power_sum(2, 1), {}).check_cdist(draws, SquaredEuclidean{});
    Problem(draws, bytes, reference::bit_hamming, {}).check_cdist(draws, BitHamming{});
  });
}

}  // namespace
