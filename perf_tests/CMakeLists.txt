add_executable(metrikos_benchmark main.cpp cases.cpp machine.cpp random_cases.cpp cells.cpp distance.cpp
                                  elementwise.cpp neighbors.cpp particles.cpp reduction.cpp)
target_link_libraries(metrikos_benchmark PRIVATE Metrikos::metrikos benchmark::benchmark)
target_include_directories(metrikos_benchmark PRIVATE ${PROJECT_SOURCE_DIR}/unit_tests)

if(Metrikos_ENABLE_TESTS)
  add_test(NAME benchmark.smoke COMMAND metrikos_benchmark ${CMAKE_CURRENT_SOURCE_DIR}/cases/smoke.csv)
  add_test(NAME benchmark.random COMMAND metrikos_benchmark --random=40 --seed=1 --mebibytes=1)
endif()

if(Metrikos_ENABLE_MPI)
  add_executable(metrikos_mpi_benchmark mpi_scaling.cpp)
  target_link_libraries(metrikos_mpi_benchmark PRIVATE Metrikos::mpi)
  if(Metrikos_ENABLE_TESTS)
    metrikos_add_mpi_test(benchmark.mpi 2 metrikos_mpi_benchmark radius_graph 2000)
  endif()
endif()
