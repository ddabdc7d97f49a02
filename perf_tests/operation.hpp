// What the benchmark needs to know about an operation. Each family has a file that defines these.
#pragma once

#include <functional>
#include <optional>

#include "cases.hpp"
#include "machine.hpp"

/// A case whose data is ready.
struct Trial {
  std::function<void()> call;     // Through the public interface, with a Context.
  std::function<double()> error;  // The worst in a sample of the result, over the promised bound.
  Work work;
};

/// Prepares the data, which is put off until the case runs.
using Preparation = std::function<Trial()>;

/// Each gives nothing for a case that is not of its family, or that the library cannot run.
std::optional<Preparation> cells_operation(const Case& row);
std::optional<Preparation> distance_operation(const Case& row);
std::optional<Preparation> neighbors_operation(const Case& row);
std::optional<Preparation> particles_operation(const Case& row);
std::optional<Preparation> reduction_operation(const Case& row);
std::optional<Preparation> elementwise_operation(const Case& row);
