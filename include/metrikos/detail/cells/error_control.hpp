// Says how many nodes a stretch of a cell needs. docs/moments.md derives the bounds. All are base-2
// logarithms in floats, and a NaN among them never lets a stretch pass.
#pragma once

#include <metrikos/detail/backend/power.hpp>
#include <metrikos/detail/backend/squad.hpp>
#include <metrikos/detail/cells/gauss_rules.hpp>
#include <metrikos/detail/cells/local_cubic.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// At most 0.0861 below log2|x|, and never above it unless x is subnormal.
METRIKOS_INLINE float log2_below(double x) {
  return float(int(high_word(x) & 0x7fffffff) - 0x3ff00000) * 0x1p-20F;
}

METRIKOS_INLINE float log2_above(double x) { return log2_below(x) + 0.087F; }

/// Holds a lower bound on each scale_k = ∫|z|^k exp(-q), and compares errors with those.
template <int Count>
class ErrorControl {
 public:
  static constexpr int too_many_nodes = most_nodes + nodes_step;

  METRIKOS_INLINE explicit ErrorControl(int degree) : degree_(degree) {
    for (float& scale : scales_) scale = -1022 + 44;  // Errors of 2^-1022 are always allowed.
  }

  /// Raises the bounds by the integrand near five points.
  METRIKOS_INLINE void sample(const LocalCubic& cubic) {
    const float t0 = cubic.term(0);
    const float t1 = cubic.term(1);
    const float t2 = cubic.term(2);
    const float t3 = cubic.term(3);
    const float steepest = std::fabs(t1) + 2 * std::fabs(t2) + 3 * std::fabs(t3);
    const float slack = cubic.noise() + 0x1p-21F * (std::fabs(t0) + steepest);
    const float log_radius = log2_below(cubic.radius);
    float logs[5];
    float slopes[5];
    METRIKOS_UNROLL
    for (int point = 0; point < 5; ++point) {
      const float t = 0.5F * float(point - 2);
      const double place = cubic.middle + cubic.radius * t;
      const float z = std::fabs(float(place));
      const float eta = std::fabs(t0 + t * (t1 + t * (t2 + t * t3))) + slack;
      slopes[point] = log2_below(place);

      // Within 2^-shortness radii of the point, the integrand falls by no more than a factor e.
      const float rate = 1 + (eta + 1) * steepest + (z + 1) * float(cubic.radius);
      const float shortness = 1 + fast_max(log2_above(rate), log2_above(2 * degree_ + 2) + 0.087F +
                                                                 log_radius - slopes[point]);
      logs[point] = log_radius - shortness - half_log2_e * (z * z + eta * eta + 2);
    }
    for_degrees<Count>(degree_, [&](int k) {
      METRIKOS_UNROLL
      for (int point = 0; point < 5; ++point)
        scales_[k] = fast_max(scales_[k], logs[point] + float(k) * slopes[point]);
    });
  }

  /// Gives each of a squad's threads the best bounds that any has.
  METRIKOS_INLINE void share(const Squad& squad) {
    for_degrees<Count>(degree_, [&](int k) {
      scales_[k] = squad.merged(scales_[k], [](float a, float b) { return fast_max(a, b); });
    });
  }

  /// Whether the stretch holds under 2^-bits of each scale.
  METRIKOS_INLINE bool is_negligible(const LocalCubic& cubic, float bits) const {
    const double gap = std::fabs(cubic.middle) - cubic.radius;
    const double eta = cubic.least_magnitude();
    const double squares = (gap > 0 ? gap * gap : 0) + eta * eta;
    return squares > 1e5 ||
           log2_above(2 * cubic.radius) + excess(std::fabs(cubic.middle) + cubic.radius) + bits <
               half_log2_e * float(squares);
  }

  /// Enough for an error under 2^-bits of each scale, or too_many_nodes.
  METRIKOS_INLINE int nodes_for(const LocalCubic& cubic, float bits) const {
    const Squares squares(cubic);
    const float narrow = nodes_by_ellipse(cubic, squares, bits, 2.2F, 1.137F);
    const float wide = nodes_by_ellipse(cubic, squares, bits, 5, 2.321F);
    const float fewest = wide < narrow ? wide : narrow;
    if (!(fewest < most_nodes && cubic.noise() < 0.25F)) return too_many_nodes;
    return fewest < fewest_nodes ? fewest_nodes : (int(fewest) / nodes_step + 1) * nodes_step;
  }

  /// Past this |z|, exp(-z²/2) alone leaves under 2^-bits of each scale.
  METRIKOS_INLINE double reach(float bits) const {
    float z = farthest_place;
    METRIKOS_UNROLL
    for (int round = 0; round < 2; ++round)
      z = std::fmin(z, quick_sqrt(fast_max(1, (excess(z) + bits + 7) / half_log2_e)));
    return z;
  }

 private:
  static constexpr auto half_log2_e = float(0.5 / ln_2);

  /// The most by which |z|^k exceeds scale_k.
  METRIKOS_INLINE float excess(double z) const {
    const float slope = log2_above(z);
    float most[4]{-1e9F, -1e9F, -1e9F, -1e9F};
    for_degrees<Count>(degree_, [&](int k) {
      most[k % 4] = fast_max(most[k % 4], float(k) * slope - scales_[k]);
    });
    return fast_max(fast_max(most[0], most[1]), fast_max(most[2], most[3]));
  }

  /// The error of n nodes is at most 64/15 M ρ^(2 - 2n) / (ρ² - 1), if the integrand is at most M
  /// on the Bernstein ellipse of parameter ρ (Trefethen, 2008).
  METRIKOS_INLINE float nodes_by_ellipse(const LocalCubic& cubic, const Squares& squares,
                                         float bits, float rho, float log2_rho) const {
    const double farthest = std::fabs(cubic.middle) + cubic.radius * ((rho + 1 / rho) / 2);
    const float error = log2_above(64.0 / 15 / (rho * rho - 1)) + log2_above(cubic.radius) +
                        excess(farthest) - half_log2_e * squares.least_on_ellipse(rho);
    return 1 + (error + bits) * (0.5F / log2_rho);
  }

  int degree_;
  float scales_[Count];
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
