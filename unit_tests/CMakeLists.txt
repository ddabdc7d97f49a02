include(GoogleTest)

# This compiles a third faster. The library, the examples and the benchmark keep -O3.
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

add_library(metrikos_test_main OBJECT support/main.cpp)
target_link_libraries(metrikos_test_main PUBLIC Metrikos::metrikos GTest::gtest)
target_include_directories(metrikos_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})

# One program per family. Four threads let OpenMP run the GPU's strategies.
function(metrikos_add_test_family family)
  list(TRANSFORM ARGN PREPEND ${family}/)
  add_executable(${family}_tests ${ARGN})
  target_link_libraries(${family}_tests PRIVATE metrikos_test_main)
  # Kokkos takes long to compile, and a family's files share most of what they instantiate.
  set_target_properties(${family}_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 7)
  # Cases are listed when the tests run: a GPU's program may not start where it is built.
  gtest_discover_tests(${family}_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES ENVIRONMENT OMP_NUM_THREADS=4)
endfunction()

metrikos_add_test_family(core adaptors.cpp checks.cpp half.cpp host_calls.cpp read_points.cpp)
metrikos_add_test_family(distance accuracy.cpp batches.cpp composition.cpp condensed.cpp
                         interface.cpp metrics.cpp one_pair.cpp paired.cpp periodic.cpp products.cpp
                         strategies.cpp types.cpp weighted.cpp worst_cases.cpp)
metrikos_add_test_family(neighbors graphs.cpp half_box.cpp knn.cpp metrics.cpp pair_sums.cpp
                         strategies.cpp trees.cpp)
metrikos_add_test_family(reduction accuracy.cpp covariance.cpp interface.cpp ragged.cpp shapes.cpp
                         team.cpp types.cpp weights.cpp)
metrikos_add_test_family(elementwise mapped.cpp operations.cpp transform.cpp)
metrikos_add_test_family(moments accuracy.cpp interface.cpp)
metrikos_add_test_family(differential cells.cpp distances.cpp elementwise.cpp neighbors.cpp reductions.cpp)
metrikos_add_test_family(conventions failed_allocations.cpp instances.cpp large_arrays.cpp tools.cpp)

foreach(family distance neighbors reduction moments)
  foreach(threads 1 2 7)
    add_test(NAME ${family}.threads_${threads} COMMAND ${family}_tests --gtest_filter=*AnyThreadCount)
    set_tests_properties(${family}.threads_${threads} PROPERTIES ENVIRONMENT OMP_NUM_THREADS=${threads}
                                                                SKIP_REGULAR_EXPRESSION "Running 0 tests")
  endforeach()
endforeach()

if(Metrikos_ENABLE_MPI)
  add_executable(mpi_tests mpi/main.cpp mpi/errors.cpp mpi/messages.cpp mpi/reductions.cpp mpi/searches.cpp)
  target_link_libraries(mpi_tests PRIVATE Metrikos::mpi GTest::gtest)
  target_include_directories(mpi_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  set_target_properties(mpi_tests PROPERTIES UNITY_BUILD ON)
  foreach(ranks 1 2 3 5)
    metrikos_add_mpi_test(mpi.ranks_${ranks} ${ranks} mpi_tests --gtest_brief=1)
  endforeach()
endif()

if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")  # A sanitizer needs a large stack.
  add_subdirectory(callers)
endif()
add_subdirectory(misuse)
add_subdirectory(linking)
