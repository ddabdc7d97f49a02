#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <metrikos/core/adaptors.hpp>
#include <metrikos/core/call.hpp>
#include <metrikos/core/outputs.hpp>
#include <metrikos/detail/dispatch/reducer_traits.hpp>
#include <metrikos/detail/dispatch/segments.hpp>
#include <metrikos/detail/reduce/groups.hpp>
#include <metrikos/reduction/domains.hpp>
#include <metrikos/reduction/inputs.hpp>
#include <metrikos/reduction/one_process.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos {
namespace detail {

/// One call of reduce, from its checks to its launch. `Target` is its output's element, if any.
template <class Space, class X, class WrappedReducer, class Target, class Scope = OneProcess>
class Reduction {
  using In = Input<X, std::conditional_t<std::is_same_v<Target, double>, double, float>>;
  using Bound = Binding<typename In::Source, WrappedReducer>;
  using Reducer = typename Bound::Reducer;
  using Traits = typename Bound::Traits;
  static constexpr int rank = In::rank;

  static_assert(rank <= max_rank, "metrikos::reduce: x must have rank 4 or less");
  static_assert(In::template is_accessible<Space>,
                "metrikos::reduce: put x in memory that the execution space can access");

 public:
  using Result = typename Traits::Result;

  Reduction(Call<Space>& call, const X& x, const WrappedReducer& reducer, const Scope& scope = {})
      : call_(call),
        scope_(scope),
        bound_(In::source(x), reducer),
        inputs_(In::operands(call, "x", x)) {
    Traits::check(call, bound_.reducer);
  }

  template <class Out, class Domain>
  void into(const Out& out, const Domain& domain) {
    using T = element_t<Out>;
    const Argument output = checked_output<Domain>("out", out);
    Traits::template require_output<T, is_ragged<Domain>>();
    if constexpr (is_arg<Reducer> || std::is_same_v<Reducer, CountNonzero>) {
      if constexpr (std::is_integral_v<T>) longest_ = longest_for<T>(is_arg<Reducer> ? 1 : 0);
    }
    Traits::template with_formula<T>(bound_.reducer, [&](const auto& formula) {
      if constexpr (is_arg<Reducer>) {
        using Element = decltype(Bound::Item::element);
        run(formula, LocatedSink<Element, T>{out.data(), nullptr}, {output, output}, domain);
      } else {
        run(formula, ValueSink<T>{data_of<T>(out)}, {output, output}, domain);
      }
    });
  }

  template <class Values, class Indices, class Domain>
  void into(const Values& values, const Indices& indices, const Domain& domain) {
    static_assert(is_one_of<Reducer, Min, Max>,
                  "metrikos::reduce: values and indices come from Min or Max");
    using T = element_t<Values>;
    using Position = element_t<Indices>;
    const std::array outputs{checked_output<Domain>("indices", indices),
                             checked_output<Domain>("values", values)};
    call_.disjoint(outputs[0], outputs[1]);
    Traits::template require_output<T>();
    ReducerTraits<ArgMax, typename Bound::Item>::template require_output<Position,
                                                                         is_ragged<Domain>>();
    longest_ = longest_for<Position>(1);
    run(LocatedExtreme<typename Traits::Value, std::is_same_v<Reducer, Max>>{},
        LocatedSink<T, Position>{indices.data(), data_of<T>(values)}, outputs, domain);
  }

  /// Reduces everything, and waits for the result.
  Result to_host() {
    const auto fill = [&](const auto& out) { into(out, Everything{}); };
    if constexpr (suits_a_view<Result>) {
      return call_.template fetch<Result>(fill);
    } else {
      return call_.template fetch<Boxed<Result>>(fill).value();
    }
  }

 private:
  using Outputs = std::array<Argument, 2>;

  template <class Integer>
  static Index longest_for(int spare) {
    return sizeof(Integer) < 8 ? Index(std::numeric_limits<Integer>::max()) + spare : INT64_MAX;
  }

  template <class Domain, class Out>
  Argument checked_output(const char* name, const Out& out) const {
    static_assert(rank > 0 || !is_ragged<Domain>, "metrikos::reduce: x of rank 0 has no rows");
    static_assert(is_domain<Domain>,
                  "metrikos::reduce: after the reducer, pass Axis{a}, Axes, Segments or Groups");
    static_assert(
        is_view_of_rank<Out, output_rank<Domain, rank>>(),
        "metrikos::reduce: out must be a View with x's axes, less those that are reduced");
    static_assert(!std::is_const_v<typename Out::value_type>,
                  "metrikos::reduce: out must not be a View of const");
    static_assert(can_access_all<Space, Out>,
                  "metrikos::reduce: put out in memory that the execution space can access");
    static_assert(!splits_arrays<Out>,
                  "metrikos::reduce: with this Kokkos, give a View of Arrays LayoutRight");
    const Argument output = argument(name, out);
    call_.output(output);
    for (const Argument& input : inputs_) call_.disjoint(output, input);
    return output;
  }

  /// The outputs' axes from `first` on are those of x that are not reduced. Returns the number of
  /// values along the others.
  Index check_extents(const Outputs& outputs, AxisSet reduced, int first) {
    for (int axis = 0, kept = first; axis < rank; ++axis) {
      if (reduced[axis]) continue;
      const Index extent = inputs_[0].extents[axis];
      for (const Argument& out : outputs) {
        call_.require(out.extents[kept] == extent, "x has extent ", extent, " along axis ", axis,
                      " but ", out.name, " has ", out.extents[kept], " along axis ", kept);
      }
      ++kept;
    }
    const Index length = scope_.length(call_, inputs_[0], reduced);
    call_.require(length <= longest_, outputs[0].name, " holds 32-bit integers, too narrow for ",
                  length, " values");
    return length;
  }

  template <class Formula, class Sink, class Domain>
  void run(const Formula& plain, const Sink& sink, const Outputs& outputs, const Domain& domain) {
    const auto formula = counting_if_masked<typename Bound::Item>(plain);
    constexpr bool is_indexed = Sink::stores_indices || !is_built_in<Reducer>;
    if constexpr (is_ragged<Domain>) {
      check_extents(outputs, 1, 1);
      const Argument list = check_list(domain, outputs);
      for (const Argument& out : outputs) call_.disjoint(out, list);
      const auto columns =
          problem_of(bound_.source, formula, sink, inputs_, outputs, 1, is_indexed);
      const Index count = outputs[0].extents[0];
      if (count == 0 || columns.outputs == 0) return;

      SourceOffsets<typename Bound::Source> segment_step{};
      for (int i = 0; i < 2; ++i)
        segment_step.of[Slots<typename Bound::Source>::first_output + i] = outputs[i].strides[0];
      run_segmented(call_, columns, segment_step, segments_of(domain, count));
    } else {
      const AxisSet reduced = axes_of(domain);
      const Index length = check_extents(outputs, reduced, 0);
      if (outputs[0].is_empty()) return;
      call_.require(!is_extreme<Reducer> || length > 0,
                    "an axis without values has no minimum or maximum");
      const auto problem = [&](const auto& own_formula, const auto& own_sink,
                               const Outputs& own_outputs) {
        return problem_of(bound_.source, own_formula, own_sink, inputs_, own_outputs, reduced,
                          is_indexed);
      };
      scope_.reduce(call_, problem, formula, sink, outputs);
    }
  }

  static AxisSet axes_of(Everything /*domain*/) { return AxisSet().set(); }

  template <int Count>
  AxisSet axes_of(const Axes<Count>& domain) const {
    AxisSet reduced;
    for (const Index given : domain.axes) {
      const int axis = checked_axis(call_, given, rank);
      call_.require(!reduced[axis], "axis ", axis, " is named twice");
      reduced.set(axis);
    }
    return reduced;
  }

  template <class List>
  Argument checked_list(const char* name, const List& list, const Outputs& outputs) const {
    static_assert(is_view_of_rank<List, 1>() && std::is_integral_v<element_t<List>>,
                  "metrikos::reduce: offsets and labels must be rank-1 Views of integers");
    static_assert(
        can_access_all<Space, List>,
        "metrikos::reduce: put offsets and labels in memory that the execution space can access");
    const Argument checked = argument(name, list);
    call_.input(checked);
    call_.require(outputs[0].extents[0] == outputs[1].extents[0], "indices has ",
                  outputs[0].extents[0], " rows but values has ", outputs[1].extents[0]);
    return checked;
  }

  template <class List>
  Argument check_list(const Segments<List>& domain, const Outputs& outputs) const {
    const Argument offsets = checked_list("offsets", domain.offsets, outputs);
    const Index count = outputs[0].extents[0];
    call_.require(offsets.extents[0] == count + 1 || offsets.extents[0] + count == 0,
                  outputs[0].name, " has ", count, " rows, which take ", count + 1,
                  " offsets, but there are ", offsets.extents[0]);
    return offsets;
  }

  template <class List>
  Argument check_list(const Groups<List>& domain, const Outputs& outputs) const {
    const Argument labels = checked_list("labels", domain.labels, outputs);
    call_.require(labels.extents[0] == inputs_[0].extents[0], "x has ", inputs_[0].extents[0],
                  " rows but there are ", labels.extents[0], " labels");
    call_.require(outputs[0].extents[0] <= UINT32_MAX, "there are more than 2^32 - 1 groups");
    return labels;
  }

  template <class List>
  SegmentTable segments_of(const Segments<List>& domain, Index count) const {
    return {IntegerList(vector_of<const element_t<List>>(domain.offsets)), count,
            inputs_[0].extents[0], nullptr};
  }

  template <class List>
  SegmentTable segments_of(const Groups<List>& domain, Index count) const {
    const IntegerList labels(vector_of<const element_t<List>>(domain.labels));
    return segments_of_groups(call_, labels, inputs_[0].extents[0], count);
  }

  Call<Space>& call_;
  Scope scope_;
  Bound bound_;
  std::array<Argument, In::Source::operands> inputs_;
  Index longest_ = INT64_MAX;  // The most values that the output's integers can number.
};

template <class Space, class X, class Reducer>
auto reduce_to_host(Call<Space>& call, const X& x, const Reducer& reducer) {
  return Reduction<Space, X, Reducer, void>(call, x, reducer).to_host();
}

}  // namespace detail

/// Reduces `x` over a domain (Axis, Axes, Segments or Groups) or, without one, over everything.
template <class On, class X, class Out, class Reducer, class Domain = detail::Everything,
          std::enable_if_t<!Kokkos::is_view<Reducer>::value, int> = 0>
void reduce(const On& on, const X& x, const Out& out, const Reducer& reducer,
            const Domain& domain = {}) {
  detail::Call<detail::space_t<On>> call("reduce", on);
  detail::Reduction<detail::space_t<On>, X, Reducer, detail::element_t<Out>>(call, x, reducer)
      .into(out, domain);
}

/// Finds each minimum or maximum and where it is, in one pass.
template <class On, class X, class Values, class Indices, class Reducer,
          class Domain = detail::Everything,
          std::enable_if_t<Kokkos::is_view<Indices>::value, int> = 0>
void reduce(const On& on, const X& x, const Values& values, const Indices& indices,
            const Reducer& reducer, const Domain& domain = {}) {
  detail::Call<detail::space_t<On>> call("reduce", on);
  detail::Reduction<detail::space_t<On>, X, Reducer, detail::element_t<Values>>(call, x, reducer)
      .into(values, indices, domain);
}

/// Reduces all of `x`, waits for the instance, and returns the result.
template <class On, class X, class Reducer>
auto reduce(const On& on, const X& x, const Reducer& reducer) {
  detail::Call<detail::space_t<On>> call("reduce", on);
  return detail::reduce_to_host(call, x, reducer);
}

}  // namespace metrikos
METRIKOS_IEEE_END
