// The filter's two passes. A pair's sum is the two points' offsets less their product: half of a
// bound on their squared distance, less half of the query's bound B if it has one.
#pragma once

#include <metrikos/detail/filter/pass.hpp>
#include <metrikos/detail/filter/products.hpp>
#include <metrikos/detail/pairs/tile.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

template <class Tile>
struct FilterKernel : FilterPass {
  using Atom = typename Tile::Atom;
  using Stream = ProductStream<Tile>;
  using Place = typename Tile::Place;
  static constexpr int own_queries = 2 * Tile::rows;

  /// A thread's pairs with one query in one tile, of which some passed.
  struct alignas(8) Hit {
    float sum;             // The least.
    std::uint16_t passed;  // A bit for each pair, the first one highest.
    std::uint16_t where;   // By tile of the run, then lane, then query.
  };
  static_assert(Tile::pairs_per_query <= 16 &&
                Tile::longest_run * Atom::lanes * own_queries <= 1 << 16);

  struct Scratch {
    alignas(cache_line_bytes) typename Stream::Stage stages[Tile::stages];
    // So that no product waits for a list.
    Hit queues[Tile::team_size / Atom::lanes][Tile::queued];
  };

  template <class Team>
  METRIKOS_INLINE void operator()(const Team& team) const {
    const unsigned rank = team.team_rank();
    const Place place{Atom::same_in_warp(rank / Atom::lanes), rank % Atom::lanes};
    const int tile_row = team.league_rank() % tiles_down;
    const int run_number = team.league_rank() / tiles_down;
    const int tiles = Lesser{}(run, tiles_across - run_number * run);
    const TileCorner corner{Index{tile_row} * Tile::queries,
                            Index{run_number} * run * Tile::points};
    Scratch& scratch = *team_storage<Scratch>(team);

    float query_offsets[own_queries];
    const auto read_query_offsets = [&] {
      bool any_open = false;
      METRIKOS_UNROLL
      for (int own = 0; own < own_queries; ++own) {
        const Index i = corner.row + place.query(own);
        const float offset = x.offsets[i];
        const Index count = minima == nullptr ? lists.count_so_far(Lesser{}(i, queries - 1)) : 0;
        const bool is_open = (i < queries) & (count <= lists.capacity);
        query_offsets[own] = is_open ? offset : closed;
        any_open |= is_open;
      }
      return any_open;
    };
    float point_offsets[Tile::pairs_per_query];
    const float* next_offsets = y.offsets + corner.column + place.point(0);
    const auto read_point_offsets = [&] {
      METRIKOS_UNROLL
      for (int pair = 0; pair < Tile::pairs_per_query; pair += 2) {
        const auto two = Bundle<float, 2>::at(next_offsets + Place{0, 0}.point(pair));
        point_offsets[pair] = two[0];
        point_offsets[pair + 1] = two[1];
      }
      next_offsets += Tile::points;
    };
    read_point_offsets();
    Stream stream(scratch.stages, x.tile<Atom>(tile_row), y.tile<Atom>(Index{run_number} * run),
                  x.steps, place);
    const bool any_open = team_any<Tile::team_size>(team, read_query_offsets());
    if (!any_open) return finish_own_copies();
    stream.start(team);

    // Sums are compared as integers, which GPUs do three at a time. That orders those that are not
    // negative, and tells whether any is.
    std::int32_t least[own_queries];
    for (std::int32_t& own : least) own = INT32_MAX;
    const Squad warp(Atom::lanes, rank);
    int queued = 0;

    METRIKOS_DEVICE_UNROLL(1)
    for (int tile = 0; tile < tiles; ++tile) {
      typename Tile::Sums sums;
      for_own_pairs([&](int own, int pair) {
        sums.at(own, pair) = query_offsets[own] + point_offsets[pair];
      });
      read_point_offsets();
      stream.add_next_tile(team, sums);
      for_own_pairs([&](int own, int pair) {
        least[own] = Lesser{}(least[own], bit_cast<std::int32_t>(sums.at(own, pair)));
      });
      while (!enqueue(warp, sums, least, tile, scratch.queues[place.warp], queued)) {
        deliver(warp, place, corner, scratch.queues[place.warp], queued);
        queued = 0;
        read_query_offsets();
      }
    }

    if (minima == nullptr) deliver(warp, place, corner, scratch.queues[place.warp], queued);
    finish_own_copies();
    if (minima == nullptr) return;
    const Index column = Index{run_number} * Tile::threads_per_query +
                         place.warp % Tile::warps_across * Tile::lanes_per_query +
                         place.lane % Tile::lanes_per_query;
    METRIKOS_UNROLL
    for (int own = 0; own < own_queries; ++own) {
      const Index i = corner.row + place.query(own);
      if (i < queries) minima[i * minima_stride + column] = bit_cast<float>(least[own]);
    }
  }

 private:
  template <class Visit>
  static METRIKOS_INLINE void for_own_pairs(const Visit& visit) {
    METRIKOS_UNROLL
    for (int own = 0; own < own_queries; ++own) {
      METRIKOS_UNROLL
      for (int pair = 0; pair < Tile::pairs_per_query; ++pair) visit(own, pair);
    }
  }

  /// Returns false if the queue ran out of room. A query that is done gets a `least` of 0.
  static METRIKOS_INLINE bool enqueue(const Squad& warp, typename Tile::Sums& sums,
                                      std::int32_t* least, int tile, Hit* queue, int& queued) {
    unsigned own_hits = 0;
    METRIKOS_UNROLL
    for (int own = own_queries - 1; own >= 0; --own) own_hits = with_sign_bit(own_hits, least[own]);
    const unsigned hits = warp.any_bits(own_hits);
    if (hits == 0) return true;

    METRIKOS_UNROLL
    for (int own = 0; own < own_queries; ++own) {
      if ((hits >> own & 1) == 0) continue;
      if (queued + Atom::lanes > Tile::queued) return false;
      const Squad::Votes votes = warp.count(least[own] < 0);
      unsigned passed = 0;
      std::uint32_t most_negative = 0;
      METRIKOS_UNROLL
      for (int pair = 0; pair < Tile::pairs_per_query; ++pair) {
        passed = with_sign_bit(passed, bit_cast<std::int32_t>(sums.at(own, pair)));
        most_negative = Greater{}(most_negative, bits_of(sums.at(own, pair)));
      }
      if (least[own] < 0) {
        queue[queued + votes.before] = {
            bit_cast<float>(most_negative), std::uint16_t(passed),
            std::uint16_t((tile * Atom::lanes + warp.lane()) * own_queries + own)};
      }
      least[own] = 0;
      queued += votes.total;
    }
    return true;
  }

  METRIKOS_INLINE void deliver(const Squad& warp, Place place, TileCorner corner, const Hit* queue,
                               int queued) const {
    warp.barrier();
    METRIKOS_DEVICE_UNROLL(1)
    for (int number = warp.lane(); number < queued; number += Atom::lanes) {
      const Hit hit = queue[number];
      const Place source{place.warp, unsigned(hit.where) / own_queries % Atom::lanes};
      const Index i = corner.row + source.query(hit.where % own_queries);
      const Index first = corner.column + hit.where / (own_queries * Atom::lanes) * Tile::points;

      // Several sums are only known to lie between the least and 0.
      const Interval of_query = interval(i, hit.sum, popcount(hit.passed) == 1 ? hit.sum : 0);
      for (unsigned passed = hit.passed; passed != 0; passed &= passed - 1)
        offer(i, first + source.point(Tile::pairs_per_query - 1 - lowest_bit(passed)), of_query);
    }
    warp.barrier();
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
