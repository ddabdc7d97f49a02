#include <metrikos/elementwise.hpp>

#include "distance/catalogue.hpp"
#include "reducers.hpp"
#include "reduction/expect_covariance.hpp"
#include "support/draws.hpp"

struct TeamVariances {
  Kokkos::View<const float**, Kokkos::LayoutStride> x;
  Kokkos::View<float*, Kokkos::LayoutStride> out;

  KOKKOS_FUNCTION void operator()(const Kokkos::TeamPolicy<>::member_type& member) const {
    const int i = member.league_rank();
    const float variance =
        metrikos::team::reduce(member, Kokkos::subview(x, i, Kokkos::ALL), metrikos::Variance{});
    if (member.team_rank() == 0) out(i) = variance;
  }
};

namespace {

using namespace metrikos;
using reference::List;

/// A matrix of finite values, some of them huge or tiny.
template <class T>
Table<T> drawn_matrix(Draws& draws, double most = 4e4 * work_scale) {
  const std::int64_t first = draws.size("one side", most);
  const std::int64_t second = draws.size("other side", most / double(first));
  const bool is_tall = draws.note("tall", draws.one_in(2));
  Table<T> table = draws.points<T>(first * second, 1);
  for (T& value : table.values) value = std::isfinite(value) ? value : 0;
  return {is_tall ? first : second, is_tall ? second : first, std::move(table.values)};
}

/// Sends element (i, j) to the output that `place(i, j)` names, with its index; NaN goes nowhere.
template <class T, class Place>
std::vector<List> lists_of(const Table<T>& x, std::int64_t outputs, const Place& place) {
  std::vector<List> lists(outputs);
  for (std::int64_t i = 0; i < x.rows; ++i) {
    for (std::int64_t j = 0; j < x.columns; ++j) {
      const auto [output, index] = place(i, j);
      if (output < 0 || output >= outputs || std::isnan(double(x(i, j)))) continue;
      lists[output].values.push_back(x(i, j));
      lists[output].indices.push_back(index);
    }
  }
  return lists;
}

template <class T>
std::vector<List> lists_along(const Table<T>& x, int axis) {
  return lists_of(x, axis == 0 ? x.columns : x.rows,
                  [&](auto i, auto j) { return axis == 0 ? std::pair(j, i) : std::pair(i, j); });
}

template <class Out, class Reducer>
void expect_results(const std::vector<Out>& actual, const std::vector<List>& lists,
                    const Reducer& reducer) {
  for (std::size_t i = 0; i < lists.size(); ++i) {
    const auto [value, error] = reference::expected(reducer, lists[i]);
    const bool is_right = std::is_integral_v<Out> ? actual[i] == value
                          : value < 0 ? is_within(-actual[i], -value, error * epsilon<Out>)
                                      : is_within(actual[i], value, error * epsilon<Out>);
    if (!is_right) {
      FAIL() << typeid(Reducer).name() << " gives " << actual[i] << " instead of " << value
             << " for output " << i << ", of " << lists[i].values.size() << " values";
    }
  }
}

template <class Out, class X, class Reducer>
void check_axis(Draws& draws, const X& x, int axis, const std::vector<List>& lists,
                const Reducer& reducer) {
  const DeviceTable<DefaultSpace, Out> out(1, std::int64_t(lists.size()), draws.layout());
  reduce(DefaultSpace(), x, out.row(0), reducer, Axis{axis});
  expect_results(out.download().values, lists, reducer);
}

template <class T>
struct RandomReductions : testing::Test {};
TYPED_TEST_SUITE(RandomReductions, Reals, );

TYPED_TEST(RandomReductions, AlongAnAxisAndWhole) {
  using T = TypeParam;
  for_rounds(20, [](Draws& draws) {
    const Table<T> table = drawn_matrix<T>(draws);
    const DeviceTable<DefaultSpace, T> device(table, draws.layout());
    const auto x = device.view();
    const int axis = int(draws.note("axis", draws.below(2)));
    const auto lists = lists_along(table, axis);
    const auto check = [&](auto zero, const auto&... reducers) {
      (check_axis<decltype(zero)>(draws, x, axis, lists, reducers), ...);
    };
    const auto ddof = double(draws.note("ddof", draws.below(3)));
    check(T(), Sum{}, Mean{}, Variance{ddof}, StdDev{ddof}, Min{}, Max{});
    check(std::int64_t(), ArgMin{}, ArgMax{});
    if constexpr (std::is_same_v<T, float>) {
      check(T(), ReproducibleSum{}, LogSumExp{},
            Norm{draws.note("p", draws.one_of({1.0, 2.0, 0.7, 3.5}))});
      check(std::int64_t(), CountNonzero{}, All{}, Any{});
    }

    const auto whole =
        lists_of(table, 1, [&](auto i, auto j) { return std::pair(0, i * table.columns + j); });
    expect_results(std::vector{reduce(DefaultSpace(), x, Sum{})}, whole, Sum{});
    expect_results(std::vector{reduce(DefaultSpace(), x, ArgMin{})}, whole, ArgMin{});
    const Summary summary = reduce(DefaultSpace(), x, Describe{});
    expect_results(std::vector{summary.variance()}, whole, Variance{});
    expect_results(std::vector{summary.max()}, whole, Max{});
    const auto moment = [&](int order) {
      return reference::central_moment(whole[0].values, order);
    };
    if (moment(2) > 0) {
      const long double kurtosis = moment(4) / (moment(2) * moment(2));
      EXPECT_TRUE(
          is_near(summary.skewness(), moment(3) / std::pow(moment(2), 1.5L), 1e-12 * kurtosis));
      EXPECT_TRUE(is_near(summary.kurtosis(), kurtosis - 3, 1e-12 * kurtosis));
    }
  });
}

TEST(RandomReductions, OfHalvesAndIntegers) {
  for_rounds(15, [](Draws& draws) {
    const Table<float> shape = drawn_matrix<float>(draws);
    const int axis = int(draws.note("axis", draws.below(2)));
    const double centre = draws.uniform(-1, 1);
    const auto halves = table_from<Half>(shape.rows, shape.columns,
                                         [&](auto, auto) { return 99 * centre + draws.normal(); });
    const DeviceTable<DefaultSpace, Half> x(halves, draws.layout());
    check_axis<float>(draws, x.view(), axis, lists_along(halves, axis), Variance{});
    const auto integers = table_from<std::int32_t>(
        shape.rows, shape.columns, [&](auto, auto) { return 2e9 * centre + 9 * draws.normal(); });
    const DeviceTable<DefaultSpace, std::int32_t> y(integers, draws.layout());
    check_axis<std::int64_t>(draws, y.view(), axis, lists_along(integers, axis), Sum{});
    check_axis<double>(draws, y.view(), axis, lists_along(integers, axis), Variance{});
  });
}

TEST(RandomReductions, PassOnEachNanAndNoOther) {
  for_rounds(15, [](Draws& draws) {
    Table<float> table = drawn_matrix<float>(draws);
    for (std::int64_t left = draws.size("NaNs", 20); left > 0; --left)
      table.values[draws.below(table.rows * table.columns)] = float(nan_value);
    const DeviceTable<DefaultSpace, float> x(table, draws.layout());
    const int axis = int(draws.note("axis", draws.below(2)));
    const auto check = [&](const auto& reducer) {
      const auto lists = lists_along(table, axis);
      const Kokkos::View<float*> out("out", lists.size());
      reduce(DefaultSpace(), x.view(), out, reducer, Axis{axis});
      const std::vector<float> actual = host_list(out);
      for (std::size_t i = 0; i < lists.size(); ++i)
        ASSERT_EQ(std::isnan(actual[i]), lists[i].values.size() < x.view().extent(axis))
            << typeid(reducer).name();
    };
    check(Sum{});
    check(Variance{});
    check(Min{});
    check(Norm{});
    check(LogSumExp{});
  });
}

TEST(RandomReductions, OverSegmentsAndGroups) {
  for_rounds(20, [](Draws& draws) {
    const Table<double> table = drawn_matrix<double>(draws);
    const DeviceTable<DefaultSpace, double> x(table, draws.layout());
    const std::int64_t count = draws.size("outputs", 2 * double(table.rows));
    const double skew = draws.one_of({1.0, 8.0});
    std::vector<std::int64_t> labels(table.rows);
    for (std::int64_t& label : labels)  // The lowest and the highest belong to no output.
      label = std::int64_t(std::pow(draws.uniform(0, 1), skew) * double(count + 2)) - 1;

    const auto check = [&](const auto& domain) {
      const auto lists = lists_of(table, count * table.columns, [&](auto i, auto j) {
        return std::pair(labels[i] * table.columns + j, i);
      });
      const auto with = [&](auto zero, const auto& reducer) {
        const DeviceTable<DefaultSpace, decltype(zero)> out(count, table.columns, draws.layout());
        reduce(DefaultSpace(), x.view(), out.view(), reducer, domain);
        expect_results(out.download().values, lists, reducer);
      };
      with(0.0, Variance{});
      with(std::int64_t(), ArgMax{});
    };
    check(Groups{device_list<std::int64_t>(labels)});

    std::sort(labels.begin(), labels.end());
    std::vector<std::int64_t> offsets;
    for (std::int64_t label = 0; label <= count; ++label)
      offsets.push_back(std::lower_bound(labels.begin(), labels.end(), label) - labels.begin());
    check(Segments{device_list<std::int64_t>(offsets)});
  });
}

TEST(RandomReductions, OfWeightedMappedAndSkippedValues) {
  for_rounds(15, [](Draws& draws) {
    using Device = DeviceTable<DefaultSpace, float>;
    Table<float> table = drawn_matrix<float>(draws);
    const auto like_table = [&](const auto& entry) {
      return table_from<float>(table.rows, table.columns, entry);
    };
    const auto weights = like_table([&](auto, auto) { return draws.below(4); });
    const Device x(table, draws.layout());
    const Device w(weights, draws.layout());
    const int axis = int(draws.note("axis", draws.below(2)));

    auto lists = lists_along(table, axis);
    const auto weight_lists = lists_along(weights, axis);
    for (std::size_t i = 0; i < lists.size(); ++i) lists[i].weights = weight_lists[i].values;
    check_axis<float>(draws, weighted(x.view(), w.view()), axis, lists, Variance{1});
    check_axis<float>(
        draws, mapped(Multiply{}, x.view(), w.view()), axis,
        lists_along(like_table([&](auto i, auto j) { return table(i, j) * weights(i, j); }), axis),
        Sum{});

    table =
        like_table([&](auto i, auto j) { return weights(i, j) == 0 ? nan_value : table(i, j); });
    check_axis<float>(draws, Device(table, draws.layout()).view(), axis, lists_along(table, axis),
                      SkipNaN{Mean{}});

    table = like_table(
        [&](auto, auto) { return (draws.one_in(2) ? 1 : -1) * std::exp(draws.normal() / 1e3); });
    check_axis<float>(draws, Device(table, draws.layout()).view(), axis, lists_along(table, axis),
                      Product{});
  });
}

TEST(RandomReductions, InsideATeam) {
  for_rounds(8, [](Draws& draws) {
    const Table<float> table = drawn_matrix<float>(draws, 200 * work_scale);
    const DeviceTable<DefaultSpace, float> x(table, draws.layout());
    const DeviceTable<DefaultSpace, float> out(1, table.rows);
    const auto threads = draws.size("threads", std::min(DefaultSpace().concurrency(), 200));
    Kokkos::parallel_for("rows", Kokkos::TeamPolicy<>(int(table.rows), int(threads)),
                         TeamVariances{x.view(), out.row(0)});
    expect_results(out.download().values, lists_along(table, 1), Variance{});
  });
}

TEST(RandomReductions, ToACovariance) {
  for_rounds(10, [](Draws& draws) {
    const std::int64_t d = draws.size("d", 150);
    const Table<double> table =
        draws.points<double>(1 + draws.size("n", 1e6 / double(d * d)), d, false);
    const DeviceTable<DefaultSpace, double> x(table, draws.layout());
    const DeviceTable<DefaultSpace, double> out(d, d, draws.layout());
    const auto ddof = double(draws.below(2));
    covariance(DefaultSpace(), x.view(), out.view(), ddof);
    expect_covariance(out.download().values, exact(table.values), d, ddof);
  });
}

}  // namespace
