// Exact nearest neighbours and radius search. docs/neighbors.md states the promises.
#pragma once

#include <metrikos/config.hpp>
#include <metrikos/core/adaptors.hpp>
#include <metrikos/distance/one_pair.hpp>
#include <metrikos/neighbors/index.hpp>
#include <metrikos/neighbors/knn.hpp>

#ifdef METRIKOS_ENABLE_KOKKOSKERNELS
#include <metrikos/neighbors/radius.hpp>
#endif
