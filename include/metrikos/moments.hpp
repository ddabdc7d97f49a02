// Gaussian moments of cubic cells. docs/moments.md states the promises.
#pragma once

#include <metrikos/config.hpp>
#include <metrikos/core/adaptors.hpp>
#include <metrikos/moments/cells.hpp>
#include <metrikos/moments/one_cell.hpp>
