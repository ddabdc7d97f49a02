#pragma once

#include <initializer_list>

#include <metrikos/precompiled/cells.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos {
namespace detail {

template <class View, int Rank, class T = double>
constexpr bool is_view_of() {
  if constexpr (is_view_of_rank<View, Rank>()) {
    return std::is_same_v<typename View::non_const_value_type, T>;
  } else {
    return false;
  }
}

template <class Space, class Moments, class Status>
void integrate_checked(Call<Space>& call, std::initializer_list<Argument> inputs, CellBatch batch,
                       const Moments& moments, const Status& status) {
  static_assert(
      is_view_of<Moments, 2>() && is_view_of<Status, 1, CellStatus>(),
      "metrikos::cubic_cell_moments: pass a View<double**> of moments and a View<CellStatus*>");
  static_assert(!std::is_const_v<typename Moments::value_type> &&
                    !std::is_const_v<typename Status::value_type>,
                "metrikos::cubic_cell_moments: moments and status must not be Views of const");
  static_assert(can_access_all<Space, Moments, Status>,
                "metrikos::cubic_cell_moments: put moments and status in memory that the execution "
                "space can access");
  batch.moments = matrix_of<double>(moments);
  batch.status = vector_of<CellStatus>(status);
  const Index n = batch.moments.rows;
  const Argument outputs[]{argument("moments", moments), argument("status", status)};
  call.require(batch.status.size == n, "moments has ", n, " rows but status has ",
               batch.status.size);
  for (const Argument& input : inputs)
    call.require(input.extents[0] == n, input.name, " has ", input.extents[0],
                 " rows but moments has ", n);
  call.require(batch.degree() <= highest_degree && (batch.moments.columns > 0 || n == 0),
               "moments has ", batch.moments.columns,
               " columns but must have 1 to 33, for a degree of 0 to 32");
  call.disjoint(outputs[0], outputs[1]);
  for (const Argument& output : outputs) {
    call.output(output);
    for (const Argument& input : inputs) {
      call.input(input);
      call.disjoint(output, input);
    }
  }
  if (n > 0) integrate_cells(call, batch, tuning::stretches_for_a_thread);
}

}  // namespace detail

/// Writes M_k = ∫ z^k exp(-(z² + η(z)²) / 2) dz over cell i to `moments(i, k)`, for a degree up
/// to 32. `bounds` is n×2, and `coefficients` n×4. A cell whose status is not ok gets NaN.
///
/// The work is queued on `on`: an execution-space instance or a Context.
template <class On, class Bounds, class Coefficients, class Moments, class Status>
void cubic_cell_moments(const On& on, const Bounds& bounds, const Coefficients& coefficients,
                        const Moments& moments, const Status& status) {
  using namespace detail;
  static_assert(
      is_view_of<Bounds, 2>() && is_view_of<Coefficients, 2>(),
      "metrikos::cubic_cell_moments: bounds and coefficients must be rank-2 Views of double");
  static_assert(
      can_access_all<space_t<On>, Bounds, Coefficients>,
      "metrikos::cubic_cell_moments: put the cells in memory that the execution space can access");
  Call<space_t<On>> call("cubic_cell_moments", on);
  call.require(bounds.extent(1) == 2, "bounds has ", bounds.extent(1), " columns but needs 2");
  call.require(coefficients.extent(1) == 4, "coefficients has ", coefficients.extent(1),
               " columns but needs 4");
  const auto ends = matrix_of<const double>(bounds).transposed();
  const auto terms = matrix_of<const double>(coefficients).transposed();
  CellBatch batch{};
  for (int field = 0; field < 6 && ends.data != nullptr && terms.data != nullptr; ++field)
    batch.fields[field] = field < 2 ? ends.row(field) : terms.row(field - 2);
  integrate_checked(call, {argument("bounds", bounds), argument("coefficients", coefficients)},
                    batch, moments, status);
}

/// The same, from six rank-1 Views.
template <class On, class Left, class Right, class C0, class C1, class C2, class C3, class Moments,
          class Status>
void cubic_cell_moments(const On& on, const Left& left, const Right& right, const C0& c0,
                        const C1& c1, const C2& c2, const C3& c3, const Moments& moments,
                        const Status& status) {
  using namespace detail;
  static_assert(
      is_view_of<Left, 1>() && is_view_of<Right, 1>() && is_view_of<C0, 1>() &&
          is_view_of<C1, 1>() && is_view_of<C2, 1>() && is_view_of<C3, 1>(),
      "metrikos::cubic_cell_moments: the bounds and coefficients must be rank-1 Views of double");
  static_assert(
      can_access_all<space_t<On>, Left, Right, C0, C1, C2, C3>,
      "metrikos::cubic_cell_moments: put the cells in memory that the execution space can access");
  Call<space_t<On>> call("cubic_cell_moments", on);
  const auto field = [](const auto& view) { return vector_of<const double>(view); };
  integrate_checked(
      call,
      {argument("left", left), argument("right", right), argument("c0", c0), argument("c1", c1),
       argument("c2", c2), argument("c3", c3)},
      {{field(left), field(right), field(c0), field(c1), field(c2), field(c3)}, {}, {}}, moments,
      status);
}

}  // namespace metrikos
METRIKOS_IEEE_END
