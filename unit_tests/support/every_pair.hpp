#pragma once

#include <cstddef>

#include <metrikos/distance/one_pair.hpp>

/// Fills a matrix by calling `distance` inside a kernel.
template <class X, class Y, class Out, class Metric>
struct EveryPairKernel {
  X x;
  Y y;
  Out out;
  Metric metric;

  KOKKOS_FUNCTION void operator()(std::size_t pair) const {
    const std::size_t i = pair / y.extent(0);
    const std::size_t j = pair % y.extent(0);
    out(i, j) = metrikos::distance(Kokkos::subview(x, i, Kokkos::ALL),
                                   Kokkos::subview(y, j, Kokkos::ALL), metric);
  }
};
