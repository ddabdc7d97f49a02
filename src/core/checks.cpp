#include <algorithm>
#include <numeric>
#include <stdexcept>

#include <metrikos/core/checks.hpp>

namespace metrikos::detail {
namespace {

// The sums of stride * count over a few terms, with each count between 0 and its term's limit.
// Two strided Views overlap exactly when one such sum falls in a short interval.
class StridedSums {
 public:
  void add(Index stride, Index limit) {
    if (stride == 0 || limit == 0) return;
    int place = 0;
    while (place < size_ && terms_[place].stride < stride) ++place;
    if (place == size_ || terms_[place].stride != stride) {
      for (int i = size_++; i > place; --i) terms_[i] = terms_[i - 1];
      terms_[place] = {stride, 0};
    }
    terms_[place].limit += limit;
  }

  Index largest() const { return largest(size_); }

  bool reaches(Index low, Index high) const { return reaches(size_, low, high); }

 private:
  struct Term {
    Index stride;
    Index limit;
  };

  Index largest(int count) const {
    Index sum = 0;
    for (int i = 0; i < count; ++i) sum += terms_[i].stride * terms_[i].limit;
    return sum;
  }

  // Tries the counts of the largest stride that the smaller ones could complete.
  bool reaches(int count, Index low, Index high) const {
    if (high < 0 || low > largest(count)) return false;
    if (low <= 0) return true;

    Index divisor = 0;
    for (int i = 0; i < count; ++i) divisor = std::gcd(divisor, terms_[i].stride);
    if (high - high % std::max<Index>(divisor, 1) < low) return false;

    const auto [stride, limit] = terms_[count - 1];
    const Index first = ceil_div(std::max<Index>(low - largest(count - 1), 0), stride);
    Index last = std::min(limit, high / stride);
    if (count > 1) {
      // Past one common multiple of the two largest strides, the cases repeat.
      const Index next = terms_[count - 2].stride;
      last = std::min(last, first + next / std::gcd(stride, next) +
                                (high - low + largest(count - 2)) / stride + 1);
    }
    for (Index times = first; times <= last; ++times) {
      if (reaches(count - 1, low - times * stride, high - times * stride)) return true;
    }
    return false;
  }

  std::array<Term, std::size_t{2} * max_rank> terms_{};  // By increasing stride.
  int size_ = 0;
};

void add_byte_offsets(StridedSums& sums, const Argument& view) {
  for (int axis = 0; axis < view.rank; ++axis) {
    sums.add(view.strides[axis] * view.element_bytes, view.extents[axis] - 1);
  }
}

bool share_a_byte(const Argument& a, const Argument& b) {
  if (a.is_empty() || b.is_empty()) return false;
  // Counting b's elements back from its last one makes all the strides positive.
  StridedSums sums;
  add_byte_offsets(sums, b);
  const Index last_of_b = Index(b.address - a.address) + sums.largest();
  add_byte_offsets(sums, a);
  return sums.reaches(last_of_b - (a.element_bytes - 1), last_of_b + (b.element_bytes - 1));
}

// Whether two indices that first differ along some axis have the same offset.
bool repeats_an_element(const Argument& view) {
  if (view.is_empty()) return false;
  for (int axis = 0; axis < view.rank; ++axis) {
    if (view.extents[axis] == 1) continue;
    StridedSums sums;
    for (int later = axis + 1; later < view.rank; ++later) {
      sums.add(view.strides[later], 2 * (view.extents[later] - 1));
    }
    const Index target = sums.largest() / 2 - view.strides[axis];
    sums.add(view.strides[axis], view.extents[axis] - 2);
    if (sums.reaches(target, target)) return true;
  }
  return false;
}

}  // namespace

void Checks::input(const Argument& view) const {
  require(view.address != 0 || view.is_empty(), view.name, " has elements but a null pointer");
}

void Checks::output(const Argument& view) const {
  input(view);
  require(!repeats_an_element(view), "the strides of ", view.name,
          " give two of its elements one address");
}

void Checks::disjoint(const Argument& output, const Argument& other) const {
  require(!share_a_byte(output, other), output.name, " shares memory with ", other.name);
}

Argument Checks::broadcast(const Argument& view, const Argument& target) const {
  Argument result{view.name, view.address, view.element_bytes, target.rank, target.extents, {}};
  for (int axis = 0; axis < view.rank; ++axis) {
    if (view.extents[axis] == 1) continue;
    const int matched = axis + target.rank - view.rank;
    require(view.extents[axis] == target.extents[matched], view.name, " has extent ",
            view.extents[axis], " along axis ", axis, ", but ", target.name, " has ",
            target.extents[matched], " along axis ", matched,
            " (shapes match from the end; expanded() inserts an axis)");
    result.strides[matched] = view.strides[axis];
  }
  return result;
}

void Checks::fail(const std::string& message) const {
  throw std::invalid_argument("metrikos::" + std::string(function_) + ": " + message);
}

}  // namespace metrikos::detail
