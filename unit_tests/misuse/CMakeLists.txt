# Compiles `source` with the remaining flags when the test runs, and expects what it says it refuses.
function(metrikos_add_misuse_test name)
  add_library(misuse_${name} OBJECT EXCLUDE_FROM_ALL ${name}.cpp)
  target_link_libraries(misuse_${name} PRIVATE Metrikos::metrikos)
  target_compile_definitions(misuse_${name} PRIVATE METRIKOS_MISUSE)
  target_compile_options(misuse_${name} PRIVATE $<$<CXX_COMPILER_ID:Clang>:-ferror-limit=0> ${ARGN})
  set_target_properties(misuse_${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  add_test(NAME misuse.${name}
           COMMAND ${CMAKE_COMMAND} -DBUILD=${CMAKE_BINARY_DIR} -DTARGET=misuse_${name}
                   -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/${name}.cpp -P ${CMAKE_CURRENT_SOURCE_DIR}/refusals.cmake)
  set_tests_properties(misuse.${name} PROPERTIES LABELS compiles RESOURCE_LOCK build)
endfunction()

metrikos_add_misuse_test(fast_math -ffast-math)
if("CUDA" IN_LIST Kokkos_DEVICES)
  metrikos_add_misuse_test(memory_spaces)
else()
  # After an error in a function that returns auto, nvcc does not look into those that return void.
  metrikos_add_misuse_test(types)
endif()
