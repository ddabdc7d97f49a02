cmake_minimum_required(VERSION 3.21)
project(
  Metrikos
  VERSION 0.1.0
  DESCRIPTION "Fast, accurate numerical kernels on Kokkos"
  LANGUAGES CXX)

option(Metrikos_ENABLE_KOKKOSKERNELS "Build what needs Kokkos Kernels' CrsMatrix or GEMM" ON)
option(Metrikos_ENABLE_MPI "Build Metrikos::mpi: ON, OFF or IF_FOUND" OFF)
option(Metrikos_ENABLE_GPU_AWARE_MPI "Hand MPI device buffers by default, instead of copying them through the host" OFF)
option(Metrikos_ENABLE_EXAMPLES "Build the programs in docs/examples" ${PROJECT_IS_TOP_LEVEL})
option(Metrikos_ENABLE_TESTS "Build the unit tests (needs GoogleTest)" OFF)
option(Metrikos_ENABLE_BENCHMARKS "Build the benchmark (needs Google Benchmark)" OFF)
option(Metrikos_ENABLE_DOWNLOADS "Build missing dependencies from the distribution's sources" OFF)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_CXX_EXTENSIONS OFF)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
endif()

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)

# For the library's own sources, this undoes a parent project's fast math.
set(metrikos_ieee_flag $<IF:$<CXX_COMPILER_ID:IntelLLVM>,-fp-model=precise,-fno-fast-math>)

add_subdirectory(src)
if(Metrikos_ENABLE_MPI)
  add_subdirectory(src/mpi)
endif()
include(cmake/Install.cmake)

if(Metrikos_ENABLE_TESTS)
  enable_testing()
  include(cmake/MpiTests.cmake)
  add_subdirectory(unit_tests)
endif()
if(Metrikos_ENABLE_BENCHMARKS)
  add_subdirectory(perf_tests)
endif()
if(Metrikos_ENABLE_EXAMPLES)
  add_subdirectory(docs/examples)
endif()
