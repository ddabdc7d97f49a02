#include <metrikos/detail/spatial/chart.hpp>

#include "../metrics/triples.hpp"

namespace metrikos::detail {
namespace {

using namespace triples;

// For an open direction: at right angles to the `count` unit vectors before it.
Triple normal_to(const Triple* axes, int count) {
  if (count == 0) return {1, 0, 0};
  if (count == 2) return cross(axes[0], axes[1]);
  return cross(axes[0], std::fabs(axes[0][0]) < 0.5 ? Triple{1, 0, 0} : Triple{0, 1, 0});
}

}  // namespace

// Along the normal of each pair of faces, the lattice repeats with the box's height. Those normals
// are not at right angles, so they are shortened until they lengthen no vector (Gershgorin).
Unfolding Unfolding::of_skewed(const TriclinicLattice& lattice) {
  Unfolding unfolding;
  unfolding.is_skewed = true;
  unfolding.lattice = lattice;
  Triple* const axes = unfolding.axes;
  for (int k = 0; k < 3; ++k) {
    const Triple normal = length(lattice.dual[k]) > 0 ? lattice.dual[k] : normal_to(axes, k);
    axes[k] = scaled(normal, 1 / length(normal));
  }

  double stretch = 1;
  for (int k = 0; k < 3; ++k) {
    stretch = std::max(stretch, 1 + std::fabs(dot(axes[k], axes[(k + 1) % 3])) +
                                    std::fabs(dot(axes[k], axes[(k + 2) % 3])));
  }
  const double shrink = 1 / std::sqrt(stretch);
  for (int k = 0; k < 3; ++k) {
    axes[k] = scaled(axes[k], shrink);
    if (length(lattice.dual[k]) > 0)
      unfolding.box.half_lengths[k] = shrink / length(lattice.dual[k]) / 2;
  }
  return unfolding;
}

}  // namespace metrikos::detail
