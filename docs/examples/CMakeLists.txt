foreach(example tour cdist reduce standardise)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE Metrikos::metrikos)
  if(Metrikos_ENABLE_TESTS)
    add_test(NAME example.${example} COMMAND ${example})
  endif()
endforeach()

# A workflow preset takes no arguments, so a file of points comes through the environment.
add_custom_target(run_tour COMMAND tour $ENV{METRIKOS_POINTS} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
                  USES_TERMINAL VERBATIM)
