// Reads a metric's weights on the host, for the few checks that depend on them.
#pragma once

#include <vector>

#include <metrikos/core/call.hpp>
#include <metrikos/metrics/weighted.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

template <class W>
struct WidenWeightsKernel {
  Vector<const W> weights;
  double* to;

  KOKKOS_FUNCTION void operator()(Index k) const { to[k] = weight_at<double>(weights, k); }
};

/// It waits for the instance.
template <class Space, class Weights>
std::vector<double> downloaded_weights(Call<Space>& call, const Weights& view) {
  using W = element_t<Weights>;
  const auto weights = vector_of<const W>(view);
  auto* const wide = call.template temporary<double>(weights.size, "weights");
  run_range(call.label("weights"), call.space(), weights.size,
            WidenWeightsKernel<W>{weights, wide});
  return call.download(wide, weights.size);
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
