# A user's project. It links an installed Metrikos, or one in a folder or a git repository.
cmake_minimum_required(VERSION 3.21)
project(Consumer LANGUAGES CXX)

set(own_settings "${CMAKE_BUILD_TYPE} ${CMAKE_CXX_FLAGS}")

if(METRIKOS_FOLDER)
  add_subdirectory(${METRIKOS_FOLDER} metrikos)
elseif(METRIKOS_URL)
  find_package(Kokkos REQUIRED)
  # The library gets plain flags, and so other_flags.cpp can have wider ones.
  get_target_property(kokkos_options Kokkos::kokkos INTERFACE_COMPILE_OPTIONS)
  if(kokkos_options)
    list(FILTER kokkos_options EXCLUDE REGEX "^-march=")
    set_target_properties(Kokkos::kokkos PROPERTIES INTERFACE_COMPILE_OPTIONS "${kokkos_options}")
  endif()
  include(FetchContent)
  FetchContent_Declare(Metrikos GIT_REPOSITORY ${METRIKOS_URL} GIT_TAG origin/fetched)
  FetchContent_MakeAvailable(Metrikos)
else()
  find_package(Metrikos 0.1 REQUIRED)
endif()

if(NOT own_settings STREQUAL "${CMAKE_BUILD_TYPE} ${CMAKE_CXX_FLAGS}" OR TARGET tour OR TARGET core_tests
   OR TARGET metrikos_benchmark)
  message(FATAL_ERROR "Metrikos changed this project's settings, or added programs to it")
endif()

add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE Metrikos::metrikos)

if(OTHER_FLAGS)
  # The linker keeps the first file's copy of what both compile, so each is first once.
  separate_arguments(OTHER_FLAGS)
  foreach(part mixed_flags other_flags)
    add_library(${part} OBJECT ${part}.cpp)
    target_link_libraries(${part} PRIVATE Metrikos::metrikos)
  endforeach()
  set_source_files_properties(other_flags.cpp PROPERTIES COMPILE_OPTIONS "${OTHER_FLAGS}")
  add_executable(other_flags_first $<TARGET_OBJECTS:other_flags> $<TARGET_OBJECTS:mixed_flags>)
  add_executable(other_flags_last $<TARGET_OBJECTS:mixed_flags> $<TARGET_OBJECTS:other_flags>)
  target_link_libraries(other_flags_first PRIVATE Metrikos::metrikos)
  target_link_libraries(other_flags_last PRIVATE Metrikos::metrikos)
endif()

if(CONSUMER_USES_MPI)
  add_executable(mpi_consumer mpi_consumer.cpp)
  target_link_libraries(mpi_consumer PRIVATE Metrikos::mpi)
endif()
