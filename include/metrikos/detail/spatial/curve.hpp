// Orders places along a Hilbert curve, on which any run of points is compact.
#pragma once

#include <cstdint>

#include <metrikos/detail/spatial/chart.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// A coordinate's cell, of 2^Bits. They are even in the bulk, and widen in the outer eighths, so
/// that outliers cost the bulk no resolution.
template <int Bits>
METRIKOS_INLINE std::uint32_t cell_of(float coordinate) {
  const float magnitude = std::fabs(coordinate);
  const float octaves = float(bits_of(magnitude) - bits_of(2.0F)) * 0x1p-23F;
  const float stretched = magnitude < 2 ? 0.375F * magnitude : 1 - 1 / (4 + 2 * octaves);
  const auto outward = std::uint32_t(stretched * float(1U << (Bits - 1)));
  return coordinate < 0 ? (1U << (Bits - 1)) - 1 - outward : (1U << (Bits - 1)) + outward;
}

/// The state machine is that of Hamilton and Rau-Chaplin (2008): at each level a corner and a
/// rotation say how the curve enters the cube.
template <int Axes>
struct HilbertCurve {
  static constexpr int bits = Axes == 3 ? 21 : 28;
  static constexpr unsigned corners = 1U << Axes;

  /// For a state and a corner: the next state, times `corners`, plus the corner's rank.
  struct Table {
    std::uint8_t steps[corners * Axes * corners];
  };

  static constexpr Table table() {
    const auto gray = [](unsigned rank) { return rank ^ rank >> 1; };
    const auto rotated = [](unsigned word, unsigned by) {
      return (word << by % Axes | word >> (Axes - by % Axes)) % corners;
    };
    Table built{};
    for (unsigned state = 0; state < corners * Axes; ++state) {
      const unsigned entry = state % corners;
      const unsigned turn = state / corners + 1;
      for (unsigned rank = 0; rank < corners; ++rank) {
        unsigned flipped = 0;
        for (unsigned rest = rank == 0 ? 0 : (rank - 1) | 1; rest % 2 == 1; rest /= 2) ++flipped;
        const unsigned next_entry = entry ^ rotated(rank == 0 ? 0 : gray((rank - 1) & ~1U), turn);
        const unsigned next = (turn + flipped) % Axes * corners + next_entry;
        built.steps[state * corners + (rotated(gray(rank), turn) ^ entry)] =
            std::uint8_t(next * corners + rank);
      }
    }
    return built;
  }

  static constexpr Table transitions = table();

  static METRIKOS_INLINE std::uint64_t key_of(const Spot& place) {
    static constexpr Table machine = transitions;
    std::uint32_t cells[Axes];
    METRIKOS_UNROLL
    for (int k = 0; k < Axes; ++k) cells[k] = cell_of<bits>(place.at[k]);
    std::uint64_t key = 0;
    unsigned step = 0;
    METRIKOS_UNROLL
    for (int level = bits - 1; level >= 0; --level) {
      unsigned corner = 0;
      METRIKOS_UNROLL
      for (int k = 0; k < Axes; ++k) corner |= (cells[k] >> level & 1) << k;
      step = machine.steps[step - step % corners + corner];
      key = key * corners + step % corners;
    }
    return key;
  }
};

inline int key_bits(Index d) { return d == 3 ? 63 : 28 * int(d); }

template <class T>
struct CurveKeysKernel {
  Matrix<const T> points;
  Unfolding unfolding;
  const Chart* chart;
  std::uint64_t* keys;
  std::int32_t* rows;

  KOKKOS_FUNCTION void operator()(Index i) const {
    const Spot place = chart->place_of(unfolding(points.row(i)));
    keys[i] = points.columns == 3   ? HilbertCurve<3>::key_of(place)
              : points.columns == 2 ? HilbertCurve<2>::key_of(place)
                                    : cell_of<28>(place.at[0]);
    rows[i] = std::int32_t(i);
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
