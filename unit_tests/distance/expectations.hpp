// Compares a way of computing distances with the reference.
#pragma once

#include <cmath>
#include <functional>
#include <limits>

#include <gtest/gtest.h>

#include <metrikos/distance.hpp>

#include "support/reference_distances.hpp"
#include "support/spaces.hpp"
#include "support/table.hpp"

struct Bound {
  double factor = 1;  // Of the promised relative error.
  double absolute = 0;
  bool is_absolute = false;  // The promised error is not relative.
  bool of_square = false;    // The definition is that of the result's square.
};

inline constexpr Bound bound_for_angles{1, 0, true};
inline constexpr Bound bound_for_divergence{4, 0, true, true};

inline Bound bound_for_power(double p) { return {4 / std::min(p, 1.0)}; }

/// Whether `actual` is the rounding of a value within `error` of `expected`.
template <class T>
bool is_within(T actual, long double expected, long double error) {
  if (std::isnan(expected)) return std::isnan(actual);
  if (expected > std::numeric_limits<T>::max()) return actual >= std::numeric_limits<T>::max();
  const long double rounding = expected == 0 ? 0 : std::numeric_limits<T>::denorm_min();
  return std::fabs(actual - expected) <= error + rounding;
}

/// Whether `actual` is as near the definition's value as is promised for d coordinates.
template <class T>
bool keeps_promise(T actual, long double expected, std::int64_t d, const Bound& bound) {
  const long double size = bound.is_absolute ? 1 : std::fabs(expected);
  return is_within(bound.of_square ? actual * actual : actual, expected,
                   bound.factor * reference::distance_tolerance<T>(d) * size + bound.absolute);
}

/// A way to fill a matrix of distances, and the checks that every way must pass.
template <class Space, class T>
class Distances {
 public:
  using View = typename DeviceTable<Space, T>::View;
  using Fill = std::function<void(const View& x, const View& y, const View& out)>;

  Distances(Fill fill, reference::Distance definition, Bound bound)
      : fill_(std::move(fill)), definition_(std::move(definition)), bound_(bound) {}

  Table<T> between(const Table<T>& x, const Table<T>& y, Layout inputs = Layout::right,
                   Layout output = Layout::right) const {
    const DeviceTable<Space, T> out(x.rows, y.rows, output);
    fill_(DeviceTable<Space, T>(x, inputs).view(), DeviceTable<Space, T>(y, inputs).view(),
          out.view());
    return out.download();
  }

  testing::AssertionResult match(const Table<T>& x, const Table<T>& y,
                                 Layout inputs = Layout::right,
                                 Layout output = Layout::right) const {
    const Table<T> actual = between(x, y, inputs, output);
    for (std::int64_t i = 0; i < x.rows; ++i) {
      for (std::int64_t j = 0; j < y.rows; ++j) {
        const long double expected = definition_(x.row(i), y.row(j));
        if (!keeps_promise(actual(i, j), expected, x.columns, bound_)) {
          return testing::AssertionFailure()
                 << "with d = " << x.columns << ", (" << i << ", " << j << ") is " << actual(i, j)
                 << " instead of " << expected;
        }
      }
    }
    return testing::AssertionSuccess();
  }

  /// Also repeats the points until the call takes full tiles of the widest kind. Every register
  /// tile adds in the same order, so only tensor cores may change the bits.
  testing::AssertionResult match_at_any_size(const Table<T>& x, const Table<T>& y,
                                             Layout inputs = Layout::right,
                                             Layout output = Layout::right) const {
    if (auto alone = match(x, y, inputs, output); !alone) return alone;
    const auto repeated = [](const Table<T>& points, std::int64_t rows) {
      return table_from<T>(rows, points.columns,
                           [&](auto i, auto k) { return points(i % points.rows, k); });
    };
    const std::int64_t n = metrikos::detail::is_host_space<Space> ? 131 : 1301;
    const bool may_multiply = metrikos::detail::has_tensor_cores<Space> &&
                              metrikos::detail::repays_packing(n, n + 6, x.columns);
    const auto expected = table_from<long double>(
        x.rows, y.rows, [&](auto i, auto j) { return definition_(x.row(i), y.row(j)); });
    const Table<T> small = between(x, y);
    const Table<T> large = between(repeated(x, n), repeated(y, n + 6), inputs, output);
    for (std::int64_t i = 0; i < large.rows; ++i) {
      for (std::int64_t j = 0; j < large.columns; ++j) {
        const T alone = small(i % x.rows, j % y.rows);
        const bool is_same = large(i, j) == alone || (std::isnan(large(i, j)) && std::isnan(alone));
        if (!is_same &&
            !(may_multiply &&
              keeps_promise(large(i, j), expected(i % x.rows, j % y.rows), x.columns, bound_))) {
          return testing::AssertionFailure() << "in a large call, (" << i << ", " << j << ") is "
                                             << large(i, j) << " instead of " << alone;
        }
      }
    }
    return testing::AssertionSuccess();
  }

  /// With one View for both x and y.
  testing::AssertionResult is_symmetric_on(const Table<T>& points,
                                           Layout layout = Layout::right) const {
    const DeviceTable<Space, T> x(points, layout);
    const DeviceTable<Space, T> out(points.rows, points.rows, layout);
    fill_(x.view(), x.view(), out.view());
    const Table<T> actual = out.download();
    for (std::int64_t i = 0; i < points.rows; ++i) {
      for (std::int64_t j = i; j < points.rows; ++j) {
        const bool is_right =
            points.row(i) == points.row(j)
                ? actual(i, j) == 0
                : keeps_promise(actual(i, j), definition_(points.row(i), points.row(j)),
                                points.columns, bound_);
        if (!is_right || actual(i, j) != actual(j, i)) {
          return testing::AssertionFailure() << "(" << i << ", " << j << ") is " << actual(i, j)
                                             << ", and its mirror image " << actual(j, i);
        }
      }
    }
    return testing::AssertionSuccess();
  }

  T of(const std::vector<double>& u, const std::vector<double>& v) const {
    EXPECT_TRUE(match_at_any_size(table_of<T>({u, v}), table_of<T>({v, u})));
    return between(table_of<T>({u}), table_of<T>({v}))(0, 0);
  }

 private:
  Fill fill_;
  reference::Distance definition_;
  Bound bound_;
};

/// Distances through metrikos::cdist.
template <class On, class Metric>
Distances<typename On::Space, typename On::T> cdist_with(const Metric& metric,
                                                         const reference::Distance& definition,
                                                         Bound bound = {}) {
  const auto fill = [=](const auto& x, const auto& y, const auto& out) {
    metrikos::cdist(typename On::Space(), x, y, out, metric);
  };
  return {fill, definition, bound};
}

template <class On>
auto minkowski_distances(double p) {
  return cdist_with<On>(metrikos::Minkowski{p}, reference::minkowski(p), bound_for_power(p));
}
