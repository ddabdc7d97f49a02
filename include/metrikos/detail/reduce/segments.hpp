// The tasks that reduce ragged runs. The host cannot know their lengths, so a first kernel cuts the
// long ones into pieces and lists those. The list's order varies, but no result depends on it.
#pragma once

#include <metrikos/detail/primitives/integer_list.hpp>
#include <metrikos/detail/reduce/lanes.hpp>
#include <metrikos/detail/reduce/problem.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

struct Stretch {
  Index first;
  Index length;
};

struct SegmentTable {
  IntegerList offsets;
  Index count;
  Index rows;
  const Index* order;  // If not null, the offsets are into this list of rows.

  /// Whatever the offsets, this lies within the rows.
  METRIKOS_INLINE Stretch operator[](Index segment) const {
    const Index first = Lesser{}(Greater{}(offsets[segment], Index{0}), rows);
    return {first, Lesser{}(Greater{}(offsets[segment + 1], first), rows) - first};
  }
};

struct PieceList {
  struct Piece {
    Index segment;  // -1 for a place that stayed empty.
    Index number;
  };

  Index longest_uncut;
  Index piece_length;
  Index capacity;  // Enough unless segments overlap. One that finds no room stays uncut.
  Piece* pieces;
  Index* claimed;
  bool* is_cut;  // Only set for the segments over longest_uncut.

  METRIKOS_INLINE Index size() const { return Lesser{}(*claimed, capacity); }
};

struct CutKernel {
  SegmentTable segments;
  PieceList list;

  KOKKOS_FUNCTION void operator()(Index segment) const {
    const Index length = segments[segment].length;
    if (length <= list.longest_uncut) return;
    const Index count = ceil_div(length, list.piece_length);
    const Index first = Kokkos::atomic_fetch_add(list.claimed, count);
    const bool fits = first + count <= list.capacity;
    list.is_cut[segment] = fits;
    for (Index i = 0; i < count && first + i < list.capacity; ++i) {
      list.pieces[first + i] = {fits ? segment : -1, i};
    }
  }
};

/// A Problem whose run is cut into segments, and whose `kept` positions are the columns of each.
template <class Walk, class Problem>
struct SegmentedTask {
  using State = typename Problem::State;
  static constexpr bool is_staged = false;
  enum class Step { uncut, pieces, merge };

  Problem problem;
  Offsets<Problem::slots> segment_step;  // In the outputs.
  SegmentTable segments;
  PieceList list;
  State* parts;
  Step step;
  int block_outputs;

  /// The steps share one kernel, which spares the compiler two copies of the walk.
  METRIKOS_INLINE Index blocks() const {
    if (step == Step::uncut)
      return ceil_div<Index>(segments.count * problem.outputs, block_outputs);
    return list.size() * column_blocks();
  }

  METRIKOS_INLINE State accumulate(Index block, int slot, Lane lane) const {
    const Job job = job_of(block, slot);
    if (job.segment < 0) return problem.formula.identity();
    if (step == Step::merge) {
      return merged(problem.formula, parts + job.part, ceil_div(job.rows.length, list.piece_length),
                    problem.outputs, lane);
    }

    Accumulator total(problem.formula);
    auto line = problem.line(problem.kept.at(job.column));
    if (segments.order == nullptr) {
      line.advance(job.rows.first);
      Walk::add(total, line, job.rows.length, lane);
    } else {
      const PickedLine<typename Problem::Source> picked{line, segments.order + job.rows.first};
      Walk::add(total, picked, job.rows.length, lane);
    }
    return total.state();
  }

  METRIKOS_INLINE void emit(Index block, int slot, const State& state) const {
    const Job job = job_of(block, slot);
    if (job.segment < 0) return;
    if (step == Step::pieces) {
      parts[job.part] = state;
    } else {
      problem.store(problem.kept.at(job.column).plus(job.segment, segment_step), state,
                    double(job.rows.length));
    }
  }

 private:
  struct Job {
    Index segment = -1;  // Nothing to do.
    Index column = 0;
    Stretch rows{};
    Index part = 0;
  };

  METRIKOS_INLINE Index column_blocks() const {
    return ceil_div<Index>(problem.outputs, block_outputs);
  }

  METRIKOS_INLINE Job job_of(Index block, int slot) const {
    if (step == Step::uncut) {
      const Index output = block * block_outputs + slot;
      const Index segment = problem.outputs == 1 ? output : output / problem.outputs;
      if (segment >= segments.count) return {};
      const Stretch rows = segments[segment];
      if (rows.length > list.longest_uncut && list.is_cut[segment]) return {};
      return {segment, output - segment * problem.outputs, rows};
    }

    const Index place = block / column_blocks();
    const Index column = (block - place * column_blocks()) * block_outputs + slot;
    const PieceList::Piece piece = list.pieces[place];
    if (piece.segment < 0 || column >= problem.outputs) return {};
    Stretch rows = segments[piece.segment];
    if (step == Step::pieces) {
      const Index skipped = piece.number * list.piece_length;
      rows = {rows.first + skipped, Lesser{}(rows.length - skipped, list.piece_length)};
    } else if (piece.number > 0) {
      return {};
    }
    return {piece.segment, column, rows, place * problem.outputs + column};
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
