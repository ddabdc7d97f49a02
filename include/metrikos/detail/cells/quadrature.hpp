// Applies a Gauss rule to a stretch of a cell.
#pragma once

#include <metrikos/detail/backend/power.hpp>
#include <metrikos/detail/cells/cell.hpp>
#include <metrikos/detail/cells/gauss_rules.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

struct GaussPanel {
  double middle;
  double radius;
  int nodes;
};

/// Running sums of the moments up to a degree below `Count`.
template <int Count>
class MomentSums {
 public:
  METRIKOS_INLINE explicit MomentSums(int degree) : degree_(degree) {
    for_degrees<Count>(in_gpu_code ? Count : degree, [&](int k) {
      for (double& sum : sums_[k]) sum = 0;
    });
  }

  /// Adds two nodes of a rule, and their mirror images.
  METRIKOS_INLINE void add(const CubicCell& cell, const GaussPanel& panel, int first) {
    const GaussNode* const rule = gauss_rule(panel.nodes);
    const double middle = panel.middle;
    const double radius = panel.radius;
    double powers[4][at_once];  // z to z⁴
    double terms[at_once];
    METRIKOS_VECTORIZE
    for (int own = 0; own < at_once; ++own) {
      const GaussNode node = rule[first + own % (at_once / 2)];
      const double z = multiply_add(own < at_once / 2 ? radius : -radius, node.place, middle);
      terms[own] = radius * node.weight * lifted_density(cell, z);
      powers[0][own] = z;
      powers[1][own] = z * z;
      powers[2][own] = z * z * z;
      powers[3][own] = z * z * (z * z);
    }
    for_degrees<Count, 2>(degree_, [&](int k) {
      METRIKOS_VECTORIZE
      for (int own = 0; own < at_once; ++own) {
        double& sum = sums_[k][own % lanes];
        if (k % 4 == 0 && k > 0) terms[own] = rounded_product(terms[own], powers[3][own]);
        sum = k % 4 == 0 ? sum + terms[own] : multiply_add(terms[own], powers[k % 4 - 1][own], sum);
      }
    });
  }

  /// Adds every `apart`-th panel from number `own` on. It is one loop, so that a GPU's threads stay
  /// together although their panels differ.
  METRIKOS_INLINE void add(const CubicCell& cell, const GaussPanel* panels, int own, int count,
                           int apart) {
    METRIKOS_DEVICE_UNROLL(1)
    for (int first = 0; own < count;) {
      const GaussPanel panel = panels[own];
      add(cell, panel, first);
      first = 2 * first + at_once < panel.nodes ? first + at_once / 2 : 0;
      own += first == 0 ? apart : 0;
    }
  }

  METRIKOS_INLINE void add(const CubicCell& cell, const GaussPanel& panel) {
    METRIKOS_DEVICE_UNROLL(1)
    for (int first = 0; first < panel.nodes / 2; first += at_once / 2) add(cell, panel, first);
  }

  METRIKOS_INLINE double operator[](int k) const {
    double sum = sums_[k][0];
    METRIKOS_UNROLL
    for (int lane = 1; lane < lanes; ++lane) sum += sums_[k][lane];
    return sum * 0x1p-256;
  }

 private:
  static constexpr int at_once = nodes_step;
  static constexpr int lanes = in_gpu_code ? 1 : at_once;

  /// `value`, or about `most` if that is less. Both are positive. That spares a GPU's busiest unit.
  static METRIKOS_INLINE double about_at_most(double value, double most) {
    if constexpr (in_gpu_code) {
      const std::uint64_t high =
          high_word(value) < high_word(most) ? high_word(value) : high_word(most);
      return bit_cast<double>(high << 32 | std::uint32_t(bits_of(value)));
    } else {
      return value < most ? value : most;
    }
  }

  /// 2^256 exp(-(z² + η²) / 2), which is normal wherever z^32 could make it count.
  static METRIKOS_INLINE double lifted_density(const CubicCell& cell, double z) {
    constexpr double rounder = 0x1.8p52 + 256;
    constexpr double to_exponent = -0.5 / ln_2;
    const double eta =
        multiply_add(multiply_add(multiply_add(cell.c3, z, cell.c2), z, cell.c1), z, cell.c0);
    const double squares = about_at_most(multiply_add(eta, eta, z * z), 1760);
    const double rounded = multiply_add(squares, to_exponent, rounder);
    const double fraction = multiply_add(squares, to_exponent, rounder - rounded);
    return bit_cast<double>(bits_of(exp2_series<0, 13, 9>(fraction)) + (bits_of(rounded) << 52));
  }

  int degree_;
  double sums_[Count][lanes];
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
