#pragma once

#include <cmath>

#include <metrikos/detail/backend/angles.hpp>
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

  /// The chords to the other place and to its antipode give the angle well at any distance.
  template <class T>
  KOKKOS_FUNCTION __attribute__((noinline)) T finish(Places<T> at, detail::Index /*d*/) const {
    const T cosines = detail::cosine_of(at.u[0]) * detail::cosine_of(at.v[0]);
    const auto north = half_turn(at.u[0], at.v[0]);
    const auto mean = half_turn(at.u[0], -at.v[0]);
    const auto east = half_turn(at.u[1], at.v[1]);
    // A latitude past a pole makes the weight negative. Each square is then written as another sum
    // of positive terms, so that nothing cancels.
    const bool is_past = cosines < 0;
    const T weight = std::fabs(cosines);
    return 2 * detail::angle_of(chord(is_past ? mean.cosine : north.sine,
                                      is_past ? east.cosine : east.sine, weight),
                                chord(is_past ? north.cosine : mean.sine,
                                      is_past ? east.sine : east.cosine, weight));
  }

 private:
  /// It has the same bits whichever place comes first.
  template <class T>
  static METRIKOS_INLINE detail::SineAndCosine<T> half_turn(T a, T b) {
    return detail::of_half_gap(a < b ? b : a, a < b ? a : b);
  }

  /// √(a² + weight·b²)
  template <class T>
  static METRIKOS_INLINE T chord(T a, T b, T weight) {
    using namespace detail;
    // A power of two near the reciprocal of the larger keeps the squares from underflowing.
    const T scale = reciprocal_power_of_two(std::fabs(a) + std::fabs(b) + Float<T>::min_normal);
    const T square =
        multiply_add(weight * (scale * b), scale * b, rounded_product(scale * a, scale * a));
    return square_root(square) * reciprocal_power_of_two(scale);
  }
};

template <>
inline constexpr bool detail::is_symmetric<Haversine> = true;
template <>
inline constexpr bool detail::has_long_step<Haversine> = true;

}  // namespace metrikos
METRIKOS_IEEE_END
