# The cases files go into the program, so that a copy of it can run the suites anywhere.
file(GLOB cases_files CONFIGURE_DEPENDS cases/*.csv)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${cases_files})
set(embedded_cases "")
foreach(path IN LISTS cases_files)
  file(READ ${path} text)
  cmake_path(GET path FILENAME name)
  string(APPEND embedded_cases "\n{\"${name}\", R\"csv(${text})csv\"},")
endforeach()
configure_file(embedded_cases.cpp.in embedded_cases.cpp @ONLY)

add_executable(
  metrikos_benchmark
  main.cpp options.cpp runner.cpp timing.cpp machine.cpp hardware.cpp sizing.cpp
  cases.cpp random_cases.cpp suites.cpp ${CMAKE_CURRENT_BINARY_DIR}/embedded_cases.cpp
  cells.cpp distance.cpp elementwise.cpp neighbors.cpp particles.cpp reduction.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/embedded_cases.cpp
                            PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(metrikos_benchmark PRIVATE Metrikos::metrikos benchmark::benchmark)
target_include_directories(metrikos_benchmark PRIVATE ${PROJECT_SOURCE_DIR}/unit_tests)

if(Metrikos_ENABLE_TESTS)
  add_test(NAME benchmark.smoke COMMAND metrikos_benchmark ${CMAKE_CURRENT_SOURCE_DIR}/cases/smoke.csv)
  add_test(NAME benchmark.random COMMAND metrikos_benchmark --random=40 --seed=1 --mebibytes=1)
  find_package(Python3 3.10 COMPONENTS Interpreter)
  if(Python3_FOUND)
    add_test(NAME benchmark.report COMMAND Python3::Interpreter -B
                                           ${CMAKE_CURRENT_SOURCE_DIR}/scripts/test_report.py)
    set_tests_properties(benchmark.report
                         PROPERTIES ENVIRONMENT METRIKOS_BENCHMARK=$<TARGET_FILE:metrikos_benchmark>)
  endif()
endif()

if(Metrikos_ENABLE_MPI)
  add_executable(metrikos_mpi_benchmark mpi_scaling.cpp)
  target_link_libraries(metrikos_mpi_benchmark PRIVATE Metrikos::mpi)
  if(Metrikos_ENABLE_TESTS)
    metrikos_add_mpi_test(benchmark.mpi 2 metrikos_mpi_benchmark radius_graph 2000)
  endif()
endif()
