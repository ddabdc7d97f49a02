# Builds dependencies from Debian's or Ubuntu's source packages, without root, into the build tree.
# Each function's `remedy` ends its error messages: it says what the user can install or set instead.

set(Metrikos_DOWNLOAD_DIR ${PROJECT_BINARY_DIR}/dependencies
    CACHE PATH "Where downloaded dependencies are built and installed")
mark_as_advanced(Metrikos_DOWNLOAD_DIR)

function(metrikos_run step remedy)
  set(log ${Metrikos_DOWNLOAD_DIR}/last-step.log)
  execute_process(COMMAND ${ARGN} OUTPUT_FILE ${log} ERROR_FILE ${log} RESULT_VARIABLE failed)
  if(failed)
    message(FATAL_ERROR "Could not ${step} (${failed}; see ${log}). ${remedy}")
  endif()
endfunction()

# Gives apt private state and a deb-src copy of the machine's sources, and returns its command line.
function(metrikos_private_apt command)
  set(apt ${Metrikos_DOWNLOAD_DIR}/work/apt)
  file(MAKE_DIRECTORY ${apt}/sources ${apt}/lists/partial ${apt}/cache)
  file(GLOB lists /etc/apt/sources.list /etc/apt/sources.list.d/*.list /etc/apt/sources.list.d/*.sources)
  foreach(list IN LISTS lists)
    file(READ ${list} text)
    string(REGEX REPLACE "\n[ \t]*deb[ \t]" "\ndeb-src " text "\n${text}")
    string(REGEX REPLACE "\nTypes:[^\n]*" "\nTypes: deb-src" text "${text}")
    cmake_path(GET list FILENAME name)
    file(WRITE ${apt}/sources/${name} "${text}")
  endforeach()
  set(apt_get apt-get -oDir::Etc::SourceList=/dev/null -oDir::Etc::SourceParts=${apt}/sources
              -oDir::State::Lists=${apt}/lists -oDir::Cache=${apt}/cache)
  # Third-party repositories often have no sources, so only the download itself decides success.
  execute_process(COMMAND ${apt_get} update OUTPUT_QUIET ERROR_QUIET)
  set(${command} ${apt_get} PARENT_SCOPE)
endfunction()

# Downloads a source package and unpacks the paths that match `patterns`; `folder` is their root.
function(metrikos_unpack_source package patterns remedy folder)
  message(STATUS "Downloading the distribution's source package '${package}'")
  set(work ${Metrikos_DOWNLOAD_DIR}/work/${package})
  file(MAKE_DIRECTORY ${work})
  metrikos_private_apt(apt_get)
  metrikos_run("download the source package '${package}' with apt-get" "${remedy}"
               ${CMAKE_COMMAND} -E chdir ${work} ${apt_get} source --download-only --only-source ${package})
  file(GLOB archive ${work}/*.orig.tar.?z ${work}/*.orig.tar.bz2)
  file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${work}/source PATTERNS ${patterns})
  file(GLOB root ${work}/source/*)
  set(${folder} ${root} PARENT_SCOPE)
endfunction()

# Configures `source` with the remaining arguments, builds it and installs it in `prefix`.
function(metrikos_build_and_install name source prefix remedy)
  message(STATUS "Building ${name}")
  set(build ${Metrikos_DOWNLOAD_DIR}/work/build-${name})
  cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
  metrikos_run("configure ${name}" "${remedy}"
               ${CMAKE_COMMAND} -S ${source} -B ${build} -G ${CMAKE_GENERATOR} -DCMAKE_BUILD_TYPE=Release
               -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER} -DCMAKE_CXX_STANDARD=17
               -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DCMAKE_INSTALL_PREFIX=${prefix} ${ARGN})
  metrikos_run("build ${name}" "${remedy}"
               ${CMAKE_COMMAND} --build ${build} --target install --parallel ${cores})
endfunction()

# The stamp is written last, so that an interrupted installation is made again.
function(metrikos_mark_supplied prefix)
  file(REMOVE_RECURSE ${Metrikos_DOWNLOAD_DIR}/work)
  file(TOUCH ${prefix}/complete)
endfunction()

function(metrikos_supply package remedy)
  set(prefix ${Metrikos_DOWNLOAD_DIR}/${package})
  if(NOT EXISTS ${prefix}/complete)
    metrikos_unpack_source(${package} "*" "${remedy}" source)
    metrikos_build_and_install(${package} ${source} ${prefix} "${remedy}" ${ARGN})
    metrikos_mark_supplied(${prefix})
  endif()
endfunction()

# The binary packages of Kokkos have only the Serial back end; Trilinos' source has both libraries.
function(metrikos_supply_kokkos)
  set(prefix ${Metrikos_DOWNLOAD_DIR}/kokkos)
  if(EXISTS ${prefix}/complete)
    return()
  endif()
  set(remedy "Install Kokkos and Kokkos Kernels, and set Kokkos_ROOT to their folder.")
  file(REMOVE_RECURSE ${prefix})
  metrikos_unpack_source(trilinos "*/packages/kokkos/*;*/packages/kokkos-kernels/*" "${remedy}" source)

  # Kokkos 3.4 relies on a transitive <cstdint> that GCC 13 dropped.
  set(flags "-DCMAKE_CXX_FLAGS=-march=native -include cstdint")
  metrikos_build_and_install(Kokkos ${source}/packages/kokkos ${prefix} "${remedy}" ${flags}
                             -DKokkos_ENABLE_OPENMP=ON -DKokkos_ENABLE_SERIAL=ON)
  metrikos_build_and_install(KokkosKernels ${source}/packages/kokkos-kernels ${prefix} "${remedy}" ${flags}
                             -DKokkos_ROOT=${prefix} -DKokkosKernels_ADD_DEFAULT_ETI=OFF)

  foreach(package kokkos kokkos-kernels)
    file(GLOB notices ${source}/packages/${package}/LICENSE* ${source}/packages/${package}/Copyright*)
    file(COPY ${notices} DESTINATION ${prefix}/share/doc/${package})
  endforeach()

  # Kokkos 3.4 has no Kokkos_ARCH_NATIVE. Export the flag as later versions do.
  file(GLOB_RECURSE config ${prefix}/KokkosConfig.cmake)
  file(APPEND ${config}
       "\nset_property(TARGET Kokkos::kokkos APPEND PROPERTY INTERFACE_COMPILE_OPTIONS -march=native)\n")
  metrikos_mark_supplied(${prefix})
endfunction()
