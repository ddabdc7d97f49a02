// The operations that kernels fold values with.
#pragma once

#include <metrikos/detail/compat/kokkos.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

struct Plus {
  template <class T>
  METRIKOS_INLINE T operator()(const T& a, const T& b) const {
    return a + b;
  }
};

struct Lesser {
  template <class T>
  METRIKOS_INLINE T operator()(T a, T b) const {
    return b < a ? b : a;
  }
};

struct Greater {
  template <class T>
  METRIKOS_INLINE T operator()(T a, T b) const {
    return a < b ? b : a;
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
