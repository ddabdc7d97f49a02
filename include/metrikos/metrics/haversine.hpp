#pragma once

#include <cmath>

#include <metrikos/metrics/formula.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos {

/// The angle between two places on a sphere, each a latitude and a longitude in radians.
struct Haversine : detail::MergedByAdding {
  template <class T>
  struct Places {
    T u[2];
    T v[2];

    METRIKOS_INLINE void operator+=(const Places& other) {
      *this = {{u[0] + other.u[0], u[1] + other.u[1]}, {v[0] + other.v[0], v[1] + other.v[1]}};
    }
  };

  template <class T>
  using state_for = Places<T>;

  template <class T>
  METRIKOS_INLINE void step(Places<T>& state, T u, T v, detail::Index k) const {
    state += k == 0 ? Places<T>{{u, 0}, {v, 0}} : Places<T>{{0, u}, {0, v}};
  }

  /// It computes in double, whose sines are accurate under any flags.
  template <class T>
  METRIKOS_INLINE T finish(Places<T> at, detail::Index /*d*/) const {
    return T(angle({{at.u[0], at.u[1]}, {at.v[0], at.v[1]}}));
  }

 private:
  struct Turn {
    double sine;
    double cosine;
  };

  /// The chords to the other place and to its antipode give the angle well at any distance.
  static KOKKOS_FUNCTION __attribute__((noinline)) double angle(Places<double> at) {
    const double cosines = std::cos(at.u[0]) * std::cos(at.v[0]);
    const Turn north = half_turn(at.u[0], at.v[0]);
    const Turn mean = half_turn(at.u[0], -at.v[0]);
    const Turn east = half_turn(at.u[1], at.v[1]);
    // A latitude past a pole makes the weight negative. Each square is then written as another sum
    // of positive terms, so that nothing cancels.
    const bool is_past = cosines < 0;
    const double weight = std::fabs(cosines);
    return 2 * std::atan2(chord(is_past ? mean.cosine : north.sine,
                                is_past ? east.cosine : east.sine, weight),
                          chord(is_past ? north.cosine : mean.sine,
                                is_past ? east.sine : east.cosine, weight));
  }

  /// Of half the gap. What rounding takes from that gap matters across the date line.
  static METRIKOS_INLINE Turn half_turn(double a, double b) {
    const double high = (a < b ? b : a) / 2;
    const double low = (a < b ? a : b) / 2;
    const double angle = high - low;
    const double low_part = high - angle;
    const double lost = (high - (angle + low_part)) + (low_part - low);
    const Turn most{std::sin(angle), std::cos(angle)};
    const Turn rest =
        std::fabs(lost) < 0x1p-30 ? Turn{lost, 1} : Turn{std::sin(lost), std::cos(lost)};
    return {detail::multiply_add(most.cosine, rest.sine,
                                 detail::rounded_product(most.sine, rest.cosine)),
            detail::multiply_add(-most.sine, rest.sine,
                                 detail::rounded_product(most.cosine, rest.cosine))};
  }

  /// √(a² + weight·b²)
  static METRIKOS_INLINE double chord(double a, double b, double weight) {
    // A power of two near the reciprocal of the larger keeps the squares from underflowing.
    const double size = std::fabs(a) + std::fabs(b) + detail::Float<double>::min_normal;
    const double scale = detail::reciprocal_power_of_two(size);
    return std::sqrt(detail::multiply_add(weight * (scale * b), scale * b,
                                          detail::rounded_product(scale * a, scale * a))) /
           scale;
  }
};

template <>
inline constexpr bool detail::is_symmetric<Haversine> = true;
template <>
inline constexpr bool detail::has_long_step<Haversine> = true;

}  // namespace metrikos
METRIKOS_IEEE_END
