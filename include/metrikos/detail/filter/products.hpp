// Bounds the distances between a tile of queries and a run of tiles of points, with one
// half-precision product for each pair.
#pragma once

#include <metrikos/detail/backend/team.hpp>
#include <metrikos/detail/filter/halves.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

template <class Tile>
struct FilterKernel;

/// `Down` by `Across` warps each hold `Rows` by `Columns` groups of points. Scratch holds `Stages`
/// stages of `Steps` steps, and for each warp up to `Queued` hits on their way to the lists.
template <class AtomType, int Down, int Across, int Rows, int Columns, int Steps, int Stages,
          int Resident, int Queued>
struct FilterTile {
  using Atom = AtomType;
  using Kernel = FilterKernel<FilterTile>;
  template <class Word>
  using Round = RoundToHalves<Atom, Word>;

  static constexpr int rounded_together = Atom::points;
  static constexpr int warps_across = Across;
  static constexpr int rows = Rows;
  static constexpr int columns = Columns;
  static constexpr int row_groups = Down * Rows;
  static constexpr int column_groups = Across * Columns;
  static constexpr int queries = row_groups * Atom::points;
  static constexpr int points = column_groups * Atom::points;
  static constexpr int team_size = Down * Across * Atom::lanes;
  static constexpr int steps = Steps;
  static constexpr int stages = Stages;
  static constexpr int resident = Resident;
  static constexpr int queued = Queued;
  static constexpr int longest_run = 64;

  /// The threads that share a query, and the pairs that each has of it in a tile.
  static constexpr int lanes_per_query = Atom::depth / 4;
  static constexpr int threads_per_query = Across * lanes_per_query;
  static constexpr int pairs_per_query = points / threads_per_query;

  /// A thread's pairs, by query. Each pair of sums of an Atom belongs to one of two queries.
  struct Sums {
    float of[Rows][Columns * Atom::sums];

    METRIKOS_INLINE float& at(int query, int pair) {
      return of[query / 2][pair / 2 * 4 + query % 2 * 2 + pair % 2];
    }
  };

  struct Place {
    unsigned warp;
    unsigned lane;

    METRIKOS_INLINE int row_group(int row) const { return int(warp / Across) * Rows + row; }
    METRIKOS_INLINE int column_group(int column) const {
      return int(warp % Across) * Columns + column;
    }
    METRIKOS_INLINE int query(int own) const {
      return row_group(own / 2) * Atom::points + Atom::point_of(lane, own % 2);
    }
    METRIKOS_INLINE int point(int pair) const {
      return column_group(0) * Atom::points + pair / 2 * 2 * lanes_per_query +
             2 * int(lane % lanes_per_query) + pair % 2;
    }
  };
};

/// Streams fragments through scratch, from one tile of points on into the next.
template <class Tile>
class ProductStream {
  using Atom = typename Tile::Atom;
  using Share = Fragment<float>;

 public:
  struct Stage {
    Share x[Tile::steps * Tile::row_groups * Atom::lanes];
    Share y[Tile::steps * Tile::column_groups * Atom::lanes];
  };

  /// It reads `Tile::stages` stages past the last tile that is asked for.
  METRIKOS_INLINE ProductStream(Stage* stages, const Share* x, const Share* y, int steps,
                                typename Tile::Place place)
      : stages_(stages),
        rank_(Atom::pinned(place.warp * Atom::lanes + place.lane)),
        first_row_(Atom::pinned(place.row_group(0) * Atom::lanes + place.lane)),
        first_column_(Atom::pinned(place.column_group(0) * Atom::lanes + place.lane)),
        x_(x + rank_),
        y_(y + rank_),
        tile_stages_(steps / Tile::steps) {
    METRIKOS_UNROLL
    for (int number = 0; number < Tile::stages; ++number) start_loading(stages_[number]);
  }

  template <class Team>
  METRIKOS_INLINE void start(const Team& team) {
    finish_copies<Tile::stages - 1>(team);
    row_ = x_share(stages_[0], 0, 0);
    METRIKOS_UNROLL
    for (int c = 0; c < Tile::columns; ++c) columns_[c] = y_share(stages_[0], 0, c);
  }

  template <class Team>
  METRIKOS_INLINE void add_next_tile(const Team& team, typename Tile::Sums& sums) {
    METRIKOS_DEVICE_UNROLL(1)
    for (int number = 0; number < tile_stages_; ++number) {
      Stage& stage = stages_[current_];
      current_ = current_ + 1 == Tile::stages ? 0 : current_ + 1;
      METRIKOS_UNROLL
      for (int turn = 0; turn < Tile::steps * Tile::rows; ++turn) {
        // Each row's products hide the loads for the next, and the last those from the next stage.
        const bool is_last = turn + 1 == Tile::steps * Tile::rows;
        if (is_last) {
          finish_copies<Tile::stages - 2>(team);
          start_loading(stage);
        }
        const Stage& source = is_last ? stages_[current_] : stage;
        const int next_step = (turn + 1) / Tile::rows % Tile::steps;
        const int next_row = (turn + 1) % Tile::rows;
        const Share next = x_share(source, next_step, next_row);
        METRIKOS_UNROLL
        for (int c = 0; c < Tile::columns; ++c) {
          Atom::add_products(&sums.of[turn % Tile::rows][c * Atom::sums], &row_, &columns_[c]);
          if (next_row == 0) columns_[c] = y_share(source, next_step, c);
        }
        row_ = next;
      }
    }
  }

 private:
  static constexpr int x_shares = sizeof(Stage::x) / sizeof(Share);
  static constexpr int y_shares = sizeof(Stage::y) / sizeof(Share);
  static_assert(x_shares % Tile::team_size == 0 && y_shares % Tile::team_size == 0);

  METRIKOS_INLINE Share x_share(const Stage& stage, int step, int row) const {
    return (stage.x + first_row_)[(step * Tile::row_groups + row) * Atom::lanes];
  }

  METRIKOS_INLINE Share y_share(const Stage& stage, int step, int column) const {
    return (stage.y + first_column_)[(step * Tile::column_groups + column) * Atom::lanes];
  }

  METRIKOS_INLINE void start_loading(Stage& stage) {
    const Share* const x = x_ + x_stage_ * x_shares;
    METRIKOS_UNROLL
    for (int first = 0; first < x_shares; first += Tile::team_size)
      start_copy<Cache::bypass>(stage.x + rank_ + first, x + first);
    METRIKOS_UNROLL
    for (int first = 0; first < y_shares; first += Tile::team_size)
      start_copy<Cache::bypass>(stage.y + rank_ + first, y_ + first);
    seal_copies();
    x_stage_ = x_stage_ + 1 == tile_stages_ ? 0 : x_stage_ + 1;
    y_ += y_shares;
  }

  Stage* stages_;
  unsigned rank_;
  unsigned first_row_;
  unsigned first_column_;
  const Share* x_;
  const Share* y_;
  int tile_stages_;
  int x_stage_ = 0;
  int current_ = 0;
  Share row_;
  Share columns_[Tile::columns];
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
