# One program that makes every call, in the builds and environments that callers have.
find_package(Threads REQUIRED)

add_executable(every_call every_call.cpp)
target_link_libraries(every_call PRIVATE Metrikos::metrikos Threads::Threads)

if("CUDA" IN_LIST Kokkos_DEVICES)
  target_compile_options(every_call PRIVATE --use_fast_math)
else()
  set(small_stacks OMP_STACKSIZE=128K)  # CUDA's libraries keep more than that in each stack.
endif()

add_test(NAME callers.hostile_environment COMMAND every_call hostile)
set_tests_properties(callers.hostile_environment PROPERTIES ENVIRONMENT "OMP_NUM_THREADS=3;${small_stacks}")
