#pragma once

#include <cmath>

#include <metrikos/metrics/lattices.hpp>

namespace metrikos::triples {

using detail::dot;
using detail::Triple;

inline Triple add_multiple(const Triple& a, double times, const Triple& b) {
  return {a[0] + times * b[0], a[1] + times * b[1], a[2] + times * b[2]};
}

inline Triple scaled(const Triple& a, double factor) { return add_multiple({0, 0, 0}, factor, a); }

inline Triple cross(const Triple& a, const Triple& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

inline double length(const Triple& a) { return std::hypot(a[0], std::hypot(a[1], a[2])); }

}  // namespace metrikos::triples
