// A cell's moments in long double, by a method that shares nothing with the library's: cut where
// |z| or |η| turns, and halve until the exponent barely changes.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <queue>
#include <vector>

#include <metrikos/detail/cells/cell.hpp>

namespace reference {

/// Places and weights, by Newton's method.
inline std::vector<std::array<long double, 2>> gauss_rule(int count) {
  std::vector<std::array<long double, 2>> rule;
  for (int number = 0; number < count; ++number) {
    long double x = std::cos(std::acos(-1.0L) * (number + 0.75L) / (count + 0.5L));
    long double derivative = 0;
    for (int iteration = 0; iteration < 8; ++iteration) {
      derivative =
          count * (std::legendrel(count - 1, x) - x * std::legendrel(count, x)) / (1 - x * x);
      x -= std::legendrel(count, x) / derivative;
    }
    rule.push_back({x, 2 / ((1 - x * x) * derivative * derivative)});
  }
  return rule;
}

struct CellMoments {
  std::vector<long double> moments;
  std::vector<long double> scales;
  double tolerance;

  /// Of what an accurate result may have, at the worst degree.
  double share_of_error(const double* actual, std::size_t count) const {
    long double worst = 0;
    for (std::size_t k = 0; k < count; ++k) {
      if (std::isnan(actual[k])) return HUGE_VAL;
      worst =
          std::max(worst, std::fabs(actual[k] - moments[k]) / (tolerance * scales[k] + 0x1p-1022L));
    }
    return double(worst);
  }
};

class CellIntegral {
  using Real = long double;

 public:
  static CellMoments of(const metrikos::CubicCell& cell, int degree) {
    CellIntegral integral(cell, degree);
    std::vector<Real> cuts = integral.cuts();
    std::priority_queue<Piece> pieces;
    for (std::size_t i = 1; i < cuts.size(); ++i) pieces.push(integral.piece(cuts[i - 1], cuts[i]));
    while (!pieces.empty()) {
      const Piece piece = pieces.top();
      pieces.pop();
      const Real middle = (piece.left + piece.right) / 2;
      if (integral.is_negligible(piece)) continue;
      if (piece.most - piece.least < 2 || middle == piece.left || middle == piece.right) {
        integral.add(piece);
      } else {
        pieces.push(integral.piece(piece.left, middle));
        pieces.push(integral.piece(middle, piece.right));
      }
    }
    Real kappa = 0;
    for (int k = 0; k <= degree; ++k) {
      if (integral.scales_[k] > 0)
        kappa = std::max(kappa, integral.sensitivities_[k] / integral.scales_[k]);
    }
    return {integral.moments_, integral.scales_, double(0x1p-52 * (256 + 8 * kappa))};
  }

 private:
  struct Piece {
    Real left;
    Real right;
    Real least;  // Bounds on the exponent.
    Real most;

    bool operator<(const Piece& other) const { return least > other.least; }
  };

  CellIntegral(const metrikos::CubicCell& cell, int degree)
      : cell_(cell), moments_(degree + 1), scales_(degree + 1), sensitivities_(degree + 1) {}

  Real eta(Real z) const { return cell_.c0 + z * (cell_.c1 + z * (cell_.c2 + z * cell_.c3)); }
  Real slope(Real z) const { return cell_.c1 + z * (2 * Real(cell_.c2) + 3 * z * cell_.c3); }

  /// Each function is monotone between the cuts that the last one leaves.
  std::vector<Real> cuts() const {
    std::vector<Real> all{std::clamp<Real>(cell_.left, -50, 50),
                          std::clamp<Real>(cell_.right, -50, 50)};
    const auto cut_at_roots = [&](const auto& function) {
      for (std::size_t i = all.size() - 1; i > 0; --i) {
        Real low = all[i - 1];
        Real high = all[i];
        if (!(function(low) * function(high) < 0)) continue;
        for (Real middle = (low + high) / 2; low < middle && middle < high;
             middle = (low + high) / 2)
          (function(middle) * function(all[i]) > 0 ? high : low) = middle;
        all.insert(all.begin() + std::ptrdiff_t(i), low);
      }
    };
    if (all[0] < 0 && 0 < all[1]) all.insert(all.begin() + 1, 0);
    cut_at_roots([&](Real z) { return cell_.c2 + 3 * z * cell_.c3; });
    cut_at_roots([&](Real z) { return slope(z); });
    cut_at_roots([&](Real z) { return eta(z); });
    return all;
  }

  Piece piece(Real left, Real right) const {
    const auto [near, far] = std::minmax({left * left, right * right});
    const auto [low, high] = std::minmax({eta(left) * eta(left), eta(right) * eta(right)});
    return {left, right, (near + low) / 2, (far + high) / 2};
  }

  bool is_negligible(const Piece& piece) const {
    Real most = (piece.right - piece.left) * std::exp(-std::min<Real>(piece.least, 5000));
    for (const Real scale : scales_) {
      if (most > 0x1p-72L * scale + 0x1p-1100L) return false;
      most *= std::max(piece.right, -piece.left);
    }
    return true;
  }

  void add(const Piece& piece) {
    static const auto rule = gauss_rule(37);
    const Real radius = (piece.right - piece.left) / 2;
    for (const auto& [place, weight] : rule) {
      const Real z = piece.left + radius * (1 + place);
      const Real size = std::fabs(cell_.c0) + std::fabs(cell_.c1 * z) +
                        std::fabs(cell_.c2 * z * z) + std::fabs(cell_.c3 * z * z * z);
      const Real sensitivity = z * z + std::fabs(eta(z)) * size;
      Real term = radius * weight * std::exp(-(z * z + eta(z) * eta(z)) / 2);
      for (std::size_t k = 0; k < moments_.size(); ++k, term *= z) {
        moments_[k] += term;
        scales_[k] += std::fabs(term);
        sensitivities_[k] += std::fabs(term) * sensitivity;
      }
    }
  }

  metrikos::CubicCell cell_;
  std::vector<Real> moments_;
  std::vector<Real> scales_;
  std::vector<Real> sensitivities_;
};

}  // namespace reference
