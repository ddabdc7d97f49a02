#pragma once

#include <metrikos/detail/pairs/tile.hpp>

namespace metrikos::detail {

/// One running sum over a long row would lose accuracy, so a state takes this many coordinates.
inline constexpr int run_length = 128;

/// Merges the states of successive runs in a tree, like the digits of a counter. A GPU keeps it in
/// local memory, which it visits once a run.
template <class Tile, class State>
class Cascade {
 public:
  using States = PatchValues<Tile, State>;

  /// Takes the states of run number `run`. If that is the last, leaves the total in them.
  template <class Formula>
  METRIKOS_INLINE void carry(const Formula& formula, const Patch<Tile>& patch, Index run,
                             bool is_last, States& states) {
    METRIKOS_DEVICE_UNROLL(1)
    for (int level = 0; level < levels; ++level, run /= radix) {
      States& earlier = earlier_[level];
      const bool is_top = level + 1 == levels;
      const Index digit = is_top ? run : run % radix;
      if (digit > 0) {
        patch.for_each([&](int r, int c) {
          State merged = earlier.at[r][c];
          formula.merge(merged, states.at[r][c]);
          states.at[r][c] = merged;
        });
      }
      if (!is_last && (is_top || digit + 1 < radix)) {
        patch.for_each([&](int r, int c) { earlier.at[r][c] = states.at[r][c]; });
        return;
      }
    }
  }

 private:
  static constexpr int levels = 3;
  static constexpr int radix = 64;

  States earlier_[levels];
};

}  // namespace metrikos::detail
