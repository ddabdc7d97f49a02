#include <algorithm>

#include "machine.hpp"
#include "timing.hpp"

void Batches::add(const std::function<void()>& call) {
  const auto batch = [&](int calls) {
    const Kokkos::Timer timer;
    for (int i = 0; i < calls; ++i) call();
    Space().fence();
    return timer.seconds() / calls;
  };
  batch(1);
  const double once = batch(1);
  if (once > 1) sorted_.push_back(once);
  const int calls = int(std::clamp(0.01 / once, 1.0, 1000.0));
  const int count = once > 1 ? 1 : once > 0.1 ? 3 : 7;
  for (int i = 0; i < count; ++i) sorted_.push_back(batch(calls));
  std::sort(sorted_.begin(), sorted_.end());
}

double Batches::noise() const {
  const std::size_t quarter = sorted_.size() / 4;
  return (sorted_[sorted_.size() - 1 - quarter] - sorted_[quarter]) / median();
}

double seconds_per_call(const std::function<void()>& call) {
  Batches batches;
  batches.add(call);
  return batches.median();
}
