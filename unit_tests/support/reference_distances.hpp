// Each metric's definition, written plainly in long double. The benchmark uses these too.
#pragma once

#include <algorithm>
#include <array>
#include <bitset>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <numeric>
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

inline Distance cosine(bool centred, const Point& weights = {}) {
  return [=](Point u, Point v) {
    const auto dot = [&](const Point& a, const Point& b) {
      Real sum = 0;
      for (std::size_t k = 0; k < a.size(); ++k) sum += weight_at(weights, k) * a[k] * b[k];
      return sum;
    };
    const Point ones(u.size(), 1);
    for (int pass = 0; centred && pass < 2; ++pass) {  // The second takes what the first rounded.
      for (Point* point : {&u, &v}) {
        const Real mean = dot(*point, ones) / dot(ones, ones);
        for (Real& value : *point) value -= mean;
      }
    }
    return u == v && dot(u, u) > 0 && std::isfinite(dot(u, u))
               ? 0
               : 1 - dot(u, v) / std::sqrt(dot(u, u) * dot(v, v));
  };
}

/// Σ part(u, v) / Σ total(u, v), or 0 if there is no part.
template <class Part, class Total>
Distance ratio(Part part, Total total, const Point& weights) {
  return [=](const Point& u, const Point& v) {
    Real parts = 0;
    Real totals = 0;
    for (std::size_t k = 0; k < u.size(); ++k) {
      parts += weight_at(weights, k) * part(u[k], v[k]);
      totals += weight_at(weights, k) * total(u[k], v[k]);
    }
    return parts == 0 ? 0 : parts / totals;
  };
}

inline Distance jaccard(const Point& weights = {}) {
  return ratio([](Real u, Real v) { return (u != 0) != (v != 0); },
               [](Real u, Real v) { return u != 0 || v != 0; }, weights);
}

inline Distance bray_curtis(const Point& weights = {}) {
  return ratio([](Real u, Real v) { return std::fabs(u - v); },
               [](Real u, Real v) { return std::fabs(u + v); }, weights);
}

inline Distance canberra(const Point& weights = {}) {
  return [=](const Point& u, const Point& v) {
    Real sum = 0;
    for (std::size_t k = 0; k < u.size(); ++k) {
      const Real size = std::fabs(u[k]) + std::fabs(v[k]);
      if (size != 0) sum += weight_at(weights, k) * std::fabs(u[k] - v[k]) / size;
    }
    return sum;
  };
}

/// The divergence, whose root is the distance.
inline Real jensen_shannon_divergence(const Point& u, const Point& v) {
  const Real u_sum = std::accumulate(u.begin(), u.end(), Real(0));
  const Real v_sum = std::accumulate(v.begin(), v.end(), Real(0));
  Real sum = 0;
  for (std::size_t k = 0; k < u.size(); ++k) {
    const Real mean = (u[k] / u_sum + v[k] / v_sum) / 2;
    for (const Real share : {u[k] / u_sum, v[k] / v_sum})
      sum += share == 0 ? 0 : share * std::log(share / mean);
  }
  return sum / 2;
}

/// Vincenty's form, from the second place's position in the first one's frame.
inline Real haversine(const Point& u, const Point& v) {
  const Real east = v[1] - u[1];
  const Real versine = 2 * std::pow(std::sin(east / 2), 2);
  return std::atan2(std::hypot(std::cos(v[0]) * std::sin(east),
                               std::sin(v[0] - u[0]) + std::sin(u[0]) * std::cos(v[0]) * versine),
                    std::cos(v[0] - u[0]) - std::cos(u[0]) * std::cos(v[0]) * versine);
}

inline Real bit_hamming(const Point& u, const Point& v) {
  std::size_t count = 0;
  for (std::size_t k = 0; k < u.size(); ++k)
    count += std::bitset<64>(std::uint64_t(u[k]) ^ std::uint64_t(v[k])).count();
  return count;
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
