// The tiles and thresholds, chosen by measurement. docs/performance.md names the machines; the rows
// are those of perf_tests/cases/.
#pragma once

#include <metrikos/detail/backend/packet.hpp>
#include <metrikos/detail/filter/integers.hpp>
#include <metrikos/detail/filter/products.hpp>
#include <metrikos/detail/pairs/tile.hpp>
#include <metrikos/detail/products/multiply.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail::tuning {

/// How many values of T fill a GPU's widest load.
template <class T>
inline constexpr int gpu_lanes = 16 / int(sizeof(T));

/// The GPU's usual tile: 256 bytes of states per thread, with four teams on a multiprocessor.
/// Manhattan at 8192² × 128 takes 3% longer with teams of 256, and no less with a deeper unroll.
template <class T, int Columns>
using DeepGpuTile =
    Tile<Side<8, 8, 8, gpu_lanes<T>>, Side<16, Columns, Columns, gpu_lanes<T>>, 16, 4, 4>;

template <class T, std::size_t StateBytes>
inline constexpr int tile_columns = StateBytes <= 4 && sizeof(T) == 4 ? 8 : 4;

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

/// The tensor cores' tiles. Half the side costs floats 10% at 128 coordinates, and twice the side
/// costs doubles 20%, because one team cannot hide its own stores.
template <class T>
using GpuProductTile =
    std::conditional_t<is_split<T>, ProductTile<WarpAtom<T>, 8, 2, 2, 2, 2, 2, 4>,
                       ProductTile<WarpAtom<T>, 4, 2, 1, 4, 2, 4, 4>>;

struct Products {
  Index pack_warps;       // At most, in a team.
  Index cached_bytes;     // A larger y is swept several rows of tiles at a time.
  Index least_sampled;    // With so many tiles, a sample of them goes first...
  Index unsampled_depth;  // ...unless they have so many floats that giving up costs little beside.
  Index fallback_teams;   // They share the tiles that gave up.
};

inline constexpr Products gpu_products{16, 16 << 20, 2048, 96, 4224};

/// Tensor cores take problems with at least so many points on each side, coordinates, and both.
inline constexpr Index least_product_points = 96;
inline constexpr Index least_product_depth = 24;
inline constexpr double least_product_work = 4e8;

/// With so few pairs, rows of this length or more are split between teams.
inline constexpr Index most_split_pairs = 1 << 18;
inline constexpr Index shortest_split_row = 512;

/// Threads on their own beat tiles in a batch of problems with at most so many pairs...
constexpr Index most_untiled_pairs(Index d, bool on_host) { return d <= 8 && !on_host ? 400 : 100; }

/// ...or, if the batch's axis is the contiguous one, with at most so many coordinates.
inline constexpr Index deepest_untiled_pair = 24;

/// squareform's tiles, as large as scratch allows, and the GPU threads that share one.
template <class T>
inline constexpr int triangle_side = sizeof(T) == 8 ? 64 : 88;
inline constexpr int triangle_team = 256;

/// paired_distances gives a thread to each row up to the first length, and splits any past the
/// second.
inline constexpr Index deepest_untiled_row = 8;
inline constexpr Index longest_unsplit_pair = 4096;

/// Eight vectors of states keep two multiply-add units busy, and fit AVX2's sixteen registers.
template <class T, int Lanes = host_vector_bytes / int(sizeof(T))>
using HostTile = Tile<Side<1, 120, 4, 4>, Side<1, 512 / int(sizeof(T)), 2 * Lanes, Lanes>, 64>;

/// A host's tiles start at multiples of so many rows, which suits the blocks of products too.
inline constexpr Index host_row_step = 12;

/// Fewer terms than this take less time than waking a thread for them.
inline constexpr double least_shared_pair_work = 1e5;

/// A host multiplies problems with at least so many points on each side, coordinates, and pairs...
inline constexpr Index least_host_product_points = 64;
inline constexpr Index least_host_product_depth = 24;
inline constexpr Index least_host_product_pairs = 1 << 15;

/// ...unless more than this share of the pairs of long rows would be measured again.
inline constexpr double most_doubtful_share = 0.1;

/// A user's large states would make HostTile overflow a host's caches.
using SmallHostTile = Tile<Side<1, 16, 2, 2>, Side<1, 16, 4, 4>, 64>;

template <class T, std::size_t StateBytes>
using HostTileFor = std::conditional_t<StateBytes <= 2 * sizeof(T), HostTile<T>, SmallHostTile>;

/// For a few rows against many: a thread for each of those, which are staged 128 bytes at a time.
template <class T>
using ThinGpuTile = Tile<Side<1, int(sizeof(T)), int(sizeof(T)), gpu_lanes<T>>, Side<128, 1, 1, 1>,
                         128 / int(sizeof(T)), 6, 128 / int(sizeof(T))>;

inline constexpr Index most_thin_rows = 12;
inline constexpr Index least_thin_columns = 4096;
inline constexpr Index least_thin_depth = 16;

/// Against so many rows, a few that are short, strided or costly need no tile.
inline constexpr Index least_untiled_columns = 1 << 15;

constexpr Index most_untiled_rows(Index d, bool has_long_step) {
  return has_long_step ? 16 : d < least_thin_depth ? 8 : 4;
}

/// An output whose contiguous side is this short is filled along its other one.
constexpr Index most_narrow_columns(bool has_long_step) { return has_long_step ? 12 : 6; }

/// Two teams of 128 × 128 hide each other's waits: one of 256 × 128 takes 40% longer.
using GpuFilterTile = FilterTile<WarpAtom<float>, 2, 2, 4, 4, 2, 2, 2, 192>;

using HostFilterTile = IntegerFilterTile<96, 192>;

/// The searches' numbers are values, so that tests can shrink them. See neighbors.csv and
/// particles.csv.
struct Search {
  // The memory for a block of queries: the first, plus four times the inputs up to the second.
  Index list_bytes = 160 << 20;
  Index further_list_bytes = 1 << 30;
  double room = 1;                 // The share of its safe length that a list gets.
  Index filtered_capacity = 1024;  // At least, for the list of a query with a radius.
  Index graph_entries = 1 << 21;   // So many are sorted at a time.

  // Listing a candidate costs as much as so many coordinates. That sets the sizes of the samples.
  double candidate_cost = 400;
  double filtered_candidate_cost = 30000;
  double largest_ratio = 400;
  Index least_sample = 128;
  Index unsampled_pairs = 1 << 18;  // A small search takes larger first samples, to save launches.

  // Sorting so many candidates takes as long as a lone squad takes for each that it selects.
  double sorted_per_selected = 100;

  // A squad measures all the points for its query if they, or their coordinates, are so few.
  Index most_scanned_points = 32;
  double most_scanned_work = 4096;
  Index busy_threads = 1 << 15;  // With so many queries, small squads fill the GPU.

  // With so many queries for each thread, a host keeps up to so many neighbours in a heap.
  Index heaps_per_thread = 64;
  Index longest_heap = 128;

  // Which kernel measures the pairs on a GPU, and with how many teams if there may be no queries.
  Index most_untiled_points = 8;
  double most_untiled_work = 2e7;
  Index most_thin_queries = 24;
  Index most_teams = 1 << 30;
  Index idle_teams = 4224;

  // What repays the filter. Its teams' runs are short enough to make so many of them.
  Index least_filtered_queries = 16;
  Index least_prepared_queries = 8;  // If an index has rounded the points.
  Index least_filtered_points = 96;
  Index least_filtered_depth = 4;
  double least_filtered_work = 3e8;
  Index least_filter_teams = 2112;

  // What repays a tree.
  Index least_tree_points = 256;
  Index least_tree_queries = 256;
  double least_tree_pairs = 1e8;
  Index tree_points_per_neighbor = 32;

  Index tree_warps = 4096;  // Fewer queries are spread over so many, since they lie far apart.
  Index warp_heap_bytes = 10 << 10;  // With larger heaps, a warp takes fewer queries.
  Index largest_heap_bytes = 30 << 10;
  Index tree_patience = 64;  // In points visited, for each neighbour.
  Index tree_leftovers = 4096;

  // Sums over pairs measure each one alone. With few queries, each is shared between threads.
  double untiled_pair_cost = 8;
  Index pair_shares = 1 << 18;
  Index least_share = 64;
  Index most_parts = 16384;
};

/// The numbers above are a GPU's. Searches are exact, so only `pair_shares` can change a bit.
template <class Space>
Search search_on([[maybe_unused]] const Space& space) {
  Search numbers;
  if constexpr (is_host_space<Space>) {
    numbers.candidate_cost = 1500;
    numbers.filtered_candidate_cost = 6000;
    numbers.least_sample = 32;
    numbers.unsampled_pairs = 0;
    numbers.most_scanned_points = 8;
    numbers.most_scanned_work = 0;
    numbers.least_filtered_queries = 48;
    numbers.least_prepared_queries = 1;
    numbers.least_filtered_points = 512;
    numbers.least_filtered_work = 1e7;
    numbers.least_filter_teams = 8 * Index{space.concurrency()};
    numbers.least_tree_pairs = 1e6;
    numbers.pair_shares = 256;
  }
  return numbers;
}

/// A histogram's team counts so many bins in scratch.
inline constexpr Index most_shared_bins = 4096;

/// The reduce engine's numbers are values, so that tests can shrink them.
struct Reduce {
  int team_size;                  // At most.
  Index scratch_bytes;            // A team may use so much.
  Index split_blocks;             // With fewer blocks than this, outputs are split...
  Index least_split_items;        // ...as long as each lane keeps this many items.
  Index busy_threads = 1;         // Enough to fill the GPU.
  Index thread_bytes = 1;         // Once it is full, a thread's share of a tile in scratch.
  Index lane_tiles = 1;           // And the tiles that a lane aims to take.
  Index least_row_lanes = 1;      // So that a tile holds long stretches of its rows.
  Index longest_uncut_call = 0;   // Segments over so few rows take one launch, however uneven.
  Index short_run_percent = 100;  // Of thread_bytes: the longest row that one thread takes whole.
};

/// On the H100, 792 blocks are whole waves at two, three or six teams to a multiprocessor. See the
/// rows of reduce_sweep.csv.
inline constexpr Reduce gpu_reduce{256, 34 << 10, 792, 64, 1 << 17, 192, 3, 4, 2048, 540};

/// Past this many items, one thread for each row cannot keep up: rows of 1000 bytes lose 5 to 10%.
inline constexpr Index longest_short_run = 600;

/// The threads that copy one row of a tile: a cache line's worth.
inline constexpr int row_copy_lanes = 8;

/// Nothing here may depend on the number of threads, or the bits would.
inline constexpr Reduce host_reduce{1, 1 << 20, 256, 1 << 14};

template <class Space>
inline constexpr Reduce reduce_on = is_host_space<Space> ? host_reduce : gpu_reduce;

/// A host reduces so many items in less time than it takes to wake threads.
inline constexpr Index most_unshared_items = 1 << 14;

/// The outputs of segments that a host thread takes at a time.
inline constexpr int host_segment_block = 64;

/// On a GPU, a covariance's products come from the reduce engine up to the first width, from the
/// vendor's GEMM from the second, and otherwise from the pairs engine.
inline constexpr Index widest_reduced_covariance = 8;
inline constexpr Index narrowest_gemm_covariance = 24;

/// The cells in a launch, each of which needs room on two lists.
inline constexpr Index cell_block = 1 << 23;

/// A thread leaves a cell to a team once it has looked at so many stretches of it.
inline constexpr int stretches_for_a_thread = 96;

/// The map engine's tiles, for inputs whose layout crosses the output's. See Itinerary.
struct Map {
  Index narrowest_tiled_row;
  int tile_rows_log2;
  int tile_stints_log2;
  int burst_log2;
  Index lead_stints = 0;
};

inline constexpr Map gpu_map{32, 6, 4, 2, 1 << 16};
inline constexpr Map host_map{256, 5, 0, 0};

}  // namespace metrikos::detail::tuning
METRIKOS_IEEE_END
