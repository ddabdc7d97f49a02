// The metrics that are a norm of the gap g = u - v.
#pragma once

#include <cmath>

#include <metrikos/detail/backend/floating.hpp>
#include <metrikos/detail/backend/power.hpp>
#include <metrikos/metrics/formula.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos {
namespace detail {

/// (Σ|g|^Degree)^(1 / Root). With a root, `finish` needs a state that is 0 or in range.
template <int Degree, int Root>
struct IntegerPowerSum : MergedByAdding {
  template <class T>
  METRIKOS_INLINE void step(T& state, T u, T v) const {
    if constexpr (Degree == 1) {
      state += std::fabs(u - v);
    } else {
      weighted_step(state, u, v, T(1));
    }
  }

  /// Starting from the weight, no partial product leaves the range unless the term does.
  template <class T>
  METRIKOS_INLINE void weighted_step(T& state, T u, T v, T weight) const {
    const T gap = Degree % 2 == 0 ? u - v : std::fabs(u - v);
    for (int factor = 1; factor < Degree; ++factor) weight *= gap;
    state = multiply_add(weight, gap, state);
  }

  template <class T>
  METRIKOS_INLINE T finish(T state, Index /*d*/) const {
    if constexpr (Root == 1) {
      return state;
    } else if constexpr (Root == 2) {
      return sqrt_in_range(state);
    } else {
      return FixedPower<T>(1, Root)(state);
    }
  }

  /// NaN passes: only NaN or infinite input can cause it.
  template <class T>
  METRIKOS_INLINE bool in_range(T state) const {
    constexpr T highest = Root > 2 ? FixedPower<T>::max_argument : Float<T>::max;
    return !((state < least_precise<T>) | (state > highest));
  }

  METRIKOS_INLINE double degree() const { return Degree; }
  METRIKOS_INLINE double root() const { return Root; }
  METRIKOS_INLINE double weight(Index /*k*/) const { return 1; }
};

/// (Σ|g|^p)^(1 / p)
template <class T>
class RealPowerSum : public MergedByAdding {
 public:
  METRIKOS_INLINE explicit RealPowerSum(double p) : p_(p), raise_(p, 1), take_root_(1, p) {
    // Both the sum and its root stay well inside the range, leaving room for large weights.
    highest_ = T(std::exp2((Float<T>::bias - 2 * Float<T>::fraction_bits) * std::fmin(p, 1.0)));
    lowest_ = p < 1.0 / Float<T>::bias ? Float<T>::infinity : 1 / highest_;  // 1 / p may overflow.
  }

  METRIKOS_INLINE void step(T& state, T u, T v) const { state += raise_(std::fabs(u - v)); }

  METRIKOS_INLINE void weighted_step(T& state, T u, T v, T weight) const {
    const T term = raise_(std::fabs(u - v));
    // A large weight could lift a term that underflowed back into view. NaN asks for a rescue.
    const bool lost = (weight > 1024) & (term < 2 * Float<T>::min_normal) & (u != v);
    state = multiply_add(weight, lost ? Float<T>::nan : term, state);
  }

  METRIKOS_INLINE T finish(T state, Index /*d*/) const { return take_root_(state); }
  METRIKOS_INLINE bool in_range(T state) const { return (state >= lowest_) & (state <= highest_); }

  METRIKOS_INLINE double degree() const { return p_; }
  METRIKOS_INLINE double root() const { return p_; }
  METRIKOS_INLINE double weight(Index /*k*/) const { return 1; }

 private:
  double p_;
  FixedPower<T> raise_;
  FixedPower<T> take_root_;
  T lowest_;
  T highest_;
};

template <int Degree, int Root>
inline constexpr bool is_power_sum<IntegerPowerSum<Degree, Root>> = true;
template <int Degree, int Root>
inline constexpr bool is_symmetric<IntegerPowerSum<Degree, Root>> = true;
template <int Degree,
          int Root>  // Sums of gaps cannot underflow, and overflow only with their result.
inline constexpr bool may_need_rescue<IntegerPowerSum<Degree, Root>> = Degree > 1;

template <class T>
inline constexpr bool is_power_sum<RealPowerSum<T>> = true;
template <class T>
inline constexpr bool is_symmetric<RealPowerSum<T>> = true;
template <class T>
inline constexpr bool has_long_step<RealPowerSum<T>> = true;

}  // namespace detail

/// Σg²
struct SquaredEuclidean : detail::IntegerPowerSum<2, 1> {};

/// √Σg²
struct Euclidean : SquaredEuclidean {
  template <class T>
  METRIKOS_INLINE T finish(T state, detail::Index /*d*/) const {
    return detail::square_root(state);
  }
};

/// Σ|g|
struct Manhattan : detail::IntegerPowerSum<1, 1> {};

/// (Σ|g|^p)^(1/p), for any p > 0. With 1, 2 or infinity it is Manhattan, Euclidean or Chebyshev.
struct Minkowski {
  Minkowski() = default;
  METRIKOS_INLINE constexpr explicit Minkowski(detail::Parameter power) : p(power.value) {}

  double p = 2;
};

/// max|g|
struct Chebyshev {
  template <class T>
  METRIKOS_INLINE void step(T& state, T u, T v) const {
    merge(state, std::fabs(u - v));
  }

  /// The limit of the weighted power sums: a weight only says whether the coordinate counts.
  template <class T>
  METRIKOS_INLINE void weighted_step(T& state, T u, T v, T weight) const {
    merge(state, std::fabs(weight > 0 ? u - v : weight));
  }

  template <class T>
  METRIKOS_INLINE void merge(T& state, T other) const {
    state = detail::max_magnitude(state, other);
  }

  template <class T>
  METRIKOS_INLINE T finish(T state, detail::Index /*d*/) const {
    return state;
  }
};

template <>
inline constexpr bool detail::is_symmetric<Chebyshev> = true;
template <>
inline constexpr bool detail::sees_only_gaps<Chebyshev> = true;

}  // namespace metrikos
METRIKOS_IEEE_END
