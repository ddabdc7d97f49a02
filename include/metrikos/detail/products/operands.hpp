// Packs points as fragments, once for all the tiles that read them.
#pragma once

#include <metrikos/core/call.hpp>
#include <metrikos/detail/backend/atomics.hpp>
#include <metrikos/detail/products/fragments.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

template <class Atom>
struct Operand {
  using T = typename Atom::Sum;

  Fragment<T>* fragments;  // By tile, step, group of Atom::points, plane and lane.
  PointSize<T>* sizes;
  Index groups;  // These two are padded with zeros: to whole tiles, and to an even number.
  Index steps;

  /// Room for so many groups of d coordinates, as long as the call lasts.
  template <class Space>
  static Operand temporary(Call<Space>& call, Index groups, Index d) {
    const Index steps = 2 * ceil_div<Index>(d, 2 * Atom::depth);
    return {call.template temporary<Fragment<T>>(groups * steps * 2 * Atom::lanes, "fragments"),
            call.template temporary<PointSize<T>>(groups * Atom::points, "norms"), groups, steps};
  }
};

/// A team takes a group of points of x or of y, and its warps take turns at their steps.
template <class Atom, int TileGroups>
struct OperandsKernel {
  using T = typename Atom::Sum;
  using Reader = GroupReader<Atom>;
  static constexpr int most_warps = 16;

  struct Scratch {
    double squares[most_warps][Atom::points];
  };

  Matrix<const T> x;
  Matrix<const T> y;
  const T* centre;
  Operand<Atom> x_operand;
  Operand<Atom> y_operand;
  int* has_low_parts;

  template <class Team>
  METRIKOS_INLINE void operator()(const Team& team) const {
    const bool of_y = team.league_rank() >= x_operand.groups;
    const Index group = team.league_rank() - (of_y ? x_operand.groups : 0);
    const Operand<Atom> operand = of_y ? y_operand : x_operand;
    const unsigned warp = unsigned(team.team_rank()) / Atom::lanes;
    const unsigned lane = unsigned(team.team_rank()) % Atom::lanes;
    const int warps = team.team_size() / Atom::lanes;
    const Reader reader{of_y ? y : x, centre, group * Atom::points, lane};

    Scratch& scratch = *team_storage<Scratch>(team);
    const auto squares = reader.squares(warp, operand.steps, warps);
    for (int point = 0; point < 2 && lane % Reader::depth_lanes == 0; ++point)
      scratch.squares[warp][Atom::point_of(lane, point)] = squares[point];
    team.team_barrier();

    PointSize<T> sizes[2];
    METRIKOS_UNROLL
    for (int point = 0; point < 2; ++point) {
      LongSum<T> square{};
      for (int part = 0; part < warps; ++part)
        square.add(scratch.squares[part][Atom::point_of(lane, point)]);
      sizes[point] = Reader::size_of(square.value());
    }

    Fragment<T>* const fragments =
        operand.fragments + lane +
        (group / TileGroups * operand.steps * TileGroups + group % TileGroups) * 2 * Atom::lanes;
    bool any_low = false;
    METRIKOS_DEVICE_UNROLL(2)
    for (Index step = warp; step < operand.steps; step += warps) {
      Fragment<T> planes[2];
      any_low |= Reader::fill(planes, reader.read(step), sizes, of_y);
      fragments[2 * step * TileGroups * Atom::lanes] = planes[0];
      fragments[(2 * step * TileGroups + 1) * Atom::lanes] = planes[1];
    }
    if (any_low && load_relaxed(has_low_parts) == 0) store_relaxed(has_low_parts, 1);
    if (warp == 0 && lane % Reader::depth_lanes == 0) {
      for (int point = 0; point < 2; ++point)
        operand.sizes[group * Atom::points + Atom::point_of(lane, point)] = sizes[point];
    }
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
