# As a test, it runs with the remaining arguments and must print `output`, if that is not empty.
function(metrikos_add_example name output)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE Metrikos::metrikos)
  if(Metrikos_ENABLE_TESTS)
    add_test(NAME example.${name} COMMAND ${name} ${ARGN})
    if(output)
      set_tests_properties(example.${name} PROPERTIES PASS_REGULAR_EXPRESSION "${output}")
    endif()
  endif()
endfunction()

metrikos_add_example(tour "integral 1.5216212, variance 0.304314071")
metrikos_add_example(first "mean distance 1.2732, least 0.0063")
metrikos_add_example(cdist "Euclidean: 5\nManhattan: 7\nPeriodic: 1\nQuartic: 168.5\nRuzicka: 0.4\n")
metrikos_add_example(neighbors "7 at 0.5, 8 at 0.5, 6 at 1.5\n7 at 0.25, 8 at 0.25, 6 at 2.25\n2 at 0.25, 3 at")
metrikos_add_example(reduce "3000 speeds, mean 2, at most 3\nlargest drift 3\nroot mean square 1.7321")
metrikos_add_example(standardise "mean square (1|0.999999)\n")
metrikos_add_example(density "normaliser 1.2132548828, mean -0.4166411011, variance 0.3282377897")

if(Metrikos_ENABLE_KOKKOSKERNELS)
  metrikos_add_example(lennard_jones "energy per atom -3[.][0-9]+ ± 0.000")
  metrikos_add_example(spmv "within 0.2 is 0.15")
endif()

if(Metrikos_ENABLE_MPI AND Metrikos_ENABLE_KOKKOSKERNELS)
  add_executable(slabs slabs.cpp)
  target_link_libraries(slabs PRIVATE Metrikos::mpi)
  if(Metrikos_ENABLE_TESTS)
    metrikos_add_mpi_test(example.slabs 3 slabs)
    set_tests_properties(example.slabs PROPERTIES PASS_REGULAR_EXPRESSION "746496 pairs at a mean distance of 1.2761")
  endif()
endif()

find_package(ZLIB)
find_path(Metrikos_FASHION_MNIST t10k-images-idx3-ubyte.gz PATHS /usr/share/datasets/fashion-mnist)
if(ZLIB_FOUND AND Metrikos_FASHION_MNIST)
  metrikos_add_example(fashion_mnist "floats, k =  1: indices sum to 18094 and distances to 232610,"
                       ${Metrikos_FASHION_MNIST} 1)
  target_link_libraries(fashion_mnist PRIVATE ZLIB::ZLIB)
endif()

# A workflow preset takes no arguments, so a file of points comes through the environment.
add_custom_target(run_tour COMMAND tour $ENV{METRIKOS_POINTS} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                  USES_TERMINAL VERBATIM)
