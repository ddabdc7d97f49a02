# Each way to link Metrikos, with the project in consumer/.
find_package(Git QUIET)

# These give one file of a consumer narrower or wider instructions than the library has.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(flags_for_moved_prefix "-O2 -march=x86-64")
  set(flags_for_fetch_content "-O2 -march=native")
endif()

function(metrikos_add_linking_test way labels)
  add_test(NAME linking.${way}
           COMMAND ${CMAKE_COMMAND} -DWAY=${way} -DWORK=${CMAKE_CURRENT_BINARY_DIR}/${way}
                   -DSOURCE=${PROJECT_SOURCE_DIR} -DBUILD=${PROJECT_BINARY_DIR} -DGIT=${GIT_EXECUTABLE}
                   -DUSES_MPI=${Metrikos_ENABLE_MPI} "-DOTHER_FLAGS=${flags_for_${way}}"
                   -P ${CMAKE_CURRENT_SOURCE_DIR}/link.cmake)
  set_tests_properties(linking.${way} PROPERTIES LABELS "${labels}")
endfunction()

metrikos_add_linking_test(moved_prefix compiles)
metrikos_add_linking_test(archive compiles)
set_tests_properties(linking.moved_prefix linking.archive PROPERTIES RESOURCE_LOCK build)

metrikos_add_linking_test(add_subdirectory compiles)
if(Git_FOUND)
  metrikos_add_linking_test(fetch_content "compiles;subproject")  # This compiles the library again.
endif()
