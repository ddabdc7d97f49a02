#pragma once

#include <optional>

#include <metrikos/detail/ranks/scope.hpp>
#include <metrikos/reduction/covariance.hpp>
#include <metrikos/reduction/reduce.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos {
namespace detail {

/// Calls `finish(reduction)`, whose checks every rank then shares.
template <class Target, class Position = void, class Space, class X, class Reducer, class Finish>
void reduce_across(Call<Space>& call, MPI_Comm comm, const X& x, const Reducer& reducer,
                   const Finish& finish) {
  Agreement ranks(comm, call.function());
  ranks.guarding([&] {
    using Plain = typename Unwrapped<Reducer>::type;
    [[maybe_unused]] const Plain& plain = Unwrapped<Reducer>::of(reducer);
    ranks.add_term("reducer", name_of(typeid(Reducer)));
    if constexpr (is_one_of<Plain, Variance, StdDev>) ranks.add_term("ddof", plain.ddof);
    if constexpr (std::is_same_v<Plain, Norm>) ranks.add_term("p", plain.p);
    ranks.add_term("the types", name_of(typeid(item_t<typename Input<X>::Source>)), " into ",
                   name_of(typeid(Target)));
    ranks.add_term("the type of indices", name_of(typeid(Position)));
    Reduction<Space, X, Reducer, Target, AllRanks> reduction(call, x, reducer, AllRanks(ranks));
    finish(reduction);
  });
}

}  // namespace detail

namespace mpi {

/// Reduces the rows of all the ranks, over axes that include 0 or over everything. Every rank gets
/// the same bits.
template <class On, class X, class Out, class Reducer, class Domain = detail::Everything,
          std::enable_if_t<!Kokkos::is_view<Reducer>::value, int> = 0>
void reduce(MPI_Comm comm, const On& on, const X& x, const Out& out, const Reducer& reducer,
            const Domain& domain = {}) {
  static_assert(!detail::is_ragged<Domain>, "metrikos::mpi::reduce: pass Axis{0} or Axes");
  detail::Call<detail::space_t<On>> call("mpi::reduce", on);
  detail::reduce_across<detail::element_t<Out>>(
      call, comm, x, reducer, [&](auto& reduction) { reduction.into(out, domain); });
}

/// Finds each minimum or maximum and its global index, in one pass.
template <class On, class X, class Values, class Indices, class Reducer,
          class Domain = detail::Everything,
          std::enable_if_t<Kokkos::is_view<Indices>::value, int> = 0>
void reduce(MPI_Comm comm, const On& on, const X& x, const Values& values, const Indices& indices,
            const Reducer& reducer, const Domain& domain = {}) {
  static_assert(!detail::is_ragged<Domain>, "metrikos::mpi::reduce: pass Axis{0} or Axes");
  detail::Call<detail::space_t<On>> call("mpi::reduce", on);
  detail::reduce_across<detail::element_t<Values>, detail::element_t<Indices>>(
      call, comm, x, reducer, [&](auto& reduction) { reduction.into(values, indices, domain); });
}

/// Reduces all of every rank's `x`, waits for the instance, and returns the result.
template <class On, class X, class Reducer>
auto reduce(MPI_Comm comm, const On& on, const X& x, const Reducer& reducer) {
  using namespace detail;
  Call<space_t<On>> call("mpi::reduce", on);
  using Result = typename Reduction<space_t<On>, X, Reducer, void>::Result;
  std::optional<Result> result;
  reduce_across<void>(call, comm, x, reducer,
                      [&](auto& reduction) { result.emplace(reduction.to_host()); });
  return *result;
}

/// Writes the covariance matrix of all the ranks' rows to `out`, on every rank.
template <class On, class X, class Out>
void covariance(MPI_Comm comm, const On& on, const X& x, const Out& out, double ddof = 0) {
  using namespace detail;
  Call<space_t<On>> call("mpi::covariance", on);
  Agreement ranks(comm, call.function());
  ranks.guarding([&] {
    ranks.add_term("ddof", ddof);
    ranks.add_term(
        "the types",
        name_of(
            typeid(item_t<typename Input<std::decay_t<decltype(with_row_weights(x))>>::Source>)),
        " into ", name_of(typeid(element_t<Out>)));
    find_covariance(call, x, out, ddof, AllRanks(ranks));
  });
}

}  // namespace mpi
}  // namespace metrikos
METRIKOS_IEEE_END
