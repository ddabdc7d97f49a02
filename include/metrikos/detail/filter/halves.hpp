// Rounds points to half precision, in the tensor cores' order.
#pragma once

#include <metrikos/detail/filter/points.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// A squad of Atom::lanes takes a group of points.
template <class Atom, class Word>
struct RoundToHalves {
  using Real = typename Decoded<Word>::Real;
  static constexpr int depth_lanes = Atom::depth / 4;

  Rounding<Word> job;

  KOKKOS_FUNCTION void operator()(Index group, const Squad& squad) const {
    const unsigned lane = squad.lane();
    const auto scale = job.scale();
    Index numbers[2];
    Index rows[2];
    METRIKOS_UNROLL
    for (int point = 0; point < 2; ++point) {
      numbers[point] = group * Atom::points + Atom::point_of(lane, point);
      rows[point] = job.sample[numbers[point] < job.sample.size() ? numbers[point] : 0];
    }

    Fragment<float>* const fragments = job.to.template tile<Atom>(group / job.to.tile_groups) +
                                       group % job.to.tile_groups * Atom::lanes + lane;
    Sums sums[2]{};
    constexpr int at_once = 32 / int(sizeof(Real)) / 2;
    for (int first = 0; first < job.to.steps; first += at_once) {
      const auto k_of = [&](int step) {
        return (first + step) * Atom::depth + lane % depth_lanes * 4;
      };
      Packet<Real, 4> values[at_once][2];  // Read before any store, so that the loads overlap.
      METRIKOS_UNROLL
      for (int step = 0; step < at_once; ++step) {
        values[step][0] = job.points.four(rows[0], k_of(step));
        values[step][1] = job.points.four(rows[1], k_of(step));
      }
      METRIKOS_UNROLL
      for (int step = 0; step < at_once; ++step) {
        if (first + step >= job.to.steps) break;
        const auto middle = Bundle<Real, 4>::at(job.centre + k_of(step));
        Fragment<float> fragment{};
        METRIKOS_UNROLL
        for (int own = 0; own < 8; ++own) {
          const int point = own / 4;
          const int k = own % 4;
          const std::uint32_t bits = sums[point].add(values[step][point].lane[k], middle[k], scale)
                                     << (16 * (k % 2));
          fragment.lane[place_in_share(false, point, k / 2)] |= bits;
        }
        if (job.role != Role::query)
          fragment = {{fragment.lane[0], fragment.lane[2], fragment.lane[1], fragment.lane[3]}};
        fragments[(first + step) * job.to.tile_groups * Atom::lanes] = fragment;
      }
    }

    METRIKOS_UNROLL
    for (int point = 0; point < 2; ++point) {
      const auto square = float(Atom::sum_over(depth_lanes, sums[point].square));
      const double residual = Atom::sum_over(depth_lanes, sums[point].residual);
      if (lane % depth_lanes == 0) job.describe(numbers[point], square, residual);
    }
  }

 private:
  struct Sums {
    float square;   // |x̂|²
    Real residual;  // r², or NaN if the point is not finite.

    /// Returns the coordinate's bits.
    METRIKOS_INLINE std::uint32_t add(Real value, Real middle, Real scale) {
      const Real scaled = (value - middle) * scale;
      const std::uint16_t bits = Binary16::narrow(float(clamp<Real>(scaled, -65504, 65504)));
      const float rounded = Binary16::widen(bits);
      square += rounded * rounded;
      residual += (scaled - rounded) * (scaled - rounded) + value * 0;
      return bits;
    }
  };
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
