// The forms of metrics that subtract integers as integers.
#pragma once

#include <cstdint>

#include <metrikos/detail/backend/words.hpp>
#include <metrikos/metrics/norms.hpp>
#include <metrikos/ops/arithmetic.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// |u - v|, in an unsigned type.
template <class Whole>
METRIKOS_INLINE auto whole_gap(Whole u, Whole v) {
  return wrapping(u < v ? v : u) - wrapping(u < v ? u : v);
}

/// A formula that sees only gaps, for integers that a double cannot hold.
template <class Formula>
struct OnWholeGaps : Formula {
  template <class Whole>
  using state_for = state_t<Formula, double>;

  template <class Whole>
  METRIKOS_INLINE void step(state_for<Whole>& state, Whole u, Whole v, Index k) const {
    detail::step(static_cast<const Formula&>(*this), state, double(whole_gap(u, v)), 0.0, k);
  }
};

/// The exact Σ|g|^Degree, or the largest gap for a degree of 0. It saturates.
template <int Degree>
struct ExactSum {
  using state_type = std::uint64_t;
  static constexpr std::uint64_t saturated = ~std::uint64_t{0};

  template <class Whole>
  METRIKOS_INLINE void step(std::uint64_t& state, Whole u, Whole v) const {
    const auto gap = whole_gap(u, v);
    const auto narrow = std::uint64_t(gap);
    const bool fits = Degree == 2 ? gap == std::uint32_t(gap) : gap == narrow;
    merge(state, !fits ? saturated : Degree == 2 ? narrow * narrow : narrow);
  }

  METRIKOS_INLINE void merge(std::uint64_t& state, std::uint64_t other) const {
    if constexpr (Degree == 0) {
      state = state < other ? other : state;
    } else {
      state = state + other < state ? saturated : state + other;
    }
  }

  METRIKOS_INLINE std::uint64_t finish(std::uint64_t state, Index /*d*/) const { return state; }
};

/// The degree of the ExactSum that a formula is, or -1.
template <class Formula>
inline constexpr int exact_degree = -1;
template <>
inline constexpr int exact_degree<Chebyshev> = 0;
template <int Degree>
inline constexpr int exact_degree<IntegerPowerSum<Degree, 1>> = Degree;

/// Σ|g|^Degree over rows of bytes, four to a word.
template <int Degree>
struct ByteSum : MergedByAdding {
  using state_type = std::uint32_t;
  static constexpr int degree = Degree;
  static constexpr Index longest_row = Index{1} << (32 - 8 * Degree);

  METRIKOS_INLINE void step(std::uint32_t& state, std::uint32_t u, std::uint32_t v) const {
    state = add_byte_gaps<Degree>(state, u, v);
  }

  METRIKOS_INLINE std::uint32_t finish(std::uint32_t state, Index /*words*/) const { return state; }
};

template <class Formula>
inline constexpr bool is_symmetric<OnWholeGaps<Formula>> = true;
template <class Formula>
inline constexpr bool has_long_step<OnWholeGaps<Formula>> = true;
template <class Formula>
inline constexpr bool is_power_sum<OnWholeGaps<Formula>> = is_power_sum<Formula>;
template <class Formula>
inline constexpr bool may_need_rescue<OnWholeGaps<Formula>> = may_need_rescue<Formula>;
template <int Degree>
inline constexpr bool is_symmetric<ExactSum<Degree>> = true;
template <int Degree>
inline constexpr bool has_long_step<ExactSum<Degree>> = true;
template <int Degree>
inline constexpr bool is_symmetric<ByteSum<Degree>> = true;

}  // namespace metrikos::detail
METRIKOS_IEEE_END
