// Everything that differs between Kokkos 3.4 and 5.2, behind names that do not.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

#include <Kokkos_Core.hpp>

#include <metrikos/detail/compat/compiler.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

template <class View>
inline constexpr int rank_of = int(View::rank);

template <class Space, class MemorySpace>
inline constexpr bool can_access = Kokkos::SpaceAccessibility<Space, MemorySpace>::accessible;

template <class Space>
inline constexpr bool is_host_space = can_access<Kokkos::HostSpace, typename Space::memory_space>&&
    can_access<Space, Kokkos::HostSpace>;

/// The host's launches rely on a kernel being done when it returns, and the GPU's code is CUDA's.
template <class Space>
inline constexpr bool is_supported_space = is_host_space<Space>;
#ifdef KOKKOS_ENABLE_HPX
template <>
inline constexpr bool is_supported_space<Kokkos::Experimental::HPX> = false;
#endif

/// Before Kokkos 4, all the host threads that use Serial share one block of scratch, without a
/// lock.
template <class Space>
inline constexpr bool instances_share_scratch = false;
#if defined(KOKKOS_ENABLE_SERIAL) && KOKKOS_VERSION < 40000
template <>
inline constexpr bool instances_share_scratch<Kokkos::Serial> = true;
#endif

/// The host memory that the space copies to and from fastest.
template <class Space>
struct StagingSpace {
  using type = Kokkos::HostSpace;
};

#ifdef KOKKOS_ENABLE_CUDA
template <>
inline constexpr bool is_supported_space<Kokkos::Cuda> = true;

template <>
struct StagingSpace<Kokkos::Cuda> {
  using type = Kokkos::CudaHostPinnedSpace;
};
#endif

#if defined(KOKKOS_HALF_T_IS_FLOAT) && !KOKKOS_HALF_T_IS_FLOAT
template <class T>
inline constexpr bool is_kokkos_half = std::is_same_v<T, Kokkos::Experimental::half_t>;
#else
template <class T>
inline constexpr bool is_kokkos_half = false;
#endif

#if defined(KOKKOS_BHALF_T_IS_FLOAT) && !KOKKOS_BHALF_T_IS_FLOAT
template <class T>
inline constexpr bool is_kokkos_bfloat16 = std::is_same_v<T, Kokkos::Experimental::bhalf_t>;
#else
template <class T>
inline constexpr bool is_kokkos_bfloat16 = false;
#endif

#ifdef __CUDA_ARCH__
constexpr bool in_gpu_code = true;
#else
constexpr bool in_gpu_code = false;
#endif

template <class Space>
void fence(const Space& space, [[maybe_unused]] const std::string& label) {
#if KOKKOS_VERSION >= 30500
  space.fence(label);
#else
  space.fence();
#endif
}

template <class View, class Space>
View allocate_uninitialized([[maybe_unused]] const Space& space, const std::string& label,
                            std::size_t count) {
#if KOKKOS_VERSION >= 30700
  return View(Kokkos::view_alloc(space, Kokkos::WithoutInitializing, label), count);
#else
  return View(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), count);
#endif
}

/// The first `count` elements of the allocation that a rank-1 View starts, which may be more than
/// it shows. If there are not so many, it has none.
template <class View>
View within_allocation(const View& view, std::size_t count) {
  const auto* const record = view.impl_track().template get_record<typename View::memory_space>();
  if (record == nullptr || record->data() != view.data() ||
      record->size() / sizeof(typename View::value_type) < count)
    return View();
#if KOKKOS_VERSION >= 40700 && !defined(KOKKOS_ENABLE_IMPL_VIEW_LEGACY)
  return View(view.data_handle(), typename View::mapping_type(typename View::extents_type(count)));
#else
  return View(view.impl_track(), View(view.data(), count).impl_map());
#endif
}

/// Without this hint, a large functor is launched through constant memory, which waits.
template <class Policy>
auto light_weight(const Policy& policy) {
  return Kokkos::Experimental::require(policy,
                                       Kokkos::Experimental::WorkItemProperty::HintLightWeight);
}

/// Kokkos' default index is 32 bits wide on GPUs.
template <class... Properties, class Space>
auto range_policy(const Space& space, std::int64_t count) {
  return Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>, Properties...>(space, 0,
                                                                                    count);
}

/// Scratch is only 8-byte aligned, so a team asks for this much to hold `count` of T.
template <class T>
METRIKOS_INLINE constexpr std::size_t scratch_bytes(int count = 1) {
  return count * sizeof(T) + alignof(T);
}

template <class T, class Team>
METRIKOS_INLINE T* team_storage(const Team& team, int count = 1) {
  auto* bytes = static_cast<char*>(team.team_scratch(0).get_shmem(scratch_bytes<T>(count)));
  // Adding to the pointer, rather than rounding an integer, keeps its address space visible.
  return reinterpret_cast<T*>(bytes + -reinterpret_cast<std::uintptr_t>(bytes) % alignof(T));
}

/// How many teams a multiprocessor of that NVIDIA architecture is sure to hold.
constexpr int residents_on(int architecture, int threads, std::size_t scratch) {
  const bool is_large = architecture == 900 || architecture / 100 == 10;
  const std::size_t kib = is_large              ? 228
                          : architecture == 800 ? 164
                          : architecture >= 860 ? 100
                                                : 64;
  const std::size_t reserved = 1024 + 8 * (threads + 2);  // By CUDA, and by Kokkos.
  const int most = is_large || architecture == 800 ? 32 : 16;
  return std::max(std::min({int(1024 * kib / (scratch + reserved)), 1024 / threads, most}), 1);
}

/// Teams of up to `Threads`, with registers for `Wanted` of them on a multiprocessor. Kokkos
/// refuses to launch if their scratch would not fit too, so fewer are asked for where it is
/// smaller.
template <int Threads, int Wanted, std::size_t Scratch, int... Architectures>
using BoundsOn =
    Kokkos::LaunchBounds<Threads,
                         std::min({Wanted, residents_on(Architectures, Threads, Scratch)...})>;

template <int Threads, int Wanted, std::size_t Scratch>
#ifdef __CUDA_ARCH_LIST__
using Bounds = BoundsOn<Threads, Wanted, Scratch, __CUDA_ARCH_LIST__>;
#else
using Bounds = BoundsOn<Threads, Wanted, Scratch, 0>;
#endif

/// Makes `merger.merge(into, from)` a Kokkos reducer, for team_reduce.
template <class State, class Merger>
struct MergingReducer {
  using reducer = MergingReducer;
  using value_type = State;
  using result_view_type =
      Kokkos::View<State, Kokkos::AnonymousSpace, Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

  State& state;
  const Merger& merger;

  METRIKOS_INLINE void init(State& value) const { value = state; }  // Required, but never called.
  METRIKOS_INLINE State& reference() const { return state; }
  METRIKOS_INLINE void join(State& into, const State& from) const { merger.merge(into, from); }
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
