// Exact searches, and sums over pairs. See docs/neighbors.md and docs/particles.md.
#pragma once

#include <metrikos/config.hpp>
#include <metrikos/core/adaptors.hpp>
#include <metrikos/distance/one_pair.hpp>
#include <metrikos/neighbors/histogram.hpp>
#include <metrikos/neighbors/index.hpp>
#include <metrikos/neighbors/knn.hpp>
#include <metrikos/neighbors/reduce_pairs.hpp>
#include <metrikos/reducers/reducers.hpp>

#ifdef METRIKOS_ENABLE_KOKKOSKERNELS
#include <metrikos/neighbors/radius.hpp>
#endif
