// Launches. On the host, work that one thread would get anyway runs on the calling thread, which
// wakes no other.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

#include <metrikos/detail/backend/environment.hpp>
#include <metrikos/detail/backend/host_threads.hpp>
#include <metrikos/detail/compat/kokkos.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// A kernel as a host's threads run it: in the default floating-point environment.
template <class Kernel>
struct OnHostThread {
  Kernel kernel;

  template <class Work>
  void operator()(const Work& work) const {
    const DefaultEnvironment environment;
    run(work);
  }

 private:
  template <class Work>
  METRIKOS_ON_LIBRARY_TARGET __attribute__((noinline)) void run(const Work& work) const {
    kernel(work);
  }
};

/// Kokkos::parallel_for. Every kernel that does not run on the calling thread starts here.
template <class Policy, class Kernel>
void launch_kernel(const std::string& label, const Policy& policy, const Kernel& kernel) {
  if constexpr (is_host_space<typename Policy::execution_space>) {
    const auto turn = turn_to_launch<typename Policy::execution_space>();
    Kokkos::parallel_for(label, policy, OnHostThread<Kernel>{kernel});
  } else {
    Kokkos::parallel_for(label, light_weight(policy), kernel);
  }
}

/// A kernel without its type, so that one copy of its code serves the threads and the caller.
template <class... Arguments>
struct ErasedKernel {
  const void* kernel;
  void (*run)(const void*, Arguments...);
};

/// Profiling tools see it as any other kernel.
template <class Space, class Work>
void run_on_caller(const std::string& label, const Space& space, const Work& work) {
  std::uint64_t number = 0;
  Kokkos::Profiling::beginParallelFor(label, Kokkos::Tools::Experimental::device_id(space),
                                      &number);
  work();
  Kokkos::Profiling::endParallelFor(number);
}

struct Stretches {
  ErasedKernel<std::int64_t, std::int64_t> body;
  std::int64_t count;
  std::int64_t length;

  void operator()(std::int64_t number) const {
    body.run(body.kernel, number * length, std::min((number + 1) * length, count));
  }
};

/// How many iterations take about as long as waking a host's threads: for light ones, and for those
/// that each have a block of work.
inline constexpr std::int64_t light_grain = 2048;
inline constexpr std::int64_t block_grain = 1;

enum class Load { even, uneven };

template <class Space>
void run_stretches(const std::string& label, const Space& space, std::int64_t count,
                   std::int64_t grain, Load load, ErasedKernel<std::int64_t, std::int64_t> body) {
  if (count <= grain) return run_on_caller(label, space, [&] { body.run(body.kernel, 0, count); });
  const std::int64_t wanted = std::int64_t{space.concurrency()} * (load == Load::even ? 1 : 64);
  const Stretches stretches{body, count, (count + wanted - 1) / wanted};
  const std::int64_t launched = (count + stretches.length - 1) / stretches.length;
  if (load == Load::even) {
    launch_kernel(label, range_policy(space, launched), stretches);
  } else {
    launch_kernel(label, range_policy<Kokkos::Schedule<Kokkos::Dynamic>>(space, launched),
                  stretches);
  }
}

/// Such a kernel has a faster way for a host to take consecutive iterations.
template <class Kernel, class = void>
inline constexpr bool takes_stretches = false;
template <class Kernel>
inline constexpr bool takes_stretches<Kernel, std::void_t<decltype(&Kernel::run_stretch)>> = true;

template <class Kernel>
METRIKOS_ON_LIBRARY_TARGET void run_iterations(const void* erased, std::int64_t first,
                                               std::int64_t end) {
  const Kernel own = *static_cast<const Kernel*>(erased);  // Stores provably leave it alone.
  if constexpr (takes_stretches<Kernel>) {
    own.run_stretch(first, end);
  } else {
    for (std::int64_t i = first; i < end; ++i) own(i);
  }
}

/// Calls `kernel(i)` for each i below `count`. The `Properties` are for a GPU's policy.
template <class... Properties, class Space, class Kernel>
void run_range(const std::string& label, const Space& space, std::int64_t count,
               const Kernel& kernel, [[maybe_unused]] std::int64_t grain = light_grain,
               [[maybe_unused]] Load load = Load::even) {
  if constexpr (is_host_space<Space>) {
    run_stretches(label, space, count, grain, load, {&kernel, run_iterations<Kernel>});
  } else {
    launch_kernel(label, range_policy<Properties...>(space, count), kernel);
  }
}

/// What a kernel needs of a team, for a host thread on its own.
struct LoneTeam {
  int rank;
  int teams;
  void* scratch;

  METRIKOS_INLINE int league_rank() const { return rank; }
  METRIKOS_INLINE int league_size() const { return teams; }
  METRIKOS_INLINE int team_rank() const { return 0; }
  METRIKOS_INLINE int team_size() const { return 1; }
  METRIKOS_INLINE void team_barrier() const {}
  METRIKOS_INLINE const LoneTeam& team_scratch(int /*level*/) const { return *this; }
  METRIKOS_INLINE void* get_shmem(std::size_t /*bytes*/) const { return scratch; }
};

struct LoneTeams {
  static constexpr int scratch_level = 1;  // Hosts offer little at level 0.

  ErasedKernel<const LoneTeam&> body;
  std::size_t bytes;

  template <class Team>
  void operator()(const Team& team) const {
    body.run(body.kernel, {team.league_rank(), team.league_size(),
                           team.team_scratch(scratch_level).get_shmem(bytes)});
  }
};

template <class Kernel>
METRIKOS_ON_LIBRARY_TARGET void run_lone_team(const void* erased, const LoneTeam& team) {
  (*static_cast<const Kernel*>(erased))(team);
}

/// Launches teams of up to `Size` threads, each with a `Scratch`. `Resident` of them should fit on
/// a GPU multiprocessor. `HostSchedule` is for a host's teams of one thread.
template <int Size, int Resident, class Scratch, class HostSchedule = Kokkos::Dynamic, class Space,
          class Kernel>
void run_teams(const std::string& label, const Space& space, std::int64_t teams,
               const Kernel& kernel, [[maybe_unused]] int size = Size) {
  constexpr std::size_t bytes = scratch_bytes<Scratch>();
  if constexpr (is_host_space<Space> && Size == 1) {
    const ErasedKernel<const LoneTeam&> body{&kernel, run_lone_team<Kernel>};
    if (teams == 1) {
      ThreadScratch scratch(bytes);
      return run_on_caller(label, space, [&] { body.run(body.kernel, {0, 1, scratch.data()}); });
    }
    Kokkos::TeamPolicy<Space, Kokkos::Schedule<HostSchedule>> policy(space, int(teams), 1);
    policy.set_scratch_size(LoneTeams::scratch_level, Kokkos::PerTeam(bytes));
    launch_kernel(label, policy, LoneTeams{body, bytes});
  } else {
    Kokkos::TeamPolicy<Space, Bounds<Size, Resident, bytes>> policy(space, int(teams), size);
    policy.set_scratch_size(0, Kokkos::PerTeam(bytes));
    launch_kernel(label, policy, kernel);
  }
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
