#pragma once

#include <array>
#include <iterator>
#include <type_traits>

#include <metrikos/core/checks.hpp>
#include <metrikos/metrics/lattices.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos {

/// The cell of a periodic domain. A bad one throws std::invalid_argument when it is made.
class Box {
 public:
  /// A rectangular box, with one length per coordinate. A length of 0 leaves that axis open.
  template <
      class... Lengths,
      std::enable_if_t<(sizeof...(Lengths) > 0) && (std::is_arithmetic_v<Lengths> && ...), int> = 0>
  explicit Box(Lengths... lengths)
      : Box(sizeof...(Lengths), rectangular_lattice({double(lengths)...})) {
    static_assert(sizeof...(Lengths) <= 3, "metrikos::Box: pass one, two or three lengths");
  }

  /// An edge vector: three numbers in braces, or any array or container of three.
  struct Edge {
    template <class X, class Y, class Z>
    Edge(X x, Y y, Z z) : vector{double(x), double(y), double(z)} {}

    template <class Array, class = decltype(std::size(std::declval<const Array&>()))>
    Edge(const Array& array) : vector{} {
      detail::Checks("Box::triclinic")
          .require(std::size(array) == 3, "an edge has ", std::size(array), " components, not 3");
      for (int k = 0; k < 3; ++k) vector[k] = double(array[k]);
    }

    detail::Triple vector;
  };

  /// A box with edge vectors a, b and c. A zero one leaves the direction normal to the others open.
  static Box triclinic(const Edge& a, const Edge& b, const Edge& c) {
    return Box(3, triclinic_lattice({a.vector, b.vector, c.vector}));
  }

  /// The number of coordinates that points in this box have.
  METRIKOS_INLINE int dimensions() const { return dimensions_; }

  /// The diameter of the widest ball of the p-norm, for p ≥ 2, in which every gap is its own
  /// minimum image. The norm multiplies each coordinate by its scale, and ignores one whose scale
  /// is 0. With the defaults, it is the length of the shortest lattice vector.
  double widest_ball(double p = 2, const detail::Triple& scales = {1, 1, 1}) const;

  struct Lattice {
    bool is_triclinic;
    detail::RectangularLattice rectangular;
    detail::TriclinicLattice triclinic;
  };

  /// The form that kernels use.
  METRIKOS_INLINE const Lattice& lattice() const { return lattice_; }

 private:
  Box(int dimensions, const Lattice& lattice) : dimensions_(dimensions), lattice_(lattice) {}

  static Lattice rectangular_lattice(const std::array<double, 3>& lengths);
  static Lattice triclinic_lattice(const std::array<detail::Triple, 3>& edges);

  int dimensions_;
  Lattice lattice_;
};

}  // namespace metrikos
METRIKOS_IEEE_END
