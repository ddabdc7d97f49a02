// Makes cases fit the memory.
#pragma once

#include <optional>

#include "cases.hpp"
#include "hardware.hpp"

/// The case itself if it fits. Otherwise its longest side is halved until it does, and it loses the
/// times that it had to compare with. Gives nothing if no size fits.
std::optional<Case> fitted(Case row, const FreeMemory& memory);
