// The host's kernel for evenly spaced outputs. Its inner loops run over outputs, so it reads a
// matrix row by row to reduce its columns, and pays little for each of many short rows.
#pragma once

#include <metrikos/detail/reduce/axes.hpp>

namespace metrikos::detail {

template <class Problem>
struct HostSweepKernel {
  using State = typename Problem::State;
  using Source = typename Problem::Source;
  static constexpr int block_outputs = sizeof(State) <= 32 ? 1024 : sizeof(State) <= 128 ? 256 : 16;

  AxesTask<VectorWalk, Problem> task;

  void operator()(Index block) const {
    const auto own = task;  // Stores provably leave a copy alone.
    const Problem& problem = own.problem;
    const auto share = own.share_of(block);
    const auto corner = problem.kept.at(share.first_output);
    Uninitialized<State, block_outputs> storage;
    State* const totals = storage.data();
    sweep(problem, share, corner, share.outputs, totals);

    if (own.parts == nullptr) {
      const auto& step = problem.kept.dimensions[0].strides;
      const auto length = double(problem.length());
      for (int i = 0; i < share.outputs; ++i)
        problem.store(corner.plus(i, step), totals[i], length);
    } else {
      for (int i = 0; i < share.outputs; ++i) own.emit(block, i, totals[i]);
    }
  }

 private:
  template <class Share>
  static void sweep(const Problem& problem, const Share& share, const SourceOffsets<Source>& corner,
                    int count, State* totals) {
    Uninitialized<State, block_outputs> storage;
    State* const later = storage.data();
    State* next = totals;
    for (Index run = share.first_run; run < share.last_run; ++run) {
      for (Index item = 0; item < share.items; item += batch_size) {
        const auto start =
            corner.plus(1, problem.runs.at(run)).plus(share.first_item + item, problem.run.strides);
        batches(problem, start, int(Lesser{}(share.items - item, Index{batch_size})), count, next);
        if (next == later) {
          for (int i = 0; i < count; ++i) problem.formula.merge(totals[i], later[i]);
        }
        next = later;
      }
    }
  }

  /// One batch of `size` items for each of `count` outputs.
  static METRIKOS_INLINE void batches(const Problem& problem, const SourceOffsets<Source>& start,
                                      int size, int count, State* states) {
    const auto& step = problem.kept.dimensions[0].strides;
    if (size == batch_size && Line<Source>{problem.source, start, step}.is_adjacent()) {
      auto unit_step = step;
      for (int operand = 0; operand < Source::operands; ++operand) unit_step.of[operand] = 1;
      METRIKOS_VECTORIZE
      for (int i = 0; i < count; ++i) {
        const Line<Source> line = problem.line(start.plus(i, unit_step));
        states[i] = problem.formula.of(
            Batch<Line<Source>, Line<Source>, Fold::whole, batch_size>{line, line});
      }
    } else {
      for (int i = 0; i < count; ++i) {
        const Line<Source> line = problem.line(start.plus(i, step));
        states[i] = problem.formula.of(
            Batch<Line<Source>, Line<Source>, Fold::looped, batch_size>{line, line, size});
      }
    }
  }
};

}  // namespace metrikos::detail
