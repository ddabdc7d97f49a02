// The host's kernel for axes. A team of one thread takes some blocks of outputs, each along the
// fastest kept dimension.
#pragma once

#include <metrikos/detail/reduce/axes.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

enum class HostWay {
  short_rows,  // An output is one scalar loop.
  rows,        // SIMD along each output's items.
  transposed,  // Likewise, for a few columns, a batch each in turn, from a transposed copy.
  columns      // SIMD across the outputs, as many rows at a time as memory can stream.
};

template <class Problem>
struct HostSweepKernel {
  using State = typename Problem::State;
  using Source = typename Problem::Source;
  using Task = AxesTask<VectorWalk, Problem>;
  static constexpr int most_outputs = sizeof(State) <= 64 ? 1024 : sizeof(State) <= 256 ? 256 : 16;
  static constexpr int long_batch =
      VectorWalk::longest_batch<typename Problem::Formula, item_t<Source>>;
  static constexpr int most_transposed = std::max(128 / int(sizeof(item_t<Source>)), 24);

  using Element = decltype(item_t<Source>::element);
  static constexpr int pitch = long_batch + 16;

  struct Scratch {
    alignas(host_line_bytes) State totals[most_outputs];
    alignas(host_line_bytes) State later[most_outputs];
    alignas(host_line_bytes) Element transposed[is_plain<Source> ? most_transposed * pitch : 1];
  };

  Task task;
  HostWay way;

  void operator()(const LoneTeam& team) const {
    Scratch& scratch = *team_storage<Scratch>(team);
    const Index each = ceil_div<Index>(task.blocks(), team.league_size());
    const Index end = Lesser{}((team.league_rank() + 1) * each, task.blocks());
    for (Index block = team.league_rank() * each; block < end; ++block) run_block(block, scratch);
  }

 private:
  using Share = typename Task::Share;
  using Corner = SourceOffsets<Source>;

  void run_block(Index block, Scratch& scratch) const {
    const Share share = task.share_of(block);
    const Corner corner = task.problem.kept.at(share.first_output);
    if (way == HostWay::short_rows) {  // Loops would cost a point's coordinates more than they do.
      if (share.items == 2) return fill_short_rows<Fold::whole, 2>(share, corner);
      if (share.items == 3) return fill_short_rows<Fold::whole, 3>(share, corner);
      return fill_short_rows<Fold::looped, batch_size>(share, corner);
    }

    State* const totals = scratch.totals;
    std::fill_n(totals, share.outputs, task.problem.formula.identity());
    for (Index run = share.first_run; run < share.last_run; ++run) {
      const Corner start = corner.plus(1, task.problem.runs.at(run))
                               .plus(share.first_item, task.problem.run.strides);
      if (way == HostWay::columns) {
        add_columns(start, share, run == share.first_run, totals, scratch.later);
      } else {
        add_rows(start, share, run == share.first_run, totals, scratch.transposed);
      }
    }
    emit(share, corner, totals);
  }

  // Each of these is a function of its own, with a copy of the problem that stores provably leave
  // alone. GCC optimises the loops much better so.

  template <Fold Kind, int Size>
  METRIKOS_HOST_KERNEL void fill_short_rows(Share share, Corner corner) const {
    Problem problem = task.problem;
    for (int i = 0; i < share.outputs; ++i) {
      Line<Source> line = problem.line(corner.plus(i, problem.kept.dimensions[0].strides));
      Batch<Line<Source>, Line<Source>, Kind, Size> batch{line, line, int(share.items)};
      problem.store(line.first, problem.formula.of(batch), double(share.items));
    }
  }

  METRIKOS_HOST_KERNEL void add_rows(Corner start, Share share, bool is_first, State* totals,
                                     [[maybe_unused]] Element* copy) const {
    Problem problem = task.problem;
    Corner step = problem.kept.dimensions[0].strides;
    Corner along = problem.run.strides;
    const bool transposes = way == HostWay::transposed;
    const Index turn = transposes ? long_batch : share.items;

    for (Index item = 0; item < share.items; item += turn, is_first = false) {
      const Index count = Lesser{}(share.items - item, turn);
      Corner first = start.plus(item, task.problem.run.strides);
      const Element* prefetched = nullptr;
      if constexpr (is_plain<Source>) {
        if (transposes) {
          const Element* const rows = task.problem.source.data + first.of[0];
          copy_transposed(rows, task.problem.run.strides.of[0],
                          task.problem.kept.dimensions[0].strides.of[0], int(count), share.outputs,
                          copy, pitch);
          prefetched = rows;
          problem.source.data = copy;
          first.of[0] = 0;
          step.of[0] = pitch;
          along.of[0] = 1;
        }
      }
      for (int i = 0; i < share.outputs; ++i) {
        // Each output asks memory for its share of the next turn's rows.
        if (prefetched != nullptr && task.problem.run.strides.of[0] <= 2 * share.outputs) {
          const Index bytes = turn * task.problem.run.strides.of[0] * Index(sizeof(Element));
          prefetch_on_host(prefetched, bytes + i * (bytes / share.outputs), bytes / share.outputs);
        }
        Accumulator total(problem.formula);
        VectorWalk::add(total, Line<Source>{problem.source, first.plus(i, step), along}, count,
                        Lane{}, !transposes);
        if (is_first) {
          totals[i] = total.state();
        } else {
          problem.formula.merge(totals[i], total.state());
        }
      }
    }
  }

  /// One batch of `size` items for each of `outputs`, which are SIMD lanes.
  METRIKOS_HOST_KERNEL void of_each(Corner first, int size, int outputs, State* states) const {
    Problem problem = task.problem;
    Corner step = problem.kept.dimensions[0].strides;
    for (int operand = 0; operand < Source::operands; ++operand) step.of[operand] = 1;
    const Index apart = opaque(1);  // GCC cannot vectorise dense stores of mixed types.
    METRIKOS_VECTORIZE
    for (int i = 0; i < outputs; ++i) {
      Line<Source> line = problem.line(first.plus(i, step));
      Clamped<Line<Source>> items{line, size - 1};
      states[i * apart] = problem.formula.of(
          Batch<decltype(items), Line<Source>, Fold::guarded, batch_size, 2>{items, line, size});
    }
  }

  /// The outputs are adjacent in each operand.
  METRIKOS_HOST_KERNEL void add_columns(Corner start, Share share, bool is_first, State* totals,
                                        State* later) const {
    const Problem& problem = task.problem;
    for (Index item = 0; item < share.items; item += batch_size, is_first = false) {
      of_each(start.plus(item, problem.run.strides),
              int(Lesser{}(share.items - item, Index{batch_size})), share.outputs,
              is_first ? totals : later);
      for (int i = 0; i < share.outputs && !is_first; ++i)
        problem.formula.merge(totals[i], later[i]);
    }
  }

  METRIKOS_HOST_KERNEL void emit(Share share, Corner corner, const State* totals) const {
    Problem problem = task.problem;
    if (task.parts == nullptr) {
      for (int i = 0; i < share.outputs; ++i)
        problem.store(corner.plus(i, problem.kept.dimensions[0].strides), totals[i],
                      double(problem.length()));
    } else {
      for (int i = 0; i < share.outputs; ++i)
        task.parts[(share.first_output + i) * task.split.parts() + share.part] = totals[i];
    }
  }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
