// Every number that was chosen by measurement. docs/performance.md names the machines; the rows
// are those of perf_tests/cases/.
#pragma once

#include <metrikos/detail/backend/packet.hpp>
#include <metrikos/detail/pairs/tile.hpp>

namespace metrikos::detail::tuning {

/// How many values of T fill a GPU's widest load.
template <class T>
inline constexpr int gpu_lanes = 16 / int(sizeof(T));

/// The GPU's usual tile: 256 bytes of states per thread, with four teams on a multiprocessor.
/// Manhattan at 8192² × 128 takes 3% longer with teams of 256, and no less with a deeper unroll.
template <class T, int Columns>
using DeepGpuTile =
    Tile<Side<8, 8, 8, gpu_lanes<T>>, Side<16, Columns, Columns, gpu_lanes<T>>, 16, 4, 4>;

/// For so few coordinates that stores are the limit: a warp writes one run of a row. That saves 3%
/// at 16384² × 3, and 10% when the output's rows are not aligned.
template <class T, int Columns>
using ShallowGpuTile =
    Tile<Side<4, 8, 8, gpu_lanes<T>>, Side<32, Columns, Columns, gpu_lanes<T>>, 4, 4>;

/// For problems too small or too thin for the tiles above, and formulas too long or too large.
template <class T>
using SmallGpuTile = Tile<Side<8, 4, 4, gpu_lanes<T>>, Side<8, 4, 4, gpu_lanes<T>>, 16, 8, 4>;

/// A periodic gap takes many registers. Rectangular boxes are 16% slower with half the pairs.
template <class T>
using PeriodicGpuTile = Tile<Side<8, 8, 8, 1>, Side<32, 4, 4, 1>, 1, sizeof(T) == 4 ? 3 : 2>;

/// For triclinic boxes, and periodic formulas with long steps.
using SmallPeriodicGpuTile = Tile<Side<4, 4, 4, 1>, Side<32, 2, 2, 1>, 1, 6>;

/// A large tile runs if it starts this many threads for each that the GPU can hold...
inline constexpr double least_occupancy = 0.1;

/// ...and if this share of its pairs is real.
inline constexpr double least_fill = 0.6;

/// Eight vectors of states keep two multiply-add units busy, and fit AVX2's sixteen registers.
template <class T, int Lanes = host_vector_bytes / int(sizeof(T))>
using HostTile = Tile<Side<1, 128, 4, 4>, Side<1, 512 / int(sizeof(T)), 2 * Lanes, Lanes>, 64>;

/// A user's large states would make HostTile overflow a thread's stack.
using SmallHostTile = Tile<Side<1, 16, 2, 2>, Side<1, 16, 4, 4>, 64>;

}  // namespace metrikos::detail::tuning
