// The back ends and element types that typed tests run on.
#pragma once

#include <cstdlib>
#include <limits>

#include <Kokkos_Core.hpp>
#include <gtest/gtest.h>

#include <metrikos/detail/compat/kokkos.hpp>

template <class ExecutionSpace, class Element>
struct On {
  using Space = ExecutionSpace;
  using T = Element;
};

using DefaultSpace = Kokkos::DefaultExecutionSpace;
inline constexpr bool default_is_host = metrikos::detail::is_host_space<DefaultSpace>;

inline constexpr double nan_value = std::numeric_limits<double>::quiet_NaN();
inline constexpr double infinity = std::numeric_limits<double>::infinity();

inline bool runs_large_tests() {
  return !default_is_host || std::getenv("METRIKOS_LARGE_TESTS") != nullptr;
}

// A GPU build leaves Serial to the host builds: nvcc takes several times as long.
#if defined(KOKKOS_ENABLE_OPENMP) && defined(KOKKOS_ENABLE_SERIAL) && !defined(KOKKOS_ENABLE_CUDA)
#define METRIKOS_TESTS_SERIAL_TOO
using SpacesAndReals = testing::Types<On<DefaultSpace, float>, On<DefaultSpace, double>,
                                      On<Kokkos::Serial, float>, On<Kokkos::Serial, double>>;
#else
using SpacesAndReals = testing::Types<On<DefaultSpace, float>, On<DefaultSpace, double>>;
#endif
