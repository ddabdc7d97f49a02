// The slow, scale-free way to a power sum, for the pairs whose state left the safe range.
#pragma once

#include <cmath>

#include <metrikos/core/descriptors.hpp>
#include <metrikos/detail/backend/floating.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// weight * gap^degree, with the binary exponents apart so that they cost the rest no precision.
struct SplitTerm {
  double gap;
  double weight;
  int gap_exponent;
  int weight_exponent;

  /// The base-2 logarithm of this over `other`.
  METRIKOS_INLINE double lead_over(const SplitTerm& other, double degree) const {
    return fused(degree, double(gap_exponent - other.gap_exponent),
                 double(weight_exponent - other.weight_exponent)) +
           multiply_add(degree, std::log2(gap / other.gap), std::log2(weight / other.weight));
  }
};

/// For finite u and v whose gap is not 0, and a positive weight.
METRIKOS_INLINE SplitTerm split_term(double u, double v, double weight) {
  const bool overflows = std::fabs(u - v) > Float<double>::max;
  SplitTerm term{};
  term.gap = std::frexp(std::fabs(overflows ? u / 2 - v / 2 : u - v), &term.gap_exponent);
  term.gap_exponent += overflows ? 1 : 0;
  term.weight = std::frexp(weight, &term.weight_exponent);
  return term;
}

/// The formula's value for two points, each anything with an operator[].
template <class Formula, class U, class V>
KOKKOS_FUNCTION double rescued_power_sum(const Formula& formula, const U& u, const V& v, Index d) {
  // The sum is `sum` times its largest term so far, and `excess` compensates its rounding.
  SplitTerm largest{};
  double sum = 0;
  double excess = 0;
  double unbounded = 0;  // What the terms with an infinity or a NaN add up to.

  METRIKOS_DEVICE_UNROLL(1)
  for (Index k = 0; k < d; ++k) {
    const double weight = formula.weight(k);
    const double u_k = u[k];
    const double v_k = v[k];
    if (!(std::isfinite(u_k) && std::isfinite(v_k) && std::isfinite(weight))) {
      unbounded += weight * std::fabs(u_k - v_k);
    } else if (u_k - v_k != 0 && weight > 0) {
      const SplitTerm term = split_term(u_k, v_k, weight);
      const double lead =
          sum == 0 ? Float<double>::infinity : term.lead_over(largest, formula.degree());
      const double ratio = std::exp2(-std::fabs(lead));
      if (lead > 0) {
        largest = term;
        sum = multiply_add(sum - excess, ratio, 1.0);
        excess = 0;
      } else {
        const double corrected = ratio - excess;
        const double next = sum + corrected;
        excess = (next - sum) - corrected;
        sum = next;
      }
    }
  }
  if (unbounded != 0 || sum == 0) return unbounded;

  // The result is (sum * weight)^(1 / root) times the gap, or its square.
  int sum_exponent = 0;
  const double rest = std::log2(std::frexp(sum * largest.weight, &sum_exponent));
  const double whole = largest.weight_exponent + sum_exponent;
  const double root = formula.root();
  const double exponent = clamp(std::rint((whole + rest) / root), -8192.0, 8192.0);
  const double factor = std::exp2((fused(-exponent, root, whole) + rest) / root);
  const bool is_squared = formula.degree() != root;
  return std::ldexp(factor * largest.gap * (is_squared ? largest.gap : 1),
                    int(exponent) + largest.gap_exponent * (is_squared ? 2 : 1));
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
