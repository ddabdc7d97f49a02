// Sorts each row of a list, with an iteration for each value, so that rows of any lengths fill a
// GPU.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include <metrikos/core/call.hpp>
#include <metrikos/detail/backend/divisor.hpp>
#include <metrikos/detail/backend/squad.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// A row's positions in the list. It has none if it turned out not to exist.
struct RowExtent {
  Index first;
  Index end;
};

struct EqualRows {
  Divisor length;
  ItemCount rows;

  METRIKOS_INLINE RowExtent around(Index position) const {
    const auto [row, own] = length.divide(position);
    return {position - own, position - own + (row < rows.get() ? length.value() : 0)};
  }
};

/// Part of a CRS row map. Positions count from its first row.
struct RaggedRows {
  const std::size_t* offsets;
  Index rows;

  METRIKOS_INLINE RowExtent around(Index position) const {
    Index row = 0;
    for (Index span = rows; span > 1; span -= span / 2) {
      if (Index(offsets[row + span / 2] - offsets[0]) <= position) row += span / 2;
    }
    return {Index(offsets[row] - offsets[0]), Index(offsets[row + 1] - offsets[0])};
  }
};

/// Moves each value to its rank in a run: by counting in the first pass, and after that by
/// searching the sorted half of the run that it is not in.
template <class Value, class Rows, class Precedes>
struct SortPass {
  const Value* from;
  Value* to;
  Rows rows;
  Index run;
  bool is_first;

  KOKKOS_FUNCTION void operator()(Index position) const {
    const RowExtent row = rows.around(position);
    if (row.first == row.end) return;
    const Index first = row.first + ((position - row.first) & -run);
    const Index end = first + run < row.end ? first + run : row.end;
    const Value own = from[position];
    Index rank = 0;
    if (is_first) {
      for (Index other = first; other < end; ++other) rank += Precedes{}(from[other], own) ? 1 : 0;
    } else {
      const Index middle = first + run / 2 < end ? first + run / 2 : end;
      rank = position < middle ? position - first + count_before(own, middle, end)
                               : position - middle + count_before(own, first, middle);
    }
    to[first + rank] = own;
  }

 private:
  METRIKOS_INLINE Index count_before(const Value& own, Index first, Index end) const {
    Index low = first;
    while (low < end) {
      const Index middle = low + (end - low) / 2;
      const bool precedes = Precedes{}(from[middle], own);
      low = precedes ? middle + 1 : low;
      end = precedes ? end : middle;
    }
    return low - first;
  }
};

/// The host's first pass. An iteration sorts the runs that start in one stretch of positions.
template <class Value, class Rows, class Precedes>
struct SortRuns {
  static constexpr Index stretch = 256;
  static constexpr Index run = 1 << 14;

  Value* values;
  Rows rows;
  Index size;

  void operator()(Index number) const {
    for (Index position = number * stretch; position < std::min((number + 1) * stretch, size);) {
      const RowExtent row = rows.around(position);
      if (row.first == row.end) return;
      const Index first = row.first + ((position - row.first) & -run);
      const Index end = std::min(first + run, row.end);
      if (first == position) std::sort(values + first, values + end, Precedes{});
      position = end;
    }
  }
};

/// No two values of a row are equivalent. Returns whichever of the two buffers holds the result.
template <class Precedes, class Space, class Value, class Rows>
Value* sort_rows(const Call<Space>& call, Value* values, Value* spare, Index size, const Rows& rows,
                 Index longest) {
  using Pass = SortPass<Value, Rows, Precedes>;
  constexpr Index counted_run = 32;
  Index sorted = 1;
  if constexpr (is_host_space<Space>) {
    using Runs = SortRuns<Value, Rows, Precedes>;
    if (longest > counted_run / 2) {
      run_range(call.label("sort"), call.space(), ceil_div(size, Runs::stretch),
                Runs{values, rows, size}, block_grain, Load::uneven);
      sorted = Runs::run;
    }
  }
  for (; sorted < longest; std::swap(values, spare)) {
    const bool is_first = sorted == 1;
    sorted = is_first ? counted_run : 2 * sorted;
    run_range(call.label("sort"), call.space(), size, Pass{values, spare, rows, sorted, is_first},
              light_grain / 8);
  }
  return values;
}

/// Sorts one row with no spare memory. A GPU uses a bitonic network in which every exchange puts
/// the lesser first, so that any length will do.
METRIKOS_INLINE void sort_in_place([[maybe_unused]] const Squad& squad, std::int32_t* values,
                                   Index count) {
#ifndef __CUDA_ARCH__
  std::sort(values, values + count);
#else
  for (Index run = 2; run < 2 * count; run *= 2) {
    for (Index apart = run / 2; apart > 0; apart /= 2) {
      for (Index pair = squad.lane();; pair += squad.size()) {
        const Index low = 2 * pair - (pair & (apart - 1));
        const Index high = low ^ (apart == run / 2 ? run - 1 : apart);
        if (low >= count) break;
        if (high >= count || values[low] < values[high]) continue;
        const std::int32_t lesser = values[high];
        values[high] = values[low];
        values[low] = lesser;
      }
      squad.barrier();
    }
  }
#endif
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
