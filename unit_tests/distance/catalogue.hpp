// The built-in metrics that take any number of real coordinates, beside their definitions.
#pragma once

#include <vector>

#include "expectations.hpp"

struct Entry {
  metrikos::AnyMetric metric;
  reference::Distance definition;
  Bound bound{};
};

inline std::vector<Entry> catalogue() {
  using namespace metrikos;
  return {{Euclidean{}, reference::minkowski(2)},
          {SquaredEuclidean{}, reference::power_sum(2, 1)},
          {Manhattan{}, reference::minkowski(1)},
          {Chebyshev{}, reference::chebyshev()},
          {Minkowski{2.5}, reference::minkowski(2.5), bound_for_power(2.5)},
          {Cosine{}, reference::cosine(false), bound_for_angles},
          {Correlation{}, reference::cosine(true), bound_for_angles},
          {Hamming{}, reference::hamming()},
          {Jaccard{}, reference::jaccard()},
          {Canberra{}, reference::canberra()},
          {BrayCurtis{}, reference::bray_curtis()},
          {JensenShannon{}, reference::jensen_shannon_divergence, bound_for_divergence}};
}

/// Points that suit them all: not negative, and with some zeros.
template <class T>
Table<T> sparse_table(std::int64_t rows, std::int64_t columns, unsigned seed, double scale = 1) {
  const auto normal = normal_table<double>(rows, columns, seed, 0.5);
  return table_from<T>(rows, columns, [&](auto i, auto k) {
    return scale * (k == i % columns ? 1 + std::fabs(normal(i, k)) : std::max(normal(i, k), 0.0));
  });
}

using Reals = testing::Types<float, double>;
