# The library's own kernels keep subnormal numbers, even in a project that does not.
string(REGEX REPLACE "--?use_fast_math" "" CMAKE_CXX_FLAGS "${CMAKE_CXX_FLAGS}")

add_library(metrikos backend/host_threads.cpp backend/milestone.cpp core/checks.cpp covariance/gemm.cpp
                     metrics/any.cpp metrics/box.cpp primitives/sort.cpp spatial/chart.cpp)
add_library(Metrikos::metrikos ALIAS metrikos)

set_target_properties(metrikos PROPERTIES POSITION_INDEPENDENT_CODE ON SOVERSION ${PROJECT_VERSION})
target_compile_features(metrikos PUBLIC cxx_std_17)
target_include_directories(
  metrikos PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                  $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>
                  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(metrikos PUBLIC Kokkos::kokkos)
if(Metrikos_ENABLE_KOKKOSKERNELS)
  target_link_libraries(metrikos PUBLIC Kokkos::kokkoskernels)
endif()

# The last two flags change no result. They let square roots and comparisons vectorise.
target_compile_options(metrikos PRIVATE ${metrikos_ieee_flag} -fno-math-errno -fno-trapping-math)

include(${PROJECT_SOURCE_DIR}/cmake/HostInstructions.cmake)
set(METRIKOS_ENABLE_KOKKOSKERNELS ${Metrikos_ENABLE_KOKKOSKERNELS})
configure_file(config.hpp.in ${PROJECT_BINARY_DIR}/include/metrikos/config.hpp)

include(precompiled/Precompiled.cmake)
