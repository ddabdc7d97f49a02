// A short run of a Lennard-Jones liquid in a periodic box, in reduced units.
//
// usage: lennard_jones [RDF.csv]
#include <cmath>
#include <cstdio>
#include <fstream>

#include <Kokkos_Random.hpp>

#include <metrikos/metrikos.hpp>

constexpr int cells = 6;
constexpr int atoms = 4 * cells * cells * cells;
constexpr double density = 0.8442;
constexpr double cutoff = 2.5;
constexpr double skin = 0.5;  // More than any two atoms close in between lists.
constexpr double time_step = 0.004;
constexpr int bins = 120;

using Vectors = Kokkos::View<double* [3]>;
using Terms = Kokkos::View<double* [4]>;

/// The force on atom i, and its half of the energy, which is shifted to be 0 at the cutoff.
struct LennardJones {
  KOKKOS_FUNCTION Kokkos::Array<double, 4> operator()(double r, int /*i*/, int /*j*/,
                                                      const Kokkos::Array<double, 3>& gap) const {
    const double push = 24 * sixth(r) * (2 * sixth(r) - 1) / (r * r);
    return {push * gap[0], push * gap[1], push * gap[2], (energy(r) - energy(cutoff)) / 2};
  }

  static KOKKOS_FUNCTION double sixth(double r) { return 1 / (r * r * r * r * r * r); }
  static KOKKOS_FUNCTION double energy(double r) { return 4 * sixth(r) * (sixth(r) - 1); }
};

Vectors face_centred_crystal(double side) {
  Vectors positions("positions", atoms);
  Kokkos::parallel_for(
      "crystal", atoms, KOKKOS_LAMBDA(int i) {
        for (int k = 0, cell = i / 4; k < 3; ++k, cell /= cells)
          positions(i, k) = (cell % cells + (i % 4 != 3 && i % 4 != k ? 0.5 : 0)) * side / cells;
      });
  return positions;
}

/// Half a step of the velocities, and then `drift` of the positions, which may leave the box.
void advance(const Vectors& positions, const Vectors& velocities, const Terms& terms,
             double drift) {
  Kokkos::parallel_for(
      "advance", atoms, KOKKOS_LAMBDA(int i) {
        for (int k = 0; k < 3; ++k) {
          velocities(i, k) += terms(i, k) * time_step / 2;
          positions(i, k) += velocities(i, k) * drift;
        }
      });
}

int main(int argc, char** argv) try {
  using namespace metrikos;
  const Kokkos::ScopeGuard kokkos(argc, argv);
  const Context context;
  const double side = std::cbrt(atoms / density);
  const Periodic metric{Euclidean{}, Box{side, side, side}};

  const Vectors positions = face_centred_crystal(side);
  const Vectors velocities("velocities", atoms);
  Kokkos::fill_random(velocities, Kokkos::Random_XorShift64_Pool<>(1), -2.4, 2.4);

  const Terms terms("terms", atoms);
  NeighborGraph<double> neighbors;
  const auto find_forces = [&](int step) {
    if (step % 10 == 0) radius_graph(context, positions, cutoff + skin, neighbors, metric);
    reduce_pairs(context, positions, positions, terms, LennardJones{}, Sum{}, metric,
                 Among{neighbors}, Within{cutoff});
  };

  const Kokkos::View<double*, Kokkos::HostSpace> edges("edges", bins + 1);
  for (int edge = 0; edge <= bins; ++edge) edges(edge) = 4.0 * edge / bins;
  const Kokkos::View<std::int64_t*> counts("counts", bins);
  const Kokkos::View<std::int64_t*> all_counts("all counts", bins);
  Summary temperature;
  Summary energy;

  find_forces(0);
  for (int step = 1; step <= 800; ++step) {
    advance(positions, velocities, terms, time_step);
    find_forces(step);
    advance(positions, velocities, terms, 0);
    if (step <= 400 || step % 10 != 0) continue;  // The crystal has to melt first.

    const double kinetic = std::pow(reduce(context, velocities, Norm{}), 2) / 2 / atoms;
    temperature.add(2 * kinetic / 3);
    energy.add(kinetic + reduce(context, Kokkos::subview(terms, Kokkos::ALL, 3), Mean{}));
    pair_histogram(context, positions, edges, counts, metric);
    transform(context, all_counts, counts, all_counts, Add{});
  }
  std::printf("temperature %.3f ± %.3f, energy per atom %.4f ± %.5f\n", temperature.mean(),
              temperature.stddev(), energy.mean(), energy.stddev());
  if (argc < 2) return 0;

  // g(r) is the count over that of an ideal gas.
  const auto found = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), all_counts);
  std::ofstream file(argv[1]);
  for (int bin = 0; bin < bins; ++bin) {
    const double shell = 4 * M_PI / 3 * (std::pow(edges(bin + 1), 3) - std::pow(edges(bin), 3));
    const double ideal = energy.count() * shell * density * (atoms - 1) / 2;
    file << (edges(bin) + edges(bin + 1)) / 2 << ',' << double(found(bin)) / ideal << '\n';
  }
  if (!file.flush()) throw std::runtime_error(std::string("cannot write ") + argv[1]);
} catch (const std::exception& error) {
  std::fprintf(stderr, "lennard_jones: %s\n", error.what());
  return 1;
}
