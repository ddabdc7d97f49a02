include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Metrikos)

install(TARGETS metrikos EXPORT MetrikosTargets)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ ${PROJECT_BINARY_DIR}/include/ TYPE INCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/CITATION.cff
        DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/Metrikos)
install(EXPORT MetrikosTargets NAMESPACE Metrikos:: DESTINATION ${package_dir})
if(Metrikos_ENABLE_MPI)
  install(TARGETS metrikos_mpi EXPORT MetrikosMpiTargets)
  install(EXPORT MetrikosMpiTargets NAMESPACE Metrikos:: DESTINATION ${package_dir})
endif()

# A Kokkos that the build supplied goes along, so that the installation outlives the build tree.
set(kokkos_hints "\"${Kokkos_DIR}\" \"${KokkosKernels_DIR}\"")
cmake_path(IS_PREFIX Metrikos_DOWNLOAD_DIR "${Kokkos_DIR}" NORMALIZE kokkos_is_supplied)
if(kokkos_is_supplied)
  install(DIRECTORY ${Metrikos_DOWNLOAD_DIR}/kokkos DESTINATION ${CMAKE_INSTALL_LIBDIR}/metrikos
          USE_SOURCE_PERMISSIONS)
  set(kokkos_hints [["${CMAKE_CURRENT_LIST_DIR}/../../metrikos/kokkos"]])
endif()

configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/MetrikosConfig.cmake.in package/MetrikosConfig.cmake
                              INSTALL_DESTINATION ${package_dir} NO_SET_AND_CHECK_MACRO
                              NO_CHECK_REQUIRED_COMPONENTS_MACRO)
write_basic_package_version_file(package/MetrikosConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package_dir})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/[.]git/" "${PROJECT_SOURCE_DIR}/build/" "${PROJECT_BINARY_DIR}/")
  include(CPack)
endif()
