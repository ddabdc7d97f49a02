#pragma once

#include <cstdint>

#include <Kokkos_Core.hpp>

/// It sees every value, index and count, and has types of its own for its state and result.
struct Census {
  struct State {
    double squares;
    std::int64_t index_sum;
  };
  struct Result {
    double mean_square;
    std::int64_t index_sum;
    std::int64_t count;
  };

  KOKKOS_FUNCTION State identity() const { return {0, 0}; }
  KOKKOS_FUNCTION void add(State& state, double value, std::int64_t index) const {
    merge(state, {value * value, index});
  }
  KOKKOS_FUNCTION void merge(State& state, State other) const {
    state = {state.squares + other.squares, state.index_sum + other.index_sum};
  }
  KOKKOS_FUNCTION Result finish(State state, std::int64_t count) const {
    return {state.squares / double(count), state.index_sum, count};
  }
};

/// The count and the sum of the values, in an Array, as is its state.
struct CountAndSum {
  using Pair = Kokkos::Array<double, 2>;

  KOKKOS_FUNCTION Pair identity() const { return {{0, 0}}; }
  KOKKOS_FUNCTION void add(Pair& state, double value, std::int64_t /*index*/) const {
    merge(state, {{1, value}});
  }
  KOKKOS_FUNCTION void merge(Pair& state, Pair other) const {
    state = {{state[0] + other[0], state[1] + other[1]}};
  }
  KOKKOS_FUNCTION Pair finish(Pair state, std::int64_t /*count*/) const { return state; }
};
