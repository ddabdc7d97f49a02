// Bounds on the exponent over a stretch of a cell, and around it in the complex plane.
#pragma once

#include <metrikos/detail/cells/cell.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// η on a stretch, as a cubic in t = (z - middle) / radius.
class LocalCubic {
 public:
  METRIKOS_INLINE LocalCubic(const CubicCell& cell, const CellStretch& stretch)
      : middle(stretch.middle()), radius(stretch.radius()) {
    const CubicCell c{0, 0, cell.c0 / unit, cell.c1 / unit, cell.c2 / unit, cell.c3 / unit};
    const double quadratic = c.c2 + c.c3 * middle;
    const double linear = c.c1 + quadratic * middle;
    const double slope = quadratic + c.c3 * middle;
    terms_[0] = c.c0 + linear * middle;
    terms_[1] = (linear + slope * middle) * radius;
    terms_[2] = (slope + c.c3 * middle) * radius * radius;
    terms_[3] = c.c3 * radius * radius * radius;
    noise_ = 0x1p-49 * size_of_terms(c, stretch);
  }

  METRIKOS_INLINE float term(int power) const { return float(terms_[power] * unit); }

  /// What rounding may have done to η.
  METRIKOS_INLINE float noise() const { return float(noise_ * unit); }

  /// A cubic stays between its Bézier points.
  METRIKOS_INLINE double least_magnitude() const {
    const auto [t0, t1, t2, t3] = terms_;
    const double outer = t1 + t3;
    const double inner = t1 / 3 - t3;
    const double sign = t0 < 0 ? -1 : 1;
    const double at_ends = sign * (t0 + t2) - std::fabs(outer);
    const double between = sign * (t0 - t2 / 3) - std::fabs(inner);
    const double least = (at_ends < between ? at_ends : between) - noise_;
    return least > 0 ? least * unit : 0;
  }

  double middle;
  double radius;

 private:
  static constexpr double unit = 0x1p24;  // In it, nothing overflows.

  double terms_[4];
  double noise_;
};

/// z² + η² on a stretch, as a Chebyshev series in t.
class Squares {
 public:
  METRIKOS_INLINE explicit Squares(const LocalCubic& cubic) {
    const float z[2]{float(cubic.middle), float(cubic.radius)};
    const float eta[4]{cubic.term(0) + cubic.term(2) / 2, cubic.term(1) + 0.75F * cubic.term(3),
                       cubic.term(2) / 2, cubic.term(3) / 4};
    add_square<2>(z);
    add_square<4>(eta);
    noise_ = 2 * cubic.noise() *
             (std::fabs(eta[0]) + std::fabs(eta[1]) + std::fabs(eta[2]) + std::fabs(eta[3]) + 1);
  }

  /// A lower bound on the real part, on the Bernstein ellipse of parameter ρ. There it is a cosine
  /// series, which its curvature keeps near its values at every 15 degrees.
  METRIKOS_INLINE float least_on_ellipse(float rho) const {
    float series[7];
    float curvature = 0;
    float power = 1;
    METRIKOS_UNROLL
    for (int j = 0; j < 7; ++j, power *= rho) {
      series[j] = series_[j] * ((power + 1 / power) / 2);
      curvature += float(j * j) * std::fabs(series[j]);
    }
    float least = 0;
    METRIKOS_UNROLL
    for (int angle = 0; angle <= 6; ++angle) {  // Each also stands for its mirror image.
      float sums[2]{series[0], series[1] * cosine(angle)};
      METRIKOS_UNROLL
      for (int j = 2; j < 7; ++j) sums[j % 2] += series[j] * cosine(j * angle);
      const float value = sums[0] - std::fabs(sums[1]);
      least = angle == 0 || value < least ? value : least;
    }
    return least - 0.0087F * curvature - noise_ * (rho * rho * rho);
  }

 private:
  /// Of so many times 15 degrees.
  static METRIKOS_INLINE float cosine(int steps) {
    constexpr float quadrant[]{1, 0.96592583F, 0.8660254F, 0.70710678F, 0.5F, 0.25881905F, 0};
    const int folded = steps % 24 > 12 ? 24 - steps % 24 : steps % 24;
    return folded > 6 ? -quadrant[12 - folded] : quadrant[folded];
  }

  template <int Terms>
  METRIKOS_INLINE void add_square(const float* terms) {
    METRIKOS_UNROLL
    for (int i = 0; i < Terms; ++i) {
      METRIKOS_UNROLL
      for (int j = 0; j <= i; ++j) {
        const float product = terms[i] * (i == j ? terms[j] / 2 : terms[j]);
        series_[i + j] += product;
        series_[i - j] += product;
      }
    }
  }

  float series_[7]{};
  float noise_;
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
