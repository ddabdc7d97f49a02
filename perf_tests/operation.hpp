// What the benchmark needs to know about an operation. Each family has a file that defines these.
#pragma once

#include <functional>
#include <optional>

#include <metrikos/core/context.hpp>

#include "cases.hpp"
#include "machine.hpp"

/// A case whose data is ready.
struct Trial {
  std::function<void()> call;     // Through the public interface.
  std::function<double()> error;  // The worst in a sample of the result, over the promised bound.
  Work work;
};

/// Calls `call(on)` with a Context that stays warm, or with a bare instance, as the case says.
template <class Call>
std::function<void()> call_on(const Case& row, const Call& call) {
  if (row.on == "instance") return [call] { call(Space()); };
  return [call, context = metrikos::Context<>()] { call(context); };
}

/// Prepares the data, which is put off until the case runs.
using Preparation = std::function<Trial()>;

/// Each gives nothing for a case that is not of its family, or that the library cannot run.
std::optional<Preparation> cells_operation(const Case& row);
std::optional<Preparation> distance_operation(const Case& row);
std::optional<Preparation> neighbors_operation(const Case& row);
std::optional<Preparation> particles_operation(const Case& row);
std::optional<Preparation> reduction_operation(const Case& row);
std::optional<Preparation> elementwise_operation(const Case& row);
