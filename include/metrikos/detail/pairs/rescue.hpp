// The slow, scale-free way to a power sum, for the pairs whose state left the safe range.
#pragma once

#include <cmath>

#include <metrikos/core/descriptors.hpp>
#include <metrikos/detail/backend/floating.hpp>

namespace metrikos::detail {

/// The base-2 logarithm degree * gap_exponent + weight_exponent + rest. The large parts are kept
/// apart so that they cost the rest no precision.
struct Logarithm {
  int gap_exponent;
  int weight_exponent;
  double rest;

  METRIKOS_INLINE double minus(const Logarithm& other, double degree) const {
    return std::fma(degree, double(gap_exponent - other.gap_exponent),
                    double(weight_exponent - other.weight_exponent)) +
           (rest - other.rest);
  }
};

/// The logarithm of weight * |u - v|^degree, for finite u ≠ v and a positive weight.
METRIKOS_INLINE Logarithm log_of_term(double u, double v, double degree, double weight) {
  const bool overflows = std::fabs(u - v) > Float<double>::max;
  int gap_exponent = 0;
  int weight_exponent = 0;
  const double gap = std::frexp(std::fabs(overflows ? u / 2 - v / 2 : u - v), &gap_exponent);
  weight = std::frexp(weight, &weight_exponent);
  return {gap_exponent + (overflows ? 1 : 0), weight_exponent,
          multiply_add(degree, std::log2(gap), std::log2(weight))};
}

/// The formula's value for two points, each anything with an operator[].
template <class Formula, class Point>
KOKKOS_FUNCTION double rescued_distance(const Formula& formula, const Point& u, const Point& v,
                                        Index d) {
  // The sum is `sum` times its largest term so far, and `excess` compensates its rounding.
  Logarithm largest{};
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
    } else if (u_k != v_k && weight > 0) {
      const Logarithm term = log_of_term(u_k, v_k, formula.degree(), weight);
      const double lead =
          sum == 0 ? Float<double>::infinity : term.minus(largest, formula.degree());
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

  int sum_exponent = 0;
  const double rest = largest.rest + std::log2(std::frexp(sum, &sum_exponent));
  const double whole = largest.weight_exponent + sum_exponent;
  const double root = formula.root();
  const double exponent = clamp(std::rint((whole + rest) / root), -8192.0, 8192.0);
  return std::ldexp(std::exp2((std::fma(-exponent, root, whole) + rest) / root),
                    int(exponent) + largest.gap_exponent * int(formula.degree() / root));
}

}  // namespace metrikos::detail
