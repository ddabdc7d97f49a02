// A search's answer by its definition: `distance` for every pair, and a sort.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include <gtest/gtest.h>

#include <metrikos/neighbors.hpp>

#include "support/every_pair.hpp"
#include "support/spaces.hpp"
#include "support/table.hpp"

struct Neighbor {
  std::int64_t index;
  double distance;

  bool operator==(const Neighbor& other) const {
    return index == other.index &&
           (distance == other.distance || (std::isnan(distance) && std::isnan(other.distance)));
  }
};

/// For each query.
using Neighbors = std::vector<std::vector<Neighbor>>;

inline testing::AssertionResult are_equal(const Neighbors& actual, const Neighbors& expected) {
  if (actual.size() != expected.size())
    return testing::AssertionFailure() << actual.size() << " rows, not " << expected.size();
  for (std::size_t i = 0; i < actual.size(); ++i) {
    const auto [own, other] =
        std::mismatch(actual[i].begin(), actual[i].end(), expected[i].begin(), expected[i].end());
    if (own == actual[i].end() && other == expected[i].end()) continue;
    auto failure = testing::AssertionFailure()
                   << "query " << i << ", place " << own - actual[i].begin();
    if (own != actual[i].end()) failure << ": found " << own->index << " at " << own->distance;
    if (other != expected[i].end())
      failure << ", expected " << other->index << " at " << other->distance;
    return failure;
  }
  return testing::AssertionSuccess();
}

class FullSort {
 public:
  template <class Space = DefaultSpace, class X, class Y, class Metric = metrikos::Euclidean>
  static FullSort of(const X& x, const Y& y, const Metric& metric = {}) {
    const DeviceTable<Space, double> out(x.extent(0), y.extent(0));
    Kokkos::parallel_for(
        "every pair", Kokkos::RangePolicy<Space>(0, x.extent(0) * y.extent(0)),
        EveryPairKernel<X, Y, decltype(out.view()), Metric>{x, y, out.view(), metric});
    return FullSort(out.download());
  }

  explicit FullSort(Table<double> distances) : distances_(std::move(distances)) {}

  Neighbors nearest(std::int64_t k, bool leaves_out_self = false) const {
    Neighbors all = rows([&](auto i, auto j) { return !leaves_out_self || i != j; });
    for (auto& row : all) {
      std::stable_sort(row.begin(), row.end(), [](const Neighbor& a, const Neighbor& b) {
        return a.distance < b.distance || (std::isnan(b.distance) && !std::isnan(a.distance));
      });
      row.resize(k);
    }
    return all;
  }

  /// The radii repeat if there are fewer of them than queries.
  Neighbors within(const std::vector<double>& radii, bool leaves_out_self = false) const {
    return rows([&](auto i, auto j) {
      return distances_(i, j) <= radii[i % radii.size()] && (!leaves_out_self || i != j);
    });
  }

  /// Radii that each lie exactly on a point, and hold ever more up to about `most`.
  std::vector<double> radii_up_to(std::int64_t most) const {
    std::vector<double> radii;
    for (const auto& row : nearest(most)) radii.push_back(row[radii.size() * 7 % most].distance);
    return radii;
  }

 private:
  template <class Wanted>
  Neighbors rows(const Wanted& wanted) const {
    Neighbors all(distances_.rows);
    for (std::int64_t i = 0; i < distances_.rows; ++i) {
      for (std::int64_t j = 0; j < distances_.columns; ++j) {
        if (wanted(i, j)) all[i].push_back({j, distances_(i, j)});
      }
    }
    return all;
  }

  Table<double> distances_;
};

/// What `search(indices, distances)` writes.
template <class Out, class Number = std::int32_t, class Space = DefaultSpace, class Search>
Neighbors written_by(std::int64_t n, std::int64_t k, const Search& search,
                     Layout layout = Layout::right) {
  const DeviceTable<Space, Number> indices(n, k, layout);
  const DeviceTable<Space, Out> distances(n, k, layout);
  search(indices.view(), distances.view());
  const auto numbers = indices.download();
  const auto values = distances.download();
  Neighbors all(n);
  for (std::int64_t i = 0; i < n; ++i) {
    for (std::int64_t j = 0; j < k; ++j)
      all[i].push_back({std::int64_t(numbers(i, j)), double(values(i, j))});
  }
  return all;
}

template <class Out, class X, class Y, class Metric = metrikos::Euclidean>
Neighbors knn_of(const X& x, const Y& y, std::int64_t k, const Metric& metric = {}) {
  return written_by<Out>(x.extent(0), k, [&](const auto& indices, const auto& distances) {
    metrikos::knn(DefaultSpace(), x, y, indices, distances, metric);
  });
}

template <class Graph>
Neighbors rows_of(const Graph& graph) {
  const auto on_host = [](const auto& view) {
    return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
  };
  const auto offsets = on_host(graph.graph.row_map);
  const auto columns = on_host(graph.graph.entries);
  const auto values = on_host(graph.values);
  EXPECT_EQ(offsets(graph.numRows()), graph.nnz());
  Neighbors all(graph.numRows());
  for (std::size_t i = 0; i < all.size(); ++i) {
    for (std::size_t e = offsets(i); e < offsets(i + 1); ++e)
      all[i].push_back({columns(e), double(values(e))});
  }
  return all;
}

template <class T>
using Points = DeviceTable<DefaultSpace, T>;

/// Few different coordinates, so that many distances tie.
template <class T>
Table<T> tied_table(std::int64_t rows, std::int64_t columns, unsigned seed, unsigned values = 3) {
  std::mt19937 random(seed);
  return table_from<T>(rows, columns, [&](auto /*i*/, auto /*k*/) { return random() % values; });
}
