#pragma once

#include <cmath>

#include <metrikos/metrics/formula.hpp>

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

  /// The chords to the other place and to its antipode give the angle well at any distance.
  template <class T>
  KOKKOS_FUNCTION __attribute__((noinline)) T finish(Places<T> at, detail::Index /*d*/) const {
    const T cosines = std::cos(at.u[0]) * std::cos(at.v[0]);
    const Turn<T> east = half_turn(at.u[1], at.v[1]);
    return 2 * std::atan2(chord(half_turn(at.u[0], at.v[0]).sine, east.sine, cosines),
                          chord(half_turn(at.u[0], -at.v[0]).sine, east.cosine, cosines));
  }

 private:
  template <class T>
  struct Turn {
    T sine;
    T cosine;
  };

  /// Of half the gap. What rounding takes from that gap matters across the date line.
  template <class T>
  static METRIKOS_INLINE Turn<T> half_turn(T a, T b) {
    const T high = (a < b ? b : a) / 2;
    const T low = (a < b ? a : b) / 2;
    const T angle = high - low;
    const T low_part = high - angle;
    const T lost = (high - (angle + low_part)) + (low_part - low);
    const T sine = std::sin(angle);
    const T cosine = std::cos(angle);
    return {detail::multiply_add(cosine, lost, sine), detail::multiply_add(-sine, lost, cosine)};
  }

  /// √(a² + weight·b²)
  template <class T>
  static METRIKOS_INLINE T chord(T a, T b, T weight) {
    // A power of two near the reciprocal of the larger keeps the squares from underflowing.
    const T size = std::fabs(a) + std::fabs(b) + detail::Float<T>::min_normal;
    const T scale = detail::reciprocal_power_of_two(size);
    const T square =
        detail::multiply_add(weight * (scale * b), scale * b, (scale * a) * (scale * a));
    return square < 0 ? 0 : std::sqrt(square) / scale;
  }
};

template <>
inline constexpr bool detail::is_symmetric<Haversine> = true;
template <>
inline constexpr bool detail::has_long_step<Haversine> = true;

}  // namespace metrikos
