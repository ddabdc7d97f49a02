# Finds what Metrikos links. A target that the parent project already has is used as it is.

include(${CMAKE_CURRENT_LIST_DIR}/DistributionSources.cmake)

set(may_download OFF)
if(Metrikos_ENABLE_DOWNLOADS AND PROJECT_IS_TOP_LEVEL)
  set(may_download ON)
endif()

if(NOT TARGET Kokkos::kokkos)
  # A root that the user names is the only place searched: a typo must not select another Kokkos.
  set(kokkos_root ${Kokkos_ROOT} $ENV{Kokkos_ROOT})
  if(DEFINED Metrikos_LAST_KOKKOS_ROOT AND NOT Metrikos_LAST_KOKKOS_ROOT STREQUAL "${kokkos_root}")
    unset(Kokkos_DIR CACHE)
    unset(KokkosKernels_DIR CACHE)
  endif()
  set(Metrikos_LAST_KOKKOS_ROOT "${kokkos_root}" CACHE INTERNAL "")
  if(kokkos_root)
    find_package(Kokkos CONFIG QUIET PATHS ${kokkos_root} NO_DEFAULT_PATH)
  else()
    find_package(Kokkos CONFIG QUIET)
    if(NOT Kokkos_FOUND AND may_download AND NOT Metrikos_REQUIRED_BACKEND)
      metrikos_supply_kokkos()
      find_package(Kokkos CONFIG QUIET PATHS ${Metrikos_DOWNLOAD_DIR}/kokkos NO_DEFAULT_PATH)
    endif()
  endif()
  if(NOT Kokkos_FOUND)
    message(FATAL_ERROR "Kokkos was not found (Kokkos_ROOT is '${kokkos_root}'). Set Kokkos_ROOT to "
                        "the folder in which Kokkos 3.4 or later is installed.")
  endif()
  if(Kokkos_VERSION VERSION_LESS 3.4)
    message(FATAL_ERROR "${Kokkos_DIR} holds Kokkos ${Kokkos_VERSION}. Set Kokkos_ROOT to 3.4 or later.")
  endif()
  if(Metrikos_REQUIRED_BACKEND AND NOT Metrikos_REQUIRED_BACKEND IN_LIST Kokkos_DEVICES)
    message(FATAL_ERROR "The Kokkos in ${Kokkos_DIR} has only ${Kokkos_DEVICES}. Set Kokkos_ROOT to "
                        "one built with Kokkos_ENABLE_${Metrikos_REQUIRED_BACKEND}=ON.")
  endif()
endif()

if(Metrikos_ENABLE_KOKKOSKERNELS AND NOT TARGET Kokkos::kokkoskernels)
  find_package(KokkosKernels CONFIG QUIET HINTS ${Kokkos_DIR}/../../..)
  if(NOT KokkosKernels_FOUND)
    message(FATAL_ERROR "Kokkos was found, but Kokkos Kernels was not. Set KokkosKernels_ROOT to one "
                        "built against that Kokkos, or set Metrikos_ENABLE_KOKKOSKERNELS=OFF.")
  endif()
endif()

if(Metrikos_ENABLE_MPI AND NOT TARGET MPI::MPI_CXX)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI COMPONENTS CXX QUIET)
  if(NOT MPI_FOUND)
    message(FATAL_ERROR "MPI was not found. Install it (libopenmpi-dev and openmpi-bin on Debian), or "
                        "set Metrikos_ENABLE_MPI=OFF.")
  endif()
endif()

# Finds `package`, or builds it from the source package `source` with the remaining arguments.
macro(metrikos_find_or_supply package source binary_package)
  find_package(${package} CONFIG QUIET)
  if(NOT ${package}_FOUND)
    set(remedy "Install ${binary_package}, or set ${package}_ROOT.")
    if(NOT may_download)
      message(FATAL_ERROR "${package} was not found. ${remedy}")
    endif()
    metrikos_supply(${source} "${remedy}" ${ARGN})
    find_package(${package} CONFIG REQUIRED PATHS ${Metrikos_DOWNLOAD_DIR}/${source} NO_DEFAULT_PATH)
  endif()
endmacro()

if(Metrikos_ENABLE_TESTS AND NOT TARGET GTest::gtest)
  metrikos_find_or_supply(GTest googletest libgtest-dev -DBUILD_GMOCK=OFF)
endif()
if(Metrikos_ENABLE_BENCHMARKS AND NOT TARGET benchmark::benchmark)
  metrikos_find_or_supply(benchmark benchmark libbenchmark-dev -DBENCHMARK_ENABLE_TESTING=OFF
                          -DBENCHMARK_ENABLE_WERROR=OFF)
endif()
