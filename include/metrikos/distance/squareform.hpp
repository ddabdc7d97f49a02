#pragma once

#include <type_traits>

#include <metrikos/core/call.hpp>
#include <metrikos/detail/dispatch/tuning.hpp>
#include <metrikos/detail/pairs/triangle.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos {
namespace detail {

template <class Space, class InSquare, class InList>
void copy_triangle(const Call<Space>& call, const Matrix<InSquare>& square,
                   const Vector<InList>& list) {
  call.require(square.rows == square.columns, "the matrix is ", square.rows, " by ", square.columns,
               " but must be square");
  call.require(list.size == condensed_size(square.rows), "a matrix of ", square.rows, " rows has ",
               condensed_size(square.rows), " pairs, but the list has ", list.size);
  if (square.rows == 0) return;

  constexpr int threads = is_host_space<Space> ? 1 : tuning::triangle_team;
  constexpr int side =
      tuning::triangle_side<std::conditional_t<std::is_const_v<InList>, InList, InSquare>>;
  using Kernel = TriangleKernel<InSquare, InList, side, threads>;
  // A matrix that is being filled is symmetric, so its layout can be chosen.
  const Kernel kernel{Kernel::expands && !square.is_row_major() ? square.transposed() : square,
                      list, unsigned(ceil_div<Index>(square.rows, side))};
  run_teams<threads, 4, typename Kernel::Scratch>(call.label("tiles"), call.space(), kernel.teams(),
                                                  kernel);
}

}  // namespace detail

/// Turns a condensed list into the symmetric matrix with a zero diagonal, or a square matrix's
/// upper triangle into the list. The ranks of `from` and `to` say which.
template <class On, class From, class To>
void squareform(const On& on, const From& from, const To& to) {
  using namespace detail;
  constexpr bool expands = is_view_of_rank<From, 1>() && is_view_of_rank<To, 2>();
  static_assert(expands || (is_view_of_rank<From, 2>() && is_view_of_rank<To, 1>()),
                "metrikos::squareform: pass one View of rank 1 and one of rank 2");
  static_assert(
      is_element<element_t<From>> && is_element<element_t<To>>,
      "metrikos::squareform: the Views must hold float, double, Half, BFloat16, integers or bool");
  static_assert(!std::is_const_v<typename To::value_type>,
                "metrikos::squareform: to must not be a View of const");
  static_assert(
      can_access_all<space_t<On>, From, To>,
      "metrikos::squareform: put the Views in memory that the execution space can access");

  const Call<space_t<On>> call("squareform", on);
  call.input(argument("from", from));
  call.output(argument("to", to));
  call.disjoint(argument("to", to), argument("from", from));
  if constexpr (expands) {
    copy_triangle(call, matrix_of<element_t<To>>(to), vector_of<const element_t<From>>(from));
  } else {
    copy_triangle(call, matrix_of<const element_t<From>>(from), vector_of<element_t<To>>(to));
  }
}

}  // namespace metrikos
METRIKOS_IEEE_END
