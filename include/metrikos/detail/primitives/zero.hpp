#pragma once

#include <metrikos/core/call.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

template <class T>
struct ZeroKernel {
  Vector<T> values;

  KOKKOS_FUNCTION void operator()(Index i) const { values[i] = 0; }
};

template <class Space, class T>
void set_to_zero(const Call<Space>& call, const Vector<T>& values) {
  run_range(call.label("clear"), call.space(), values.size, ZeroKernel<T>{values});
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
