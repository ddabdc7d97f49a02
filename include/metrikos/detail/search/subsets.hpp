// Ways to pick some rows of a matrix, and to copy those side by side.
#pragma once

#include <cstdint>
#include <numeric>

#include <metrikos/core/call.hpp>
#include <metrikos/detail/backend/divisor.hpp>
#include <metrikos/detail/primitives/leftovers.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// One row from each of `size` equal stretches, at a hashed place, and the stretches shuffled. No
/// order or period in the data makes that a poor sample.
class Sample {
 public:
  /// All the rows, in order, if `size` is `rows`.
  Sample(Index size, Index rows)
      : size_(size), stretch_(rows / size), longer_(rows % size), is_whole_(size == rows) {
    stride_ = size < Index{1} << 31 ? Index(0.618 * double(size)) : 1;
    while (std::gcd(stride_, size) != 1) ++stride_;
  }

  METRIKOS_INLINE Index size() const { return size_.value(); }
  METRIKOS_INLINE bool is_whole() const { return is_whole_; }

  METRIKOS_INLINE Index operator[](Index number) const {
    if (is_whole_) return number;
    const Index own = size_.divide(number * stride_).rest;
    auto hash = std::uint32_t(own + 1) * 0x9e3779b9U;
    hash = (hash ^ hash >> 15) * 0x85ebca6bU;
    const auto length = std::uint64_t(stretch_ + (own < longer_ ? 1 : 0));
    return own * stretch_ + (own < longer_ ? own : longer_) + Index(hash * length >> 32);
  }

 private:
  Divisor size_;
  Index stride_;
  Index stretch_;
  Index longer_;  // So many stretches have one more row.
  bool is_whole_;
};

template <class T, class Rows>
struct Gather {
  Matrix<const T> from;
  Rows rows;
  ItemCount users;
  T* to;

  KOKKOS_FUNCTION void operator()(Index number, const Squad& squad) const {
    if (users.get() == 0) return;
    const Vector<const T> row = from.row(rows[number]);
    constexpr int at_once = 8;  // So that the loads overlap.
    for (Index first = squad.lane(); first < row.size; first += at_once * squad.size()) {
      T values[at_once];
      METRIKOS_UNROLL
      for (int turn = 0; turn < at_once; ++turn)
        values[turn] =
            first + turn * squad.size() < row.size ? row[first + turn * squad.size()] : T();
      METRIKOS_UNROLL
      for (int turn = 0; turn < at_once; ++turn) {
        const Index k = first + turn * squad.size();
        if (k < row.size) to[number * row.size + k] = values[turn];
      }
    }
  }
};

/// Copies `count` rows to `to`, unless there turn out to be no `users`.
template <class Space, class T, class Rows>
Matrix<const T> gathered(const Call<Space>& call, const Matrix<const T>& from, const Rows& rows,
                         ItemCount count, ItemCount users, T* to) {
  for_each_by_squad(call.label("gather"), call.space(), count,
                    from.is_row_major() ? from.columns / 8 : std::min<Index>(from.columns, 8),
                    Gather<T, Rows>{from, rows, users, to});
  return {to, count.most, from.columns, from.columns, 1};
}

}  // namespace metrikos::detail
METRIKOS_IEEE_END
