// Everything that differs between Kokkos 3.4 and 5.2, behind names that do not.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include <Kokkos_Core.hpp>

#include <metrikos/detail/compat/compiler.hpp>

namespace metrikos::detail {

template <class View>
inline constexpr int rank_of = int(View::rank);

template <class Space, class MemorySpace>
inline constexpr bool can_access = Kokkos::SpaceAccessibility<Space, MemorySpace>::accessible;

template <class Space>
inline constexpr bool is_host_space = can_access<Kokkos::HostSpace, typename Space::memory_space>&&
    can_access<Space, Kokkos::HostSpace>;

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

/// Without this hint, a large functor is launched through constant memory, which waits.
template <class Policy>
auto light_weight(const Policy& policy) {
  return Kokkos::Experimental::require(policy,
                                       Kokkos::Experimental::WorkItemProperty::HintLightWeight);
}

/// Kokkos' default index is 32 bits wide on GPUs.
template <class Space>
auto range_policy(const Space& space, std::int64_t count) {
  return light_weight(Kokkos::RangePolicy<Space, Kokkos::IndexType<std::int64_t>>(space, 0, count));
}

/// Scratch is only 8-byte aligned, so a team asks for this much to hold one `Storage`.
template <class Storage>
inline constexpr std::size_t scratch_bytes = sizeof(Storage) + alignof(Storage);

template <class Storage, int Level, class Team>
METRIKOS_INLINE Storage& team_storage(const Team& team) {
  constexpr std::size_t size = scratch_bytes<Storage>;
  auto* bytes = static_cast<char*>(team.team_scratch(Level).get_shmem(size));
  // Adding to the pointer, rather than rounding an integer, keeps its address space visible.
  bytes += -reinterpret_cast<std::uintptr_t>(bytes) % alignof(Storage);
  return *reinterpret_cast<Storage*>(bytes);
}

}  // namespace metrikos::detail
