// From the caller's metric to the formula that a kernel runs.
#pragma once

#include <type_traits>
#include <variant>

#include <metrikos/core/checks.hpp>
#include <metrikos/metrics/hamming.hpp>
#include <metrikos/metrics/norms.hpp>
#include <metrikos/metrics/periodic.hpp>
#include <metrikos/metrics/weighted.hpp>

namespace metrikos::detail {

/// For each kind of metric:
///   needs_double            whether its own data asks for double arithmetic
///   check<Space>(...)       throws unless it suits points of d coordinates, and avoids `out`
///   with_formula<T>(m, run) calls run(formula)
template <class Metric>
struct MetricTraits;

/// A metric without parameters or data.
template <class Metric, class Formula>
struct PlainTraits {
  static constexpr bool needs_double = false;
  static constexpr bool has_box = false;
  static constexpr bool has_weights = false;

  template <class Space>
  static void check(const Checks& /*checks*/, const Metric& /*metric*/, Index /*d*/,
                    const Argument& /*out*/) {}

  template <class T, class Run>
  static void with_formula([[maybe_unused]] const Metric& metric, const Run& run) {
    static_assert(is_formula<Formula, T>,
                  "metrikos: a metric needs the const members step(state, u, v), "
                  "merge(state, other) and finish(state, d), as templates on the coordinates' type "
                  "or with a state_type");
    if constexpr (!std::is_same_v<Formula, Metric>) {
      run(Formula{});
    } else if constexpr (is_formula<Formula, T>) {
      run(metric);
    }
  }
};

template <class Metric>
struct MetricTraits : PlainTraits<Metric, Metric> {};
template <>
struct MetricTraits<Euclidean> : PlainTraits<Euclidean, IntegerPowerSum<2, 2>> {};
template <>
struct MetricTraits<SquaredEuclidean> : PlainTraits<SquaredEuclidean, IntegerPowerSum<2, 1>> {};
template <>
struct MetricTraits<Manhattan> : PlainTraits<Manhattan, IntegerPowerSum<1, 1>> {};

template <>
struct MetricTraits<Minkowski> : PlainTraits<Minkowski, void> {
  template <class Space>
  static void check(const Checks& checks, const Minkowski& metric, Index /*d*/,
                    const Argument& /*out*/) {
    checks.require(metric.p > 0, "Minkowski's p is ", metric.p, " but must be positive");
  }

  template <class T, class Run>
  static void with_formula(const Minkowski& metric, const Run& run) {
    const double p = metric.p;
    if (p == 1) return run(IntegerPowerSum<1, 1>{});
    if (p == 2) return run(IntegerPowerSum<2, 2>{});
    if (p == 3) return run(IntegerPowerSum<3, 3>{});
    // From here on, the p-th root of any sum's share of its largest term rounds to about 1.
    if (p > 1 / Float<double>::epsilon) return run(Chebyshev{});
    run(RealPowerSum<T>(p));
  }
};

template <class Metric>
struct MetricTraits<Periodic<Metric>> {
  using Inner = MetricTraits<Metric>;
  static_assert(!Inner::has_box, "metrikos::Periodic: give a metric one box only");

  static constexpr bool needs_double = Inner::needs_double;
  static constexpr bool has_box = true;
  static constexpr bool has_weights = Inner::has_weights;

  template <class Space>
  static void check(const Checks& checks, const Periodic<Metric>& periodic, Index d,
                    const Argument& out) {
    checks.require(periodic.box.dimensions() == d, "the box has ", periodic.box.dimensions(),
                   " axes but the points have ", d, " columns");
    Inner::template check<Space>(checks, periodic.metric, d, out);
  }

  template <class T, class Run>
  static void with_formula(const Periodic<Metric>& periodic, const Run& run) {
    Inner::template with_formula<T>(periodic.metric, [&](auto formula) {
      std::visit(
          [&](auto lattice) {
            run(PeriodicFormula<decltype(formula), decltype(lattice)>{formula, lattice});
          },
          periodic.box.lattice());
    });
  }
};

template <class Metric, class Weights>
struct MetricTraits<Weighted<Metric, Weights>> {
  static_assert(is_view_of_rank<Weights, 1>(), "metrikos::Weighted: pass a rank-1 View of weights");
  using Inner = MetricTraits<Metric>;
  using W = element_t<Weights>;
  static_assert(!Inner::has_weights, "metrikos::Weighted: multiply the two sets of weights first");
  static_assert(is_element<W>, "metrikos::Weighted: the weights must be numbers");

  static constexpr bool needs_double = detail::needs_double<W>;
  static constexpr bool has_box = Inner::has_box;
  static constexpr bool has_weights = true;

  template <class Space>
  static void check(const Checks& checks, const Weighted<Metric, Weights>& weighted, Index d,
                    const Argument& out) {
    static_assert(can_access_all<Space, Weights>,
                  "metrikos::Weighted: copy the weights to memory that the execution space reads");
    const Argument weights = argument("weights", weighted.weights);
    checks.require(weights.extents[0] == d, "there are ", weights.extents[0],
                   " weights but the points have ", d, " columns");
    checks.input(weights);
    checks.disjoint(out, weights);
    Inner::template check<Space>(checks, weighted.metric, d, out);
  }

  template <class T, class Run>
  static void with_formula(const Weighted<Metric, Weights>& weighted, const Run& run) {
    const auto weights = vector_of<const W>(weighted.weights);
    Inner::template with_formula<T>(weighted.metric,
                                    [&](auto formula) { run(weigh(formula, weights)); });
  }

 private:
  template <class Formula>
  static WeightedFormula<Formula, W> weigh(const Formula& formula, Vector<const W> weights) {
    return {formula, weights};
  }

  /// Weights apply to the minimum image, whichever way the two are nested.
  template <class Formula, class Lattice>
  static PeriodicFormula<WeightedFormula<Formula, W>, Lattice> weigh(
      const PeriodicFormula<Formula, Lattice>& periodic, Vector<const W> weights) {
    return {{periodic.formula, weights}, periodic.lattice};
  }
};

/// The formula that gives the same distances when x and y change places.
template <class Formula>
auto exchanged(Formula formula) {
  if constexpr (is_symmetric<Formula>) {
    return formula;
  } else if constexpr (is_periodic<Formula>) {
    formula.exchanged = true;
    return formula;
  } else {
    return Exchanged<Formula>{formula};
  }
}

}  // namespace metrikos::detail
