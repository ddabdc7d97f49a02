#pragma once

#include <type_traits>

#include <metrikos/detail/backend/environment.hpp>
#include <metrikos/detail/dispatch/reducer_traits.hpp>
#include <metrikos/detail/reduce/walk.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::team {

/// Reduces a rank-1 View inside a TeamPolicy kernel. Every thread of the team must call this, and
/// every one gets the result. It uses none of the caller's scratch.
template <class Member, class Row, class Reducer>
KOKKOS_FUNCTION auto reduce(const Member& member, const Row& row, const Reducer& reducer) {
  using namespace detail;
  static_assert(is_view_of_rank<Row, 1>(), "metrikos::team::reduce: pass a rank-1 View of numbers");
  using Bound = Binding<Elements<element_t<Row>>, Reducer>;
  using Source = typename Bound::Source;
  using Result = typename Bound::Traits::Result;
  const Bound bound({data_of<const element_t<Row>>(row)}, reducer);

  const auto reduce_with = [&](const auto& plain) {
    const auto formula = counting_if_masked<typename Bound::Item>(plain);
    const auto length = Index(row.extent(0));
    const Line<Source> line{bound.source, {}, {{Index(row.stride(0)), 1}}};
    Accumulator total(formula);
    using Walk = std::conditional_t<in_gpu_code, LaneWalk, VectorWalk>;
    Walk::add(total, line, length, Lane{member.team_rank(), member.team_size()});

    auto state = total.state();
    static_assert(sizeof(state) <= 512,
                  "metrikos::team::reduce: Kokkos has room for a state of 512 bytes at most");
    member.team_reduce(MergingReducer<decltype(state), decltype(formula)>{state, formula});
    member
        .team_barrier();  // On CUDA, the next team_reduce reuses memory that this one still reads.
    if constexpr (is_arg<typename Bound::Reducer>) {
      return Result(formula.finish(state, double(length)).index);
    } else {
      return Result(formula.finish(state, double(length)));
    }
  };
  return in_default_environment(
      [&] { return Bound::Traits::template with_formula<Result>(bound.reducer, reduce_with); });
}

}  // namespace metrikos::team
METRIKOS_IEEE_END
