// A few neighbouring threads of a GPU's warp that share one item. On the host a squad is one
// thread.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include <metrikos/detail/backend/launch.hpp>
#include <metrikos/detail/backend/packet.hpp>
#include <metrikos/detail/backend/words.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

template <class Space>
inline constexpr int largest_squad = 1;

#ifdef KOKKOS_ENABLE_CUDA
template <>
inline constexpr int largest_squad<Kokkos::Cuda> = 32;
#endif

/// All of a squad's threads must call each member function.
class Squad {
 public:
  struct Votes {
    int before;  // From the lower lanes.
    int total;
  };

  /// `size` is a power of two, and `rank` the thread's place in its team.
  METRIKOS_INLINE Squad(int size, unsigned rank) : size_(size), rank_(rank) {}

  /// The largest, for a kernel that was launched with those. Its size is a constant.
  static METRIKOS_INLINE Squad warp(unsigned rank) {
#ifdef __CUDA_ARCH__
    return {32, rank};
#else
    return {1, rank};
#endif
  }

  METRIKOS_INLINE int size() const { return in_gpu_code ? size_ : 1; }
  METRIKOS_INLINE int lane() const { return int(rank_) & (size() - 1); }

  /// Every thread gets all their values, joined by a commutative `merge(a, b)`.
  template <class Value, class Merge>
  METRIKOS_INLINE Value merged(Value value, [[maybe_unused]] const Merge& merge) const {
#ifdef __CUDA_ARCH__
    together([&](unsigned mask) {
      for (int apart = 1; apart < size_; apart *= 2) {
        auto words = bit_cast<Kokkos::Array<unsigned, sizeof(Value) / 4>>(value);
        METRIKOS_UNROLL
        for (unsigned word = 0; word < sizeof(Value) / 4; ++word)
          words[word] = __shfl_xor_sync(mask, words[word], apart);
        value = merge(value, bit_cast<Value>(words));
      }
    });
#endif
    return value;
  }

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  METRIKOS_INLINE unsigned sum(unsigned value) const {
    together([&](unsigned mask) { value = __reduce_add_sync(mask, value); });
    return value;
  }

  METRIKOS_INLINE unsigned min(unsigned value) const {
    together([&](unsigned mask) { value = __reduce_min_sync(mask, value); });
    return value;
  }

  METRIKOS_INLINE unsigned any_bits(unsigned bits) const {
    together([&](unsigned mask) { bits = __reduce_or_sync(mask, bits); });
    return bits;
  }
#else
  METRIKOS_INLINE unsigned sum(unsigned value) const {
    return merged(value, [](unsigned a, unsigned b) { return a + b; });
  }

  METRIKOS_INLINE unsigned min(unsigned value) const {
    return merged(value, [](unsigned a, unsigned b) { return b < a ? b : a; });
  }

  METRIKOS_INLINE unsigned any_bits(unsigned bits) const {
    return merged(bits, [](unsigned a, unsigned b) { return a | b; });
  }
#endif

  METRIKOS_INLINE std::int32_t of_lane([[maybe_unused]] int source, std::int32_t value) const {
#ifdef __CUDA_ARCH__
    together([&](unsigned mask) { value = __shfl_sync(mask, value, source, size_); });
#endif
    return value;
  }

  METRIKOS_INLINE Votes count(bool vote) const {
    Votes votes{0, int(vote)};
#ifdef __CUDA_ARCH__
    together([&](unsigned mask) {
      const unsigned ayes = __ballot_sync(mask, vote) & mask;
      votes = {popcount(ayes & ((1U << rank_ % 32) - 1)), popcount(ayes)};
    });
#endif
    return votes;
  }

  METRIKOS_INLINE void barrier() const {
#ifdef __CUDA_ARCH__
    together([](unsigned mask) { __syncwarp(mask); });
#endif
  }

 private:
  /// Calls `step(the squad's mask)` unless a thread is alone. A constant mask is much faster.
  template <class Step>
  METRIKOS_INLINE void together(const Step& step) const {
    if (size_ == 32) {
      step(~0U);
    } else if (size_ > 1) {
      step(((1U << size_) - 1) << (rank_ % 32 - lane()));
    }
  }

  int size_;
  unsigned rank_;
};

/// How many items there are: `most`, unless an earlier kernel leaves their number at `actual`.
struct ItemCount {
  std::int64_t most;
  const std::int64_t* actual = nullptr;

  METRIKOS_INLINE std::int64_t get() const { return actual == nullptr ? most : *actual; }
};

template <class Work>
struct SquadKernel {
  static constexpr int team_size = 128;

  Work work;
  ItemCount items;
  int size_log2;

  METRIKOS_CALLS_EITHER_SIDE
  KOKKOS_FUNCTION void operator()(std::int64_t item) const { work(item, Squad(1, 0)); }

  template <class Team, class = decltype(std::declval<Team>().league_rank())>
  METRIKOS_INLINE void operator()(const Team& team) const {
    const unsigned rank = team.team_rank();
    const std::int64_t count = items.get();
    const std::int64_t squads = std::int64_t{team.league_size()} * team_size >> size_log2;
    METRIKOS_DEVICE_UNROLL(1)
    for (std::int64_t item = (std::int64_t{team.league_rank()} * team_size + rank) >> size_log2;
         item < count; item += squads)
      work(item, Squad(1 << size_log2, rank));
  }
};

/// Calls `work(item, squad)` for each item, with the smallest squads that have `wanted` threads.
/// `Resident` teams of 128 threads should fit on a GPU multiprocessor.
template <int Resident = 4, class Space, class Work>
void for_each_by_squad(const std::string& label, const Space& space, ItemCount items,
                       std::int64_t wanted, const Work& work,
                       [[maybe_unused]] std::int64_t grain = block_grain) {
  using Kernel = SquadKernel<Work>;
  Kernel kernel{work, items, 0};
  while ((1 << kernel.size_log2) < std::min<std::int64_t>(wanted, largest_squad<Space>))
    ++kernel.size_log2;
  if constexpr (largest_squad<Space> == 1) {
    run_range(label, space, items.get(), kernel, grain, Load::uneven);
  } else {
    // There may turn out to be no items, and then few teams cost little.
    const std::int64_t threads = std::min<std::int64_t>(
        items.most << kernel.size_log2,
        items.actual == nullptr ? std::int64_t{1} << 36 : space.concurrency());
    const Kokkos::TeamPolicy<Space, Kokkos::LaunchBounds<Kernel::team_size, Resident>> policy(
        space, int(threads / Kernel::team_size + 1), Kernel::team_size);
    launch_kernel(label, policy, kernel);
  }
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
