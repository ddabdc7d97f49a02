include(GoogleTest)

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
                         strategies.cpp types.cpp weighted.cpp)
metrikos_add_test_family(neighbors graphs.cpp knn.cpp metrics.cpp pair_sums.cpp
                         strategies.cpp trees.cpp)
metrikos_add_test_family(reduction accuracy.cpp covariance.cpp interface.cpp ragged.cpp shapes.cpp
                         team.cpp types.cpp weights.cpp)
metrikos_add_test_family(elementwise mapped.cpp operations.cpp transform.cpp)
metrikos_add_test_family(moments accuracy.cpp interface.cpp)

foreach(family distance neighbors reduction moments)
  foreach(threads 1 2 7)
    add_test(NAME ${family}.threads_${threads} COMMAND ${family}_tests --gtest_filter=*AnyThreadCount)
    set_tests_properties(${family}.threads_${threads} PROPERTIES ENVIRONMENT OMP_NUM_THREADS=${threads})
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

function(metrikos_add_misuse_test name flag message)
  add_library(misuse_${name} OBJECT EXCLUDE_FROM_ALL misuse/misuse.cpp)
  target_link_libraries(misuse_${name} PRIVATE Metrikos::metrikos)
  target_compile_options(misuse_${name} PRIVATE ${flag})
  set_target_properties(misuse_${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_test(NAME misuse.${name} COMMAND ${CMAKE_COMMAND} --build ${CMAKE_BINARY_DIR} --target misuse_${name})
  set_tests_properties(misuse.${name} PROPERTIES PASS_REGULAR_EXPRESSION "${message}" RESOURCE_LOCK build)
endfunction()

metrikos_add_misuse_test(rank -DMISUSE_RANK "must be Views of rank 2")
metrikos_add_misuse_test(const -DMISUSE_CONST "must not be a View of const")
metrikos_add_misuse_test(metric -DMISUSE_METRIC "a metric needs the const members")
metrikos_add_misuse_test(integer_out -DMISUSE_INTEGER_OUT "give out a floating type")
metrikos_add_misuse_test(bits -DMISUSE_BITS "BitHamming takes unsigned words")
metrikos_add_misuse_test(narrow_sum -DMISUSE_NARROW_SUM "need a 64-bit or floating out")
metrikos_add_misuse_test(weighted_max -DMISUSE_WEIGHTED_MAX "take only a mask")
metrikos_add_misuse_test(indices -DMISUSE_INDICES "indices must hold integers of 32 or 64 bits")
metrikos_add_misuse_test(fast_math -ffast-math "needs IEEE arithmetic")
