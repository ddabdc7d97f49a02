include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Metrikos)

install(TARGETS metrikos EXPORT MetrikosTargets)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ ${PROJECT_BINARY_DIR}/include/ TYPE INCLUDE)
install(EXPORT MetrikosTargets NAMESPACE Metrikos:: DESTINATION ${package_dir})
if(Metrikos_ENABLE_MPI)
  install(TARGETS metrikos_mpi EXPORT MetrikosMpiTargets)
  install(EXPORT MetrikosMpiTargets NAMESPACE Metrikos:: DESTINATION ${package_dir})
endif()

configure_file(${CMAKE_CURRENT_LIST_DIR}/MetrikosConfig.cmake.in package/MetrikosConfig.cmake @ONLY)
write_basic_package_version_file(package/MetrikosConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package_dir})
