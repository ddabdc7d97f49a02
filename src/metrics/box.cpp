#include <algorithm>
#include <cmath>
#include <vector>

#include <metrikos/core/checks.hpp>
#include <metrikos/metrics/box.hpp>

#include "triples.hpp"

namespace metrikos {
namespace {

using detail::TriclinicLattice;
using namespace triples;

// Beyond these, products of lengths leave double's range, or the lattice its precision.
constexpr double shortest_edge = 1e-50;
constexpr double longest_edge = 1e50;
constexpr double largest_aspect_ratio = 1e12;
constexpr double flattest_cell = 1e-6;

// A lattice vector in two parts, so that reducing the basis adds no rounding error to speak of.
struct SplitEdge {
  Triple coarse;
  Triple fine;
  double grid;

  Triple whole() const { return add_multiple(coarse, 1, fine); }
  double square() const { return dot(whole(), whole()); }

  SplitEdge plus(double times, const SplitEdge& other) const {
    SplitEdge sum{add_multiple(coarse, times, other.coarse), {}, other.grid};
    for (int k = 0; k < 3; ++k) {  // What outgrows the fine part moves to the coarse one.
      const double carry = std::rint((fine[k] + times * other.fine[k]) / sum.grid) * sum.grid;
      sum.coarse[k] += carry;
      sum.fine[k] = std::fma(times, other.fine[k], -carry) + fine[k];
    }
    return sum;
  }
};

SplitEdge split(const Triple& edge, double grid) {
  Triple coarse;
  for (int k = 0; k < 3; ++k) coarse[k] = std::rint(edge[k] / grid) * grid;
  return {coarse, add_multiple(edge, -1, coarse), grid};
}

// The reciprocal vectors of up to three independent edges, within the space that those span.
std::array<Triple, 3> dual_basis(const std::vector<SplitEdge>& edges) {
  std::array<Triple, 3> dual{};
  if (edges.size() == 1) dual[0] = scaled(edges[0].whole(), 1 / edges[0].square());
  if (edges.size() < 2) return dual;

  const Triple a = edges[0].whole();
  const Triple b = edges[1].whole();
  const Triple normal = cross(a, b);
  const Triple c = edges.size() == 3 ? edges[2].whole() : scaled(normal, 1 / length(normal));
  const double volume = dot(normal, c);
  dual[0] = scaled(cross(b, c), 1 / volume);
  dual[1] = scaled(cross(c, a), 1 / volume);
  if (edges.size() == 3) dual[2] = scaled(normal, 1 / volume);
  return dual;
}

// `edge` less the closest vector of the lattice of `shorter`, a reduced basis of one or two edges.
SplitEdge shortest_translate(const SplitEdge& edge, const std::vector<SplitEdge>& shorter) {
  const std::array<Triple, 3> dual = dual_basis(shorter);
  SplitEdge rounded = edge;
  for (std::size_t i = 0; i < shorter.size(); ++i) {
    rounded = rounded.plus(-std::rint(dot(dual[i], edge.whole())), shorter[i]);
  }
  SplitEdge best = rounded;
  for (const double first : {-1, 0, 1}) {
    for (const double last : {-1, 0, 1}) {
      const SplitEdge tried = rounded.plus(first, shorter.front()).plus(last, shorter.back());
      // Comparing through the difference keeps a short step from a long edge visible.
      const Triple step = tried.plus(-1, best).whole();
      if (2 * dot(step, best.whole()) + dot(step, step) < 0) best = tried;
    }
  }
  return best;
}

// The greedy reduction, which is Minkowski's in up to three dimensions.
std::vector<SplitEdge> reduced(std::vector<SplitEdge> edges) {
  while (edges.size() > 1) {
    std::sort(edges.begin(), edges.end(),
              [](const SplitEdge& a, const SplitEdge& b) { return a.square() < b.square(); });
    const SplitEdge longest = edges.back();
    edges.pop_back();
    edges = reduced(edges);
    const double to_beat = edges.back().square();
    edges.push_back(shortest_translate(longest, edges));
    if (edges.back().square() >= to_beat) break;
  }
  return edges;
}

double p_norm(const Triple& vector, double p) {
  if (p == 2) return length(vector);
  const double largest =
      std::max({std::fabs(vector[0]), std::fabs(vector[1]), std::fabs(vector[2])});
  double sum = 0;
  for (int k = 0; k < 3; ++k) sum += std::pow(std::fabs(vector[k]) / largest, p);
  return largest * std::pow(sum, 1 / p);
}

std::vector<SplitEdge> checked_edges(const std::array<Triple, 3>& vectors) {
  const detail::Checks checks("Box::triclinic");
  const double longest = std::max({length(vectors[0]), length(vectors[1]), length(vectors[2])});

  std::vector<SplitEdge> edges;
  for (int i = 0; i < 3; ++i) {
    const double size = length(vectors[i]);
    if (size == 0) continue;
    checks.require(shortest_edge <= size && size <= longest_edge, "edge ", "abc"[i], " has length ",
                   size, ", but must be zero or between ", shortest_edge, " and ", longest_edge);
    if (std::isfinite(longest)) {
      checks.require(longest <= largest_aspect_ratio * size, "edge ", "abc"[i], " is over ",
                     largest_aspect_ratio, " times shorter than another; a zero edge is open");
      edges.push_back(split(vectors[i], std::ldexp(1.0, std::ilogb(longest) - 25)));
    }
  }

  const std::array<Triple, 3> dual = dual_basis(edges);
  for (std::size_t i = 0; i < edges.size(); ++i) {
    const double height_over_length = 1 / (length(dual[i]) * length(edges[i].whole()));
    checks.require(height_over_length >= flattest_cell,
                   "the box is too skewed for a true minimum image: an edge is within ",
                   flattest_cell, " radians of the line or plane of the others");
  }
  return edges;
}

}  // namespace

double Box::widest_ball(double p, const Triple& scales) const {
  double widest = detail::Float<double>::infinity;
  if (!lattice_.is_triclinic) {
    for (int k = 0; k < 3; ++k) {
      if (scales[k] > 0)
        widest = std::min(widest, 2 * lattice_.rectangular.half_lengths[k] * scales[k]);
    }
    return widest;
  }
  // The faces of the cell of minimum images bisect the steps of the reduced basis. Along a step, a
  // ball reaches its radius times that step's dual norm.
  const TriclinicLattice& cell = lattice_.triclinic;
  for (int step = 0; step < TriclinicLattice::steps; ++step) {
    Triple vector{0, 0, 0};
    for (int axis = 0; axis < 3; ++axis)
      vector = add_multiple(vector, TriclinicLattice::digit(step, axis),
                            add_multiple(cell.coarse[axis], 1, cell.fine[axis]));
    const double size = length(vector);
    for (int k = 0; k < 3; ++k) vector[k] = scales[k] > 0 ? vector[k] / scales[k] : 0;
    if (length(vector) > 0)
      widest = std::min(widest, size * (size / p_norm(vector, 1 / (1 - 1 / p))));
  }
  return widest;
}

Box::Lattice Box::rectangular_lattice(const std::array<double, 3>& lengths) {
  detail::RectangularLattice lattice{};
  for (int axis = 0; axis < 3; ++axis) {
    const double length = lengths[axis];
    detail::Checks("Box").require(length == 0 || (length > 0 && std::isnormal(length / 2)),
                                  "length ", axis, " is ", length,
                                  ", but must be positive and finite, or 0 for an open axis");
    lattice.half_lengths[axis] = length == 0 ? detail::Float<double>::infinity : length / 2;
  }
  return {false, lattice, {}};
}

Box::Lattice Box::triclinic_lattice(const std::array<Triple, 3>& edges) {
  const std::vector<SplitEdge> basis = reduced(checked_edges(edges));
  const std::array<Triple, 3> dual = dual_basis(basis);

  TriclinicLattice lattice{};
  for (std::size_t axis = 0; axis < basis.size(); ++axis) {
    lattice.coarse[axis] = basis[axis].coarse;
    lattice.fine[axis] = basis[axis].fine;
    lattice.dual[axis] = dual[axis];
  }
  for (int step = 0; step < TriclinicLattice::steps; ++step) {
    SplitEdge sum{};
    for (std::size_t axis = 0; axis < basis.size(); ++axis) {
      sum = sum.plus(TriclinicLattice::digit(step, int(axis)), basis[axis]);
    }
    lattice.half_square_of[step] = sum.square() / 2;
  }
  return {true, {}, lattice};
}

}  // namespace metrikos
