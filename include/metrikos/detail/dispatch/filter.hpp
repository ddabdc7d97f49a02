// Runs the half-precision filter, which rules out nearly all the pairs of a Euclidean or cosine
// search.
#pragma once

#include <algorithm>
#include <cmath>

#include <metrikos/detail/dispatch/exact_search.hpp>
#include <metrikos/detail/filter/kernel.hpp>
#include <metrikos/detail/filter/refine.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// Stands for the filter's tile where there is no filter.
struct NoFilter {};

template <class Space, class Formula>
using DefaultFilter = std::conditional_t<
    can_filter<Formula> && (is_host_space<Space> || has_tensor_cores<Space>),
    std::conditional_t<is_host_space<Space>, tuning::HostFilterTile, tuning::GpuFilterTile>,
    NoFilter>;

/// The points' side of the filter. It lasts as long as the call that made it.
template <class Tile, class T>
class FilterPoints {
  using Atom = typename Tile::Atom;
  using Real = typename Decoded<T>::Real;

 public:
  static bool suit(const tuning::Search& tuning, const Matrix<const T>& points) {
    const Index d = Decoded<T>(points).columns;
    return points.rows >= tuning.least_filtered_points && points.rows < Index{1} << 31 &&
           d >= tuning.least_filtered_depth && d <= 32768;
  }

  template <class Space>
  FilterPoints(Call<Space>& call, const Matrix<const T>& points)
      : steps_(Tile::steps *
               int(ceil_div<Index>(Decoded<T>(points).columns, Tile::steps * Atom::depth))),
        centre_(call.template temporary<Real>(steps_ * Atom::depth, "centre")),
        units_(call.template temporary<FilterUnits>(1, "units")),
        rounded_(room(call, points.rows, Role::nearest_case)) {
    const Kokkos::TeamPolicy<Space, Kokkos::LaunchBounds<256, 1>> team(
        call.space(), 1, is_host_space<Space> ? 1 : 256);
    launch_kernel(call.label("frame"), team,
                  FrameKernel<T>{Decoded<T>(points), steps_ * Atom::depth, centre_, units_});
    round(call, points, points.rows, Role::nearest_case, rounded_);
  }

  const RoundedPoints& rounded() const { return rounded_; }
  const FilterUnits* units() const { return units_; }

  /// Kernels read ahead, into a spare tile of offsets and some spare steps of fragments.
  template <class Space>
  RoundedPoints room(Call<Space>& call, Index count, Role role) const {
    const int groups = role == Role::query ? Tile::row_groups : Tile::column_groups;
    const Index tile = Index{groups} * Atom::points;
    const Index padded = ceil_div(count, tile) * tile;
    const Index steps = padded / tile * steps_ + Tile::steps * Tile::stages;
    return {call.template temporary<Fragment<float>>(steps * groups * Atom::lanes, "fragments"),
            call.template temporary<float>(padded + tile, "offsets"),
            call.template temporary<float>(padded, "slacks"),
            call.template temporary<float>(is_host_space<Space> ? padded : 0, "worths"),
            steps_,
            groups};
  }

  /// Fills `to` with a sample of `count` of the rows.
  template <class Space>
  void round(const Call<Space>& call, const Matrix<const T>& rows, Index count, Role role,
             const RoundedPoints& to) const {
    const Index tile = Index{to.tile_groups} * Atom::points;
    for_each_by_squad(call.label("round"), call.space(),
                      {ceil_div(count, tile) * tile / Tile::rounded_together}, Atom::lanes,
                      typename Tile::template Round<T>{
                          {Decoded<T>(rows), Sample(count, rows.rows), centre_, units_, to, role}});
  }

 private:
  int steps_;
  Real* centre_;
  FilterUnits* units_;
  RoundedPoints rounded_;
};

template <class T>
class FilterPoints<NoFilter, T> {};

/// The queries' side, for blocks of up to `block` of them.
template <class Tile, class Space, class T>
class Filter {
  using Atom = typename Tile::Atom;
  using Kernel = typename Tile::Kernel;

 public:
  /// Whether n queries repay the filter, and the rounding of the points unless that is done.
  static bool repays(const tuning::Search& tuning, Index n, const Matrix<const T>& y,
                     bool is_rounded) {
    return FilterPoints<Tile, T>::suit(tuning, y) &&
           n >= (is_rounded ? tuning.least_prepared_queries : tuning.least_filtered_queries) &&
           double(n) * double(y.rows) * double(y.columns + 4) >= tuning.least_filtered_work;
  }

  Filter(Call<Space>& call, const tuning::Search& tuning, const FilterPoints<Tile, T>& points,
         Index m, Index block)
      : call_(call),
        tuning_(tuning),
        points_(points),
        m_(m),
        x_(points.room(call, block, Role::query)),
        bounds_(call.template temporary<float>(block, "squares")) {}

  void take_queries(const Matrix<const T>& x) {
    n_ = x.rows;
    points_.round(call_, x, n_, Role::query, x_);
  }

  /// The tiles in a team's run, if no longer than `most` and short enough to fill the GPU.
  Index run_for(Index n, Index points, Index most) const {
    const Index tiles = ceil_div<Index>(n, Tile::queries) * ceil_div<Index>(points, Tile::points);
    return std::clamp<Index>(std::min(most, tiles / tuning_.least_filter_teams), 1,
                             Tile::longest_run);
  }

  static Index minima_for(Index points, Index run) {
    return ceil_div<Index>(points, run * Tile::points) * Tile::threads_per_query;
  }

  void find_minima(const RoundedPoints& sample, Index points, Index run, float* minima) const {
    launch("sample_products", sample, points, run, minima, Lists{});
  }

  QueryBounds bounds(const Lists& lists, const Leftovers& leftovers) const {
    return {x_.offsets, x_.slacks, bounds_, points_.units(), lists, leftovers};
  }

  /// About `expected` points pass for each query.
  void pass(const Lists& lists, double expected) const {
    const double in_tile =
        expected / double(m_) * Tile::queries * Tile::points * Atom::lanes / Tile::team_size;
    launch("products", points_.rounded(), m_, run_for(n_, m_, Index(0.6 * Tile::queued / in_tile)),
           nullptr, lists);
  }

 private:
  void launch(const char* step, const RoundedPoints& y, Index points, Index run, float* minima,
              const Lists& lists) const {
    const Index down = ceil_div<Index>(n_, Tile::queries);
    const Index across = ceil_div<Index>(points, Tile::points);
    run_teams<Tile::team_size, Tile::resident, typename Kernel::Scratch>(
        call_.label(step), call_.space(), down * ceil_div(across, run),
        Kernel{{x_, y, n_, int(down), int(across), int(run), minima, minima_for(points, run), lists,
                bounds_, points_.units()}});
  }

  const Call<Space>& call_;
  tuning::Search tuning_;
  FilterPoints<Tile, T> points_;
  Index m_;
  Index n_ = 0;
  RoundedPoints x_;
  float* bounds_;
};

template <class Space, class T>
class Filter<NoFilter, Space, T> {};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
