#pragma once

#include <array>
#include <type_traits>
#include <variant>

#include <metrikos/metrics/lattices.hpp>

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

  /// A box with edge vectors a, b and c: braced lists, or arrays of three numbers. A zero vector
  /// leaves the direction normal to the others open.
  template <class Edge = std::array<double, 3>>
  static Box triclinic(const Edge& a, const Edge& b, const Edge& c) {
    const auto triple = [](const Edge& edge) {
      return detail::Triple{double(edge[0]), double(edge[1]), double(edge[2])};
    };
    return Box(3, triclinic_lattice({triple(a), triple(b), triple(c)}));
  }

  /// The number of coordinates that points in this box have.
  int dimensions() const { return dimensions_; }

  using Lattice = std::variant<detail::RectangularLattice, detail::TriclinicLattice>;

  /// The form that kernels use.
  const Lattice& lattice() const { return lattice_; }

 private:
  Box(int dimensions, const Lattice& lattice) : dimensions_(dimensions), lattice_(lattice) {}

  static Lattice rectangular_lattice(const std::array<double, 3>& lengths);
  static Lattice triclinic_lattice(const std::array<detail::Triple, 3>& edges);

  int dimensions_;
  Lattice lattice_;
};

}  // namespace metrikos
