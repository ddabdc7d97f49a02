# A user's project: it links an installed Metrikos or, given METRIKOS_SOURCE, a subproject.
cmake_minimum_required(VERSION 3.21)
project(Consumer LANGUAGES CXX)

if(METRIKOS_SOURCE)
  find_package(Kokkos REQUIRED)
  add_subdirectory(${METRIKOS_SOURCE} metrikos)
else()
  find_package(Metrikos 0.1 REQUIRED)
endif()

add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE Metrikos::metrikos)

if(CONSUMER_USES_MPI)
  add_executable(mpi_consumer mpi_consumer.cpp)
  target_link_libraries(mpi_consumer PRIVATE Metrikos::mpi)
endif()
