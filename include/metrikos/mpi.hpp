// Reductions, searches and distances over the rows that the ranks of a communicator own. Link
// Metrikos::mpi.
#pragma once

#include <metrikos/config.hpp>
#include <metrikos/elementwise.hpp>
#include <metrikos/mpi/cdist.hpp>
#include <metrikos/mpi/histogram.hpp>
#include <metrikos/mpi/knn.hpp>
#include <metrikos/mpi/reduce.hpp>
#include <metrikos/mpi/traffic.hpp>

#ifdef METRIKOS_ENABLE_KOKKOSKERNELS
#include <metrikos/mpi/radius.hpp>
#endif
