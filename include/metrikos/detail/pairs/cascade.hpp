#pragma once

#include <metrikos/core/descriptors.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// One running sum over a long row would lose accuracy, so a state takes this many coordinates.
inline constexpr int run_length = 128;

/// So many states are merged at each level of a Cascade but the top. Fewer would need a fourth
/// level, and more than the 1 KiB of stack that CUDA reserves for a thread.
inline constexpr int cascade_radix = 32;

/// A table of values that a GPU keeps in registers.
template <class Value, int Rows, int Columns>
struct Cells {
  Value at[Rows][Columns];

  template <class Visit>
  static METRIKOS_INLINE void for_each(const Visit& visit) {
    METRIKOS_DEVICE_UNROLL()
    for (int r = 0; r < Rows; ++r) {
      METRIKOS_DEVICE_UNROLL()
      for (int c = 0; c < Columns; ++c) visit(r, c);
    }
  }
};

/// Merges the Cells of states of successive runs in a tree, like the digits of a counter. A GPU
/// keeps it in local memory, which it visits once a run.
template <class States, int Levels = 3>
class Cascade {
 public:
  /// Takes the states of run number `run`, at the cells that `used.for_each` visits. If that run is
  /// the last, leaves the totals in them.
  template <class Formula, class Used>
  METRIKOS_INLINE void carry(const Formula& formula, const Used& used, Index run, bool is_last,
                             States& states) {
    METRIKOS_DEVICE_UNROLL(1)
    for (int level = 0; level < Levels; ++level, run /= cascade_radix) {
      States& earlier = earlier_[level];
      const bool is_top = level + 1 == Levels;
      const Index digit = is_top ? run : run % cascade_radix;
      if (digit > 0) {
        used.for_each([&](int r, int c) {
          auto merged = earlier.at[r][c];
          formula.merge(merged, states.at[r][c]);
          states.at[r][c] = merged;
        });
      }
      if (!is_last && (is_top || digit + 1 < cascade_radix)) {
        used.for_each([&](int r, int c) { earlier.at[r][c] = states.at[r][c]; });
        return;
      }
    }
  }

 private:
  States earlier_[Levels];
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
