// Gaussian moments of cubic cells. See docs/moments.md.
#pragma once

#include <metrikos/config.hpp>
#include <metrikos/core/adaptors.hpp>
#include <metrikos/moments/cells.hpp>
#include <metrikos/moments/one_cell.hpp>
