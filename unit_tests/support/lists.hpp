// Short ways to move lists to the device and back.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <random>
#include <vector>

#include <gtest/gtest.h>

#include <metrikos/reduction.hpp>

#include "support/reference_reductions.hpp"
#include "support/spaces.hpp"

template <class T, class Space = DefaultSpace, class From = T>
auto device_list(const std::vector<From>& values) {
  Kokkos::View<T*, typename Space::memory_space> view("list", values.size());
  const auto host = Kokkos::create_mirror_view(view);
  for (std::size_t i = 0; i < values.size(); ++i) host(i) = T(values[i]);
  Kokkos::deep_copy(view, host);
  return view;
}

/// The elements of a contiguous View, in memory order.
template <class View>
auto host_list(const View& view) {
  const auto host = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), view);
  return std::vector<typename View::non_const_value_type>(host.data(), host.data() + host.size());
}

/// A list as a row-major matrix. The list must outlive it.
template <class List>
auto as_matrix(const List& list, std::size_t columns) {
  return Kokkos::View<typename List::value_type**, Kokkos::LayoutRight,
                      typename List::memory_space>(list.data(), list.size() / columns, columns);
}

template <class T>
std::vector<T> normal_list(std::size_t size, unsigned seed, double mean = 0, double deviation = 1) {
  std::mt19937 random(seed);
  std::normal_distribution<double> normal(mean, deviation);
  std::vector<T> values(size);
  for (T& value : values) value = T(normal(random));
  return values;
}

template <class T>
reference::Values exact(const std::vector<T>& values) {
  return {values.begin(), values.end()};
}

/// All of `values`, as T on the default device.
template <class T, class Reducer, class From = T>
auto reduced(const std::vector<From>& values, const Reducer& reducer) {
  return metrikos::reduce(DefaultSpace(), device_list<T>(values), reducer);
}

template <class T>
inline constexpr double epsilon = std::numeric_limits<T>::epsilon();

inline testing::AssertionResult is_near(long double actual, long double expected,
                                        long double error) {
  if (std::fabs(actual - expected) <= error) return testing::AssertionSuccess();
  return testing::AssertionFailure() << actual << " is " << actual - expected << " from "
                                     << expected << ", where " << error << " is allowed";
}

inline testing::AssertionResult is_relatively_near(long double actual, long double expected,
                                                   double share) {
  return is_near(actual, expected, share * std::fabs(expected));
}

/// The GPU's numbers, shrunk until teams of `team_size` meet every branch on small inputs.
inline metrikos::detail::tuning::Reduce shrunk_tuning(int team_size) {
  return {team_size, 768, 6, 4, 4, 64, 2, 2, 8, 300};
}
