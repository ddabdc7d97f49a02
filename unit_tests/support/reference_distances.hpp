// Each metric's definition, written plainly in long double. The benchmark uses these too.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <vector>

namespace reference {

using Real = long double;
using Point = std::vector<Real>;
using Distance = std::function<Real(const Point&, const Point&)>;

/// The promised bound on the relative error.
template <class T>
double distance_tolerance(std::int64_t d) {
  return (8 + std::sqrt(std::min(double(d), 1024.0))) * std::numeric_limits<T>::epsilon();
}

inline Real weight_at(const Point& weights, std::size_t k) {
  return weights.empty() ? 1 : weights[k];
}

inline Distance power_sum(Real degree, Real root, const Point& weights = {}) {
  return [=](const Point& u, const Point& v) {
    Real sum = 0;
    for (std::size_t k = 0; k < u.size(); ++k) {
      const Real gap = std::fabs(u[k] - v[k]);
      sum += weight_at(weights, k) * (degree == 2 ? gap * gap : std::pow(gap, degree));
    }
    return std::pow(sum, 1 / root);
  };
}

inline Distance minkowski(Real p, const Point& weights = {}) { return power_sum(p, p, weights); }

inline Distance chebyshev(const Point& weights = {}) {
  return [=](const Point& u, const Point& v) {
    Real largest = 0;
    for (std::size_t k = 0; k < u.size(); ++k) {
      const Real gap = weight_at(weights, k) > 0 ? std::fabs(u[k] - v[k]) : 0;
      if (std::isnan(gap)) return gap;
      largest = std::max(largest, gap);
    }
    return largest;
  };
}

inline Distance hamming(const Point& weights = {}) {
  return [=](const Point& u, const Point& v) {
    Real differing = 0;
    Real total = 0;
    for (std::size_t k = 0; k < u.size(); ++k) {
      if (u[k] != v[k]) differing += weight_at(weights, k);
      total += weight_at(weights, k);
    }
    return differing / total;
  };
}

/// The points are wrapped before they are subtracted: even long double would cancel otherwise.
inline Distance in_box(const Distance& distance, const Point& lengths) {
  return [=](const Point& u, const Point& v) {
    Point gap(u.size());
    for (std::size_t k = 0; k < u.size(); ++k) {
      const auto wrap = [&](Real z) { return lengths[k] == 0 ? z : std::remainder(z, lengths[k]); };
      gap[k] = wrap(wrap(u[k]) - wrap(v[k]));
    }
    return distance(gap, Point(u.size()));
  };
}

using Edges = std::array<std::array<double, 3>, 3>;

/// Tries every image up to `reach` cells away along each edge.
inline Distance in_triclinic_box(const Distance& distance, const Edges& edges, int reach) {
  return [=](const Point& u, const Point& v) {
    Point shortest(3);
    Real least = std::numeric_limits<Real>::infinity();
    for (int a = -reach; a <= reach; ++a) {
      for (int b = -reach; b <= reach; ++b) {
        for (int c = -reach; c <= reach; ++c) {
          std::array<Real, 3> gap{};
          for (int k = 0; k < 3; ++k) {
            gap[k] = (u[k] - v[k]) -
                     (Real(a) * edges[0][k] + Real(b) * edges[1][k] + Real(c) * edges[2][k]);
          }
          const Real square = gap[0] * gap[0] + gap[1] * gap[1] + gap[2] * gap[2];
          if (square < least) {
            least = square;
            shortest.assign(gap.begin(), gap.end());
          }
        }
      }
    }
    return distance(shortest, Point(3));
  };
}

}  // namespace reference
