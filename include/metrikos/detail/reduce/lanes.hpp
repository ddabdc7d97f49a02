// Runs a task, in which some lanes share each output. The order of merging follows from the shape
// alone, which is what makes results repeatable.
//
// A task's work comes in `blocks()` of up to `Crew::outputs` outputs, and it has the members
//   accumulate(block, slot, lane)   one lane's state for an output; the identity if there is none
//   emit(block, slot, state)        what becomes of the merged state
// If it `is_staged`, accumulate also takes the team and `scratch_packets()` of its scratch.
#pragma once

#include <algorithm>
#include <limits>
#include <string>

#include <metrikos/detail/backend/launch.hpp>
#include <metrikos/detail/backend/packet.hpp>
#include <metrikos/detail/reduce/walk.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

inline constexpr int largest_reduce_team = 256;
inline constexpr int largest_staged_team = 128;
inline constexpr int most_reduce_scratch = 35 << 10;

/// What scratch is counted in.
using ScratchPacket = Packet<std::uint32_t, 4>;

/// The threads of a team: `lanes` for each of `outputs`.
struct Crew {
  int outputs;
  int lanes;
  bool lanes_adjacent;  // Otherwise consecutive threads take consecutive outputs.
};

template <class Task>
struct LanesKernel {
  using State = typename Task::State;
  Task task;
  Crew crew;
  int first_half;  // The largest power of two below crew.lanes.
  int scratch_packets;

  template <class Team>
  METRIKOS_INLINE void operator()(const Team& team) const {
    const unsigned rank = team.team_rank();
    const unsigned inner = crew.lanes_adjacent ? crew.lanes : crew.outputs;
    const int slot = int(crew.lanes_adjacent ? rank / inner : rank % inner);
    const int lane = int(crew.lanes_adjacent ? rank % inner : rank / inner);
    auto* const scratch = team_storage<ScratchPacket>(team, scratch_packets);
    auto* const states = reinterpret_cast<State*>(scratch);

    const Index blocks = task.blocks();
    METRIKOS_DEVICE_UNROLL(1)
    for (Index block = team.league_rank(); block < blocks; block += team.league_size()) {
      State state = [&] {
        if constexpr (Task::is_staged) {
          return task.accumulate(block, slot, Lane{lane, crew.lanes}, team, scratch);
        } else {
          return task.accumulate(block, slot, Lane{lane, crew.lanes});
        }
      }();
      if (crew.lanes > 1) {
        // Lane by lane, so that each round's merges fall to the fewest warps.
        states[lane * crew.outputs + slot] = state;
        team.team_barrier();
        state = states[rank];
        METRIKOS_DEVICE_UNROLL(1)
        for (unsigned half = first_half * crew.outputs; half >= unsigned(crew.outputs); half /= 2) {
          if (rank < half && rank + half < unsigned(team.team_size())) {
            task.problem.formula.merge(state, states[rank + half]);
            states[rank] = state;
          }
          team.team_barrier();
        }
      }
      if (rank < unsigned(crew.outputs)) task.emit(block, int(rank), state);
    }
  }
};

/// On the host, one thread takes a whole block.
template <class Task>
struct BlocksKernel {
  Task task;
  int outputs;
  Index workers;

  KOKKOS_FUNCTION void operator()(Index worker) const {
    const Task own = task;  // Stores provably leave a copy alone.
    for (Index block = worker; block < own.blocks(); block += workers) {
      for (int slot = 0; slot < outputs; ++slot) {
        own.emit(block, slot, own.accumulate(block, slot, Lane{}));
      }
    }
  }
};

/// `workers` teams or host iterations share the task's blocks.
template <class Walk, class Space, class Task>
void run_task(const std::string& label, const Space& space, const Task& task, const Crew& crew,
              Index workers) {
  if constexpr (std::is_same_v<Walk, VectorWalk>) {
    run_range(label, space, workers, BlocksKernel<Task>{task, crew.outputs, workers}, block_grain);
  } else {
    const int size = crew.outputs * crew.lanes;
    int first_half = 1;
    while (2 * first_half < crew.lanes) first_half *= 2;
    constexpr int state_bytes = sizeof(typename Task::State);
    int packets = crew.lanes > 1 ? ceil_div<int>(size * state_bytes, sizeof(ScratchPacket)) : 0;
    if constexpr (Task::is_staged) packets = std::max(packets, task.scratch_packets());

    // These leave a thread 80 registers, or 128 for a large state or the loads of several arrays.
    constexpr bool is_lean = state_bytes <= (Task::is_staged ? 64 : 32) &&
                             decltype(Task::problem)::Source::operands == 1;
    constexpr int threads = Task::is_staged ? largest_staged_team : largest_reduce_team;
    constexpr int resident = (is_lean ? 768 : 512) / threads;
    constexpr int scratch = Task::is_staged ? most_reduce_scratch
                                            : std::min(threads * state_bytes, most_reduce_scratch);
    Kokkos::TeamPolicy<Space, Bounds<threads, resident, scratch>> policy(
        space, int(std::min<Index>(workers, std::numeric_limits<int>::max())), size);
    policy.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes<ScratchPacket>(packets)));
    launch_kernel(label, policy, LanesKernel<Task>{task, crew, first_half, packets});
  }
}

/// One lane's share of `count` states, merged.
template <class Formula, class State>
METRIKOS_INLINE State merged(const Formula& formula, const State* states, Index count, Index stride,
                             Lane lane) {
  if (lane.number >= count) return formula.identity();
  State total = states[lane.number * stride];
  Index i = lane.number + lane.count;
  State next = i < count ? states[i * stride] : total;
  METRIKOS_DEVICE_UNROLL(1)
  while (i < count) {
    const State current = next;
    i += lane.count;
    if (i < count) next = states[i * stride];  // It arrives during the merge.
    formula.merge(total, current);
  }
  return total;
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
