# A user's project. It links an installed Metrikos, or one in a folder or a git repository.
cmake_minimum_required(VERSION 3.21)
project(Consumer LANGUAGES CXX)

set(own_settings "${CMAKE_BUILD_TYPE} ${CMAKE_CXX_FLAGS}")

if(METRIKOS_FOLDER)
  find_package(Kokkos REQUIRED)
  add_subdirectory(${METRIKOS_FOLDER} metrikos)
elseif(METRIKOS_URL)
  include(FetchContent)
  FetchContent_Declare(Metrikos GIT_REPOSITORY ${METRIKOS_URL} GIT_TAG origin/fetched)
  FetchContent_MakeAvailable(Metrikos)
else()
  find_package(Metrikos 0.1 REQUIRED)
endif()

if(NOT own_settings STREQUAL "${CMAKE_BUILD_TYPE} ${CMAKE_CXX_FLAGS}" OR TARGET tour OR TARGET core_tests
   OR TARGET metrikos_benchmark)
  message(FATAL_ERROR "Metrikos changed this project's settings, or added programs to it")
endif()

add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE Metrikos::metrikos)

if(CONSUMER_USES_MPI)
  add_executable(mpi_consumer mpi_consumer.cpp)
  target_link_libraries(mpi_consumer PRIVATE Metrikos::mpi)
endif()
