// Distances between the rows of Views. See docs/distances.md.
#pragma once

#include <metrikos/config.hpp>
#include <metrikos/core/adaptors.hpp>
#include <metrikos/distance/all_pairs.hpp>
#include <metrikos/distance/one_pair.hpp>
#include <metrikos/distance/paired.hpp>
#include <metrikos/distance/squareform.hpp>
