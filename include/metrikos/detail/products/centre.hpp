// Finds a point amid the data. Measured from there, norms are not much larger than distances, so
// little cancels. A poor centre costs time, never accuracy.
#pragma once

#include <cmath>

#include <metrikos/core/descriptors.hpp>
#include <metrikos/core/folds.hpp>
#include <metrikos/detail/backend/floating.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// Steps of an irrational share of the rows, in units of 2^-32, cover them evenly and follow no
/// period in them.
METRIKOS_INLINE Index sampled_row(int number, Index rows, std::uint32_t step = 0x9e3779b9) {
  return Index(std::uint64_t(step * (number + 1U) >> 8) * std::uint64_t(rows) >> 24);
}

template <class T>
struct Middle {
  T centre;
  T range;
};

/// Of coordinate k, in a sample of the rows of x and y.
template <class T, class Points>
METRIKOS_INLINE Middle<T> middle_of(const Points& x, const Points& y, Index k) {
  constexpr int samples = 64;
  T values[samples];
  METRIKOS_DEVICE_UNROLL()
  for (int i = 0; i < samples; ++i) {
    const Points& points = i < samples / 2 ? x : y;
    values[i] = points(sampled_row(i, points.rows), k);
  }

  // The two extremes are moved in to their neighbours, so that one outlier changes nothing.
  T least[2]{Float<T>::infinity, Float<T>::infinity};
  T greatest[2]{-Float<T>::infinity, -Float<T>::infinity};
  METRIKOS_DEVICE_UNROLL()
  for (const T value : values) {
    least[1] = value < least[1] ? Greater{}(value, least[0]) : least[1];
    least[0] = Lesser{}(least[0], value);
    greatest[1] = value > greatest[1] ? Lesser{}(value, greatest[0]) : greatest[1];
    greatest[0] = Greater{}(greatest[0], value);
  }
  T sum = 0;
  T squares = 0;
  METRIKOS_DEVICE_UNROLL()
  for (const T value : values) {
    const T lifted = clamp(value, least[1], greatest[1]) - least[1];
    sum += lifted;
    squares += lifted * lifted;
  }
  const T range = greatest[1] - least[1];
  const T mean = least[1] + sum / samples;
  const T half_spread = std::sqrt((squares - sum * sum / samples) / samples) / 2;

  // A centre with few digits, best of all 0, keeps short numbers short when it is subtracted.
  if (!(std::fabs(mean) >= half_spread && std::isfinite(mean))) return {0, range};
  const T grid = bit_cast<T>(bits_of(half_spread) & bits_of(Float<T>::infinity));
  return {grid > std::fabs(mean) * Float<T>::epsilon ? std::rint(mean / grid) * grid : mean, range};
}

/// An iteration takes one coordinate, from a sample of the points.
template <class T>
struct CentreOfSampleKernel {
  Matrix<const T> x;
  Matrix<const T> y;
  T* centre;
  int* counters;  // Null, or three that later kernels need cleared.

  KOKKOS_FUNCTION void operator()(Index k) const {
    if (k == 0 && counters != nullptr) counters[0] = counters[1] = counters[2] = 0;
    centre[k] = middle_of<T>(x, y, k).centre;
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
