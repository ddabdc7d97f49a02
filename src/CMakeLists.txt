# nvcc defines no macro for this flag, so the headers cannot catch it.
if(CMAKE_CXX_FLAGS MATCHES "use_fast_math")
  message(FATAL_ERROR "Metrikos needs IEEE arithmetic: remove --use_fast_math from CMAKE_CXX_FLAGS.")
endif()

add_library(metrikos core/checks.cpp covariance/gemm.cpp metrics/any.cpp metrics/box.cpp primitives/sort.cpp
                     spatial/chart.cpp)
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

# Neither flag changes a result. They let square roots and comparisons vectorise.
target_compile_options(metrikos PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang>:-fno-math-errno -fno-trapping-math>)

set(METRIKOS_ENABLE_KOKKOSKERNELS ${Metrikos_ENABLE_KOKKOSKERNELS})
configure_file(config.hpp.in ${PROJECT_BINARY_DIR}/include/metrikos/config.hpp)

include(precompiled/Precompiled.cmake)
