#pragma once

#include <functional>
#include <vector>

/// The seconds per call in each of several batches of back-to-back calls with one final wait.
class Batches {
 public:
  /// Warms `call` up and times more batches of it.
  void add(const std::function<void()>& call);

  double fastest() const { return sorted_.front(); }
  double median() const { return sorted_[(sorted_.size() - 1) / 2]; }

  /// The distance between the quartiles, over the median.
  double noise() const;

 private:
  std::vector<double> sorted_;
};
