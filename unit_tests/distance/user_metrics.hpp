// Metrics as users would write them, beside their definitions.
#pragma once

#include <cstdint>

#include <metrikos/distance.hpp>

#include "support/reference_distances.hpp"

/// The mean of the positive parts of u - v. It tells the two points apart.
struct MeanExcess {
  template <class T>
  KOKKOS_FUNCTION void step(T& state, T u, T v) const {
    state += u > v ? u - v : 0;
  }
  template <class T>
  KOKKOS_FUNCTION void merge(T& state, T other) const {
    state += other;
  }
  template <class T>
  KOKKOS_FUNCTION T finish(T state, std::int64_t d) const {
    return state / T(d);
  }
};

inline reference::Distance mean_excess(const reference::Point& weights = {}) {
  return [=](const reference::Point& u, const reference::Point& v) {
    reference::Real sum = 0;
    for (std::size_t k = 0; k < u.size(); ++k) {
      sum += reference::weight_at(weights, k) * std::max(u[k] - v[k], 0.0L);
    }
    return sum / u.size();
  };
}

/// The number of the first coordinate with the widest gap. It has a state type, and takes indices.
struct WidestAxis {
  struct Widest {
    double gap;
    std::int64_t axis;
  };
  using state_type = Widest;

  template <class T>
  KOKKOS_FUNCTION void step(Widest& state, T u, T v, std::int64_t k) const {
    merge(state, {std::fabs(double(u) - double(v)), k});
  }
  KOKKOS_FUNCTION static void merge(Widest& state, const Widest& other) {
    if (other.gap > state.gap || (other.gap == state.gap && other.axis < state.axis)) state = other;
  }
  KOKKOS_FUNCTION static double finish(const Widest& state, std::int64_t /*d*/) {
    return double(state.axis);
  }
};

inline reference::Real widest_axis(const reference::Point& u, const reference::Point& v) {
  std::size_t widest = 0;
  for (std::size_t k = 0; k < u.size(); ++k) {
    if (std::fabs(u[k] - v[k]) > std::fabs(u[widest] - v[widest])) widest = k;
  }
  return widest;
}
