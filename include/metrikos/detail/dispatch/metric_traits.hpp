// From the caller's metric to a formula on real coordinates.
#pragma once

#include <type_traits>

#include <metrikos/core/checks.hpp>
#include <metrikos/metrics/any.hpp>
#include <metrikos/metrics/periodic.hpp>
#include <metrikos/metrics/weighted.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// For each kind of metric:
///   needs_double            whether its own data asks for double arithmetic
///   check<Space>(...)       throws unless it suits points of d coordinates, and avoids `out`
///   suits(m, d)             the same question, for kernels
///   with_formula<T>(m, run) calls run(formula)
template <class Metric>
struct MetricTraits;

/// Stands for the formula where an AnyMetric turns out to be one that would not have compiled.
struct Refusal {
  const char* reason;
};

/// A metric without parameters or data.
template <class Metric, class Formula>
struct PlainTraits {
  static constexpr bool needs_double = false;
  static constexpr bool has_box = false;
  static constexpr bool has_weights = false;
  static constexpr bool is_any = false;
  static constexpr bool is_built_in = BuiltInMetrics::has<Metric>;

  template <class Space>
  static void check(const Checks& /*checks*/, const Metric& /*metric*/, Index /*d*/,
                    const Argument& /*out*/) {}

  static METRIKOS_INLINE bool suits(const Metric& /*metric*/, Index /*d*/) { return true; }

  METRIKOS_CALLS_EITHER_SIDE
  template <class T, class Run>
  static KOKKOS_FUNCTION void with_formula([[maybe_unused]] const Metric& metric, const Run& run) {
    static_assert(is_built_in || is_formula<Formula, T>,
                  "metrikos: a metric needs the const members step(state, u, v), "
                  "merge(state, other) and finish(state, d), as templates on the coordinates' type "
                  "or with a state_type");
    if constexpr (is_built_in) {
      run(Formula{});
    } else if constexpr (is_formula<Formula, T>) {
      run(metric);
    }
  }
};

using CosineFormula = Normalised<Normalisation::unit_norm, HalfChord>;

template <class Metric>
struct MetricTraits : PlainTraits<Metric, Metric> {};
template <>
struct MetricTraits<Euclidean> : PlainTraits<Euclidean, IntegerPowerSum<2, 2>> {};
template <>
struct MetricTraits<SquaredEuclidean> : PlainTraits<SquaredEuclidean, IntegerPowerSum<2, 1>> {};
template <>
struct MetricTraits<Manhattan> : PlainTraits<Manhattan, IntegerPowerSum<1, 1>> {};
template <>
struct MetricTraits<Cosine> : PlainTraits<Cosine, CosineFormula> {};
template <>
struct MetricTraits<Correlation>
    : PlainTraits<Correlation, Normalised<Normalisation::centred_unit_norm, HalfChord>> {};
template <>
struct MetricTraits<JensenShannon>
    : PlainTraits<JensenShannon, Normalised<Normalisation::unit_sum, SharedEntropy>> {};

template <>
struct MetricTraits<Haversine> : PlainTraits<Haversine, Haversine> {
  template <class Space>
  static void check(const Checks& checks, const Haversine& metric, Index d,
                    const Argument& /*out*/) {
    checks.require(suits(metric, d),
                   "Haversine takes a latitude and a longitude, but the points have ", d,
                   " columns");
  }

  static METRIKOS_INLINE bool suits(const Haversine& /*metric*/, Index d) { return d == 2; }
};

template <>
struct MetricTraits<Minkowski> : PlainTraits<Minkowski, void> {
  template <class Space>
  static void check(const Checks& checks, const Minkowski& metric, Index d,
                    const Argument& /*out*/) {
    checks.require(suits(metric, d), "Minkowski's p is ", metric.p, " but must be positive");
  }

  static METRIKOS_INLINE bool suits(const Minkowski& metric, Index /*d*/) { return metric.p > 0; }

  METRIKOS_CALLS_EITHER_SIDE
  template <class T, class Run>
  static KOKKOS_FUNCTION void with_formula(const Minkowski& metric, const Run& run) {
    const double p = metric.p;
    if (p == 1) return run(IntegerPowerSum<1, 1>{});
    if (p == 2) return run(IntegerPowerSum<2, 2>{});
    if (p == 3) return run(IntegerPowerSum<3, 3>{});
    // From here on, the p-th root of any sum's share of its largest term rounds to about 1.
    if (p > 1 / Float<double>::epsilon) return run(Chebyshev{});
    run(RealPowerSum<T>(p));
  }
};

template <>
struct MetricTraits<AnyMetric> : PlainTraits<AnyMetric, void> {
  static constexpr bool is_any = true;
  static constexpr bool is_built_in = true;

  template <class Space>
  static void check(const Checks& checks, const AnyMetric& any, Index d, const Argument& out) {
    any.visit([&](auto metric) {
      MetricTraits<decltype(metric)>::template check<Space>(checks, metric, d, out);
    });
  }

  static METRIKOS_INLINE bool suits(const AnyMetric& any, Index d) {
    bool answer = false;
    any.visit([&](auto metric) { answer = MetricTraits<decltype(metric)>::suits(metric, d); });
    return answer;
  }

  template <class T, class Run>
  static KOKKOS_FUNCTION void with_formula(const AnyMetric& any, const Run& run) {
    any.visit([&](auto metric) {
      MetricTraits<decltype(metric)>::template with_formula<T>(metric, run);
    });
  }
};

/// The traits that a wrapper takes from the metric inside it.
template <class Metric>
struct WrapperTraits {
  using Inner = MetricTraits<Metric>;
  static constexpr bool needs_double = Inner::needs_double;
  static constexpr bool has_box = Inner::has_box;
  static constexpr bool has_weights = Inner::has_weights;
  static constexpr bool is_any = Inner::is_any;
  static constexpr bool is_built_in = Inner::is_built_in;
};

template <class Metric>
struct MetricTraits<Periodic<Metric>> : WrapperTraits<Metric> {
  using Inner = MetricTraits<Metric>;
  static_assert(!Inner::has_box, "metrikos::Periodic: give a metric one box only");
  static constexpr bool has_box = true;

  template <class Space>
  static void check(const Checks& checks, const Periodic<Metric>& periodic, Index d,
                    const Argument& out) {
    checks.require(periodic.box.dimensions() == d, "the box has ", periodic.box.dimensions(),
                   " axes but the points have ", d, " columns");
    Inner::template check<Space>(checks, periodic.metric, d, out);
  }

  static METRIKOS_INLINE bool suits(const Periodic<Metric>& periodic, Index d) {
    return periodic.box.dimensions() == d && Inner::suits(periodic.metric, d);
  }

  template <class T, class Run>
  static KOKKOS_FUNCTION void with_formula(const Periodic<Metric>& periodic, const Run& run) {
    Inner::template with_formula<T>(
        periodic.metric, [&](const auto& formula) { wrap(formula, periodic.box.lattice(), run); });
  }

 private:
  METRIKOS_CALLS_EITHER_SIDE
  template <class Formula, class Run>
  static KOKKOS_FUNCTION void wrap([[maybe_unused]] const Formula& formula,
                                   [[maybe_unused]] const Box::Lattice& lattice, const Run& run) {
    if constexpr (sees_only_gaps<Formula> || !Inner::is_built_in) {
      if (lattice.is_triclinic)
        return run(PeriodicFormula<Formula, TriclinicLattice>{formula, lattice.triclinic});
      run(PeriodicFormula<Formula, RectangularLattice>{formula, lattice.rectangular});
    } else {
      static_assert(Inner::is_any, "metrikos::Periodic: pass a metric that depends on gaps alone");
      run(Refusal{"Periodic needs a metric that depends on gaps alone"});
    }
  }
};

template <class Metric, class Weights>
struct MetricTraits<Weighted<Metric, Weights>> : WrapperTraits<Metric> {
  static_assert(is_view_of_rank<Weights, 1>(), "metrikos::Weighted: pass a rank-1 View of weights");
  using Inner = MetricTraits<Metric>;
  using W = element_t<Weights>;
  static_assert(!Inner::has_weights, "metrikos::Weighted: multiply the two sets of weights first");
  static_assert(is_element<W>, "metrikos::Weighted: the weights must be numbers");

  static constexpr bool needs_double = detail::needs_double<W>;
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

  static METRIKOS_INLINE bool suits(const Weighted<Metric, Weights>& weighted, Index d) {
    return Index(weighted.weights.extent(0)) == d &&
           (d == 0 || weighted.weights.data() != nullptr) && Inner::suits(weighted.metric, d);
  }

  template <class T, class Run>
  static KOKKOS_FUNCTION void with_formula(const Weighted<Metric, Weights>& weighted,
                                           const Run& run) {
    Inner::template with_formula<T>(weighted.metric, [&](const auto& formula) {
      pass_on(weigh(formula, vector_of<const W>(weighted.weights)), run);
    });
  }

 private:
  METRIKOS_CALLS_EITHER_SIDE
  template <class Formula, class Run>
  static KOKKOS_FUNCTION void pass_on(const Formula& formula, const Run& run) {
    run(formula);
  }

  template <class Formula>
  static METRIKOS_INLINE auto weigh([[maybe_unused]] const Formula& formula,
                                    [[maybe_unused]] Vector<const W> weights) {
    if constexpr (std::is_same_v<Formula, Refusal>) {
      return formula;
    } else if constexpr (MetricList<
                             BitHamming, Haversine,
                             Normalised<Normalisation::unit_sum, SharedEntropy>>::has<Formula>) {
      static_assert(Inner::is_any,
                    "metrikos::Weighted: BitHamming, JensenShannon and Haversine take no weights");
      return Refusal{"BitHamming, JensenShannon and Haversine take no weights"};
    } else if constexpr (is_normalised<Formula>) {
      return Normalised<Formula::kind, HalfChord, Vector<const W>>{{}, weights};
    } else if constexpr (is_periodic<Formula>) {
      // Weights apply to the minimum image, whichever way the two are nested.
      const auto inner = weigh(formula.formula, weights);
      return PeriodicFormula<std::decay_t<decltype(inner)>, decltype(formula.lattice)>{
          inner, formula.lattice};
    } else if constexpr (std::is_same_v<Formula, Hamming> || std::is_same_v<Formula, Jaccard>) {
      return WeightedShare<Formula, W>{formula, weights};
    } else {
      return WeightedFormula<Formula, W>{formula, weights};
    }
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
METRIKOS_IEEE_END
