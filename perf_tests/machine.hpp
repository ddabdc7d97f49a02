// How calls are timed, and the limits of the machine that they run on.
#pragma once

#include <functional>

#include <Kokkos_Core.hpp>

using Space = Kokkos::DefaultExecutionSpace;

/// The median time per call, in seconds, over batches of back-to-back calls with one final wait.
double seconds_per_call(const std::function<void()>& call);

/// The least that a call must do. A fused multiply-add is one operation.
struct Work {
  double bytes_read = 0;
  double bytes_written = 0;
  double float_operations = 0;
  double double_operations = 0;
  double half_products = 0;  // These three are multiply-adds, on tensor cores if they suit.
  double float_products = 0;
  double double_products = 0;
};

struct Machine {
  Work per_second;
  double launch_seconds = 0;

  /// Times a few plain Kokkos kernels.
  static Machine measure();

  /// The longest of the times for the memory traffic, the arithmetic, and one launch.
  double least_seconds(const Work& work) const;
};
