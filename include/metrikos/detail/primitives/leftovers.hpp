#pragma once

#include <metrikos/core/call.hpp>
#include <metrikos/detail/backend/atomics.hpp>
#include <metrikos/detail/backend/squad.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// The first few rows, or those that an earlier kernel listed.
struct Subset {
  ItemCount count;
  const Index* rows = nullptr;

  METRIKOS_INLINE Index operator[](Index number) const {
    return rows == nullptr ? number : rows[number];
  }
};

/// The rows that one kernel leaves to a later one, in no particular order.
struct Leftovers {
  Index* count;
  Index* rows;

  template <class Space>
  static Leftovers temporary(Call<Space>& call, Index most) {
    Index* const numbers = call.template temporary<Index>(1 + most, "leftovers");
    return {numbers, numbers + 1};
  }

  /// Returns the row's number among them.
  METRIKOS_INLINE Index add(Index i) const {
    const Index number = Kokkos::atomic_fetch_add(count, Index{1});
    rows[number] = i;
    return number;
  }

  /// Returns false, and adds nothing, if there are already `most`.
  METRIKOS_INLINE bool add_up_to(Index most, Index i) const {
    if (load_relaxed(count) >= most) return false;
    const Index number = Kokkos::atomic_fetch_add(count, Index{1});
    if (number < most) {
      rows[number] = i;
    } else {
      Kokkos::atomic_fetch_add(count, Index{-1});
    }
    return number < most;
  }

  Subset among(Index most) const { return {{most, count}, rows}; }
};

struct ClearLeftoversKernel {
  Leftovers lists[2];

  KOKKOS_FUNCTION void operator()(Index /*only*/) const { *lists[0].count = *lists[1].count = 0; }
};

template <class Space>
void clear(const Call<Space>& call, const Leftovers& first, const Leftovers& second) {
  run_range(call.label("clear"), call.space(), 1, ClearLeftoversKernel{{first, second}});
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
