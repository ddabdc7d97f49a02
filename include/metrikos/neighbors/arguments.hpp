// From a search's Views and metric to the rows and the formula that its kernels take.
#pragma once

#include <any>
#include <array>

#include <metrikos/detail/dispatch/arithmetic.hpp>
#include <metrikos/detail/dispatch/encode.hpp>
#include <metrikos/neighbors/half_box.hpp>
#include <metrikos/precompiled/search.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos {
template <class Space, class Element, class Metric>
class NeighborIndex;
}

namespace metrikos::detail {

template <class T>
inline constexpr bool is_neighbor_index = false;
template <class Space, class Element, class Metric>
inline constexpr bool is_neighbor_index<NeighborIndex<Space, Element, Metric>> = true;

/// A call goes on only if this is true, so that its message is the compiler's only one.
template <class... Points>
constexpr bool are_point_sets() {
  constexpr bool has_index = (is_neighbor_index<Points> || ...);
  constexpr bool are_matrices = (is_view_of_rank<Points, 2>() && ...);
  static_assert(
      !has_index,
      "metrikos: pass the points' View here. To search a NeighborIndex, call its members: "
      "index.knn(on, queries, indices, distances) or index.radius_neighbors(on, queries, radius)");
  static_assert(are_matrices || has_index, "metrikos: queries and points must be Views of rank 2");
  return are_matrices;
}

/// The distances for which an index prepares its points: integers, where those are possible.
template <class Element, class Metric>
using prepared_out_t =
    std::conditional_t<is_whole<Element> && MetricList<Manhattan, SquaredEuclidean, Chebyshev,
                                                       BitHamming>::has<Metric>,
                       std::int64_t, float>;

/// What is searched. An index also has it as SearchPoints, for queries of the same element type.
template <class Element, class Metric>
struct Searched {
  Matrix<const Element> points;
  const Metric& metric;
  const std::any* prepared = nullptr;
};

/// For a call that writes to none of its arguments. It is not an empty list, since checks need one.
inline constexpr std::array<Argument, 1> no_outputs{{{"nothing", 0, 1, 1, {}, {}}}};

/// Checks a View of queries or of points.
template <class Space, class Points, std::size_t Outputs>
auto checked_points(const Call<Space>& call, const char* name, const Points& points,
                    const std::array<Argument, Outputs>& outputs) {
  static_assert(are_point_sets<Points>());
  static_assert(is_element<element_t<Points>>,
                "metrikos: points must hold float, double, Half, BFloat16, integers or bool");
  static_assert(
      can_access_all<Space, Points>,
      "metrikos: put the queries and points in memory that the execution space can access");
  const Argument input = argument(name, points);
  call.input(input);
  for (const Argument& output : outputs) call.disjoint(output, input);
  return matrix_of<const element_t<Points>>(points);
}

/// A user's metric may be negative, and so may its radius.
template <class Metric, class Space, class Given, std::size_t Outputs>
Radii checked_radii(Call<Space>& call, const Metric& metric, const Given& radius, Index queries,
                    [[maybe_unused]] const std::array<Argument, Outputs>& outputs) {
  if constexpr (Kokkos::is_view<Given>::value) {
    static_assert(is_view_of_rank<Given, 1>() && is_element<element_t<Given>>,
                  "metrikos: radius must be a number, or a rank-1 View of numbers");
    static_assert(can_access_all<Space, Given>,
                  "metrikos: put the radii in memory that the execution space can access");
    call.require(Index(radius.extent(0)) == queries, "there are ", radius.extent(0), " radii for ",
                 queries, " queries");
    call.input(argument("radius", radius));
    for (const Argument& output : outputs) call.disjoint(output, argument("radius", radius));
    const auto each = vector_of<const element_t<Given>>(radius);
    const Stack<const element_t<Given>> column{{each.data, queries, 1, each.stride, 1}};
    const Radii radii{{}, packed<AsRadii>(call, column).first.data};
    check_half_box<element_t<Given>>(call, radii, queries, radius_limit(call, metric));
    return radii;
  } else {
    static_assert(is_element<canonical_t<Given>>,
                  "metrikos: radius must be a number, or a rank-1 View of numbers");
    const auto value = double(radius);
    call.require(value >= 0 || (value < 0 && !MetricTraits<Metric>::is_built_in), "the radius is ",
                 value, " but must be 0 or more");
    check_half_box<canonical_t<Given>>(call, "the radius", value, radius_limit(call, metric));
    return {Radius::of(number_t<canonical_t<Given>>(radius))};
  }
}

/// A search computes as `distance` does, unless it writes integers.
template <class Metric, class X, class Y, class Out>
using SearchArithmetic =
    DistanceArithmetic<Metric, X, Y, std::conditional_t<is_whole<Out>, Out, float>>;

template <class Out, class Space, class X, class Y, class Metric, std::size_t Outputs>
void check_search(const Call<Space>& call, const Matrix<const X>& queries,
                  const Searched<Y, Metric>& searched,
                  const std::array<Argument, Outputs>& outputs) {
  static_assert(is_real<Out> || (is_element<Out> && sizeof(Out) >= 4),
                "metrikos: distances must have a floating type, or be integers of 32 or 64 bits");
  call.require(queries.columns == searched.points.columns, "queries has ", queries.columns,
               " columns but points has ", searched.points.columns);
  for (const Argument& output : outputs)
    MetricTraits<Metric>::template check<Space>(call, searched.metric, queries.columns, output);
  SearchArithmetic<Metric, X, Y, Out>::with_formula(
      searched.metric, [](auto /*coordinates*/, const auto& /*formula*/) {},
      [&](const char* reason) { call.require(false, reason); });
}

/// Calls `run(queries, SearchPoints, formula)`, with all three encoded.
template <class Out, class Space, class X, class Y, class Metric, class Run>
void with_search(Call<Space>& call, const Matrix<const X>& queries,
                 const Searched<Y, Metric>& searched, const Run& run) {
  const bool is_prepared =
      searched.prepared != nullptr && std::is_same_v<X, Y> && !MetricTraits<Metric>::has_weights &&
      (is_whole<Out> == is_whole<prepared_out_t<Y, Metric>> || std::is_same_v<Metric, BitHamming>);
  const Stack<const Y> points{rows_of(searched.points, 0, is_prepared ? 0 : searched.points.rows)};
  const auto run_encoded = [&](const auto& x, const auto& y, const auto& formula) {
    using Word = std::decay_t<decltype(*y.first.data)>;
    using Points = SearchPoints<Word, DefaultFilter<Space, std::decay_t<decltype(formula)>>>;
    run(x.first, is_prepared ? std::any_cast<Points>(*searched.prepared) : Points{y.first},
        formula);
  };
  SearchArithmetic<Metric, X, Y, Out>::with_formula(
      searched.metric,
      [&](auto coordinates, const auto& formula) {
        with_encoded<typename decltype(coordinates)::type, RowSums::in_order>(
            call, Stack<const X>{queries}, points, formula, run_encoded);
      },
      [](const char* /*reason*/) {});
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
