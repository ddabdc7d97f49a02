// What the strategies of a k-nearest search share.
#pragma once

#include <functional>

#include <metrikos/detail/dispatch/search_points.hpp>
#include <metrikos/detail/primitives/sort_rows.hpp>

METRIKOS_IEEE_BEGIN
namespace metrikos::detail {

/// Queues the work that takes k or more sorted candidates for each query. Row i is for query
/// `first + queries[i]`.
using NearestSink =
    std::function<void(Index first, const Subset& queries, const Matrix<const Candidate>& sorted)>;

/// The memory for blocks of queries, and their last steps.
template <class Space, class T>
class NearestBlocks {
 public:
  NearestBlocks(Call<Space>& call, const tuning::Search& tuning, const Matrix<const T>& x,
                const Matrix<const T>& y, Index k, Index capacity, Index other_bytes)
      : call_(call),
        x_(x),
        k_(k),
        size_(block_of(tuning, x, y, (capacity + k + 2) * Index(sizeof(Candidate)) + other_bytes)),
        lists_(Lists::temporary(call, size_, capacity)),
        best_(call.template budgeted<Candidate>(1, size_ * k, "nearest")) {}

  Index size() const { return size_; }

  /// Calls `find(queries, lists, best)` for each block.
  template <class Find>
  void run(const NearestSink& sink, const Find& find) const {
    for (Index first = 0; first < x_.rows; first += size_) {
      const Index count = std::min(size_, x_.rows - first);
      find(rows_of(x_, first, count), lists_, best_);
      const Candidate* const sorted = sort_rows<ByDistance>(
          call_, best_, lists_.entries, count * k_, EqualRows{Divisor(k_), {count}}, k_);
      sink(first, Subset{{count}}, {sorted, count, k_, k_, 1});
    }
  }

 private:
  const Call<Space>& call_;
  Matrix<const T> x_;
  Index k_;
  Index size_;
  Lists lists_;
  Candidate* best_;
};

}  // namespace metrikos::detail
METRIKOS_IEEE_END
