#pragma once

#include <metrikos/core/grid.hpp>
#include <metrikos/detail/reduce/sources.hpp>
#include <metrikos/ops/promotion.hpp>
#include <metrikos/reducers/extremes.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

template <class Out>
struct ValueSink {
  static constexpr bool stores_indices = false;
  Out* values;

  template <class Result>
  METRIKOS_INLINE void store(const Index* offsets, const Result& result) const {
    values[offsets[0]] = convert<Out>(result);
  }
};

/// Stores where an extreme is and, unless `values` is null, the extreme too.
template <class Value, class Position>
struct LocatedSink {
  static constexpr bool stores_indices = true;
  Position* indices;
  Value* values;

  template <class Found>
  METRIKOS_INLINE void store(const Index* offsets, const Located<Found>& result) const {
    indices[offsets[0]] = Position(result.index);
    if (values != nullptr) values[offsets[1]] = Value(result.value);
  }
};

/// A reduction, in the form that every kernel takes. Each position of `kept` is an output, and
/// its items lie in `run_count` lines like `run`, which start at the positions of `runs`.
template <class SourceType, class FormulaType, class Sink>
struct Problem {
  using Source = SourceType;
  using Formula = FormulaType;
  using State = typename Formula::State;
  static constexpr int slots = Slots<Source>::count;

  Source source;
  Formula formula;
  Sink sink;
  Grid<slots> kept;
  Dimension<slots> run;
  Grid<slots> runs;
  Index outputs;
  Index run_count;

  METRIKOS_INLINE Index length() const { return run.extent * run_count; }

  METRIKOS_INLINE Line<Source> line(const Offsets<slots>& start) const {
    return {source, start, run.strides};
  }

  METRIKOS_INLINE void store(const Offsets<slots>& output, const State& state, double count) const {
    sink.store(output.of + Slots<Source>::first_output, formula.finish(state, count));
  }

  /// Whether neighbouring outputs' items are closer in memory than one output's.
  bool is_across() const {
    const auto distance = [](const Dimension<slots>& dimension) {
      return dimension.extent == 1 ? ~std::uint64_t{0} : std::uint64_t(dimension.strides.of[0]) - 1;
    };
    return distance(kept.dimensions[0]) < std::min(distance(run), distance(runs.dimensions[0]));
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
