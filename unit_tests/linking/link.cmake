# Builds and runs the consumer in one WAY, in the folder WORK.
cmake_minimum_required(VERSION 3.21)

function(run)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${WORK} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(REMOVE_RECURSE ${WORK})
file(MAKE_DIRECTORY ${WORK})
load_cache(${BUILD} READ_WITH_PREFIX "" CMAKE_CXX_COMPILER CMAKE_CXX_FLAGS Kokkos_DIR KokkosKernels_DIR
           Metrikos_DOWNLOAD_DIR Metrikos_ENABLE_KOKKOSKERNELS)
set(configure ${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/consumer -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
              "-DCMAKE_CXX_FLAGS=${CMAKE_CXX_FLAGS}")
set(as_parent -DKokkos_DIR=${Kokkos_DIR} -DCMAKE_UNITY_BUILD=ON)

if(WAY STREQUAL moved_prefix)
  run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${WORK}/installed)
  file(RENAME ${WORK}/installed "${WORK}/moved here")

  # Another Kokkos is on the search path. It is passed over, and refused if the user insists on it.
  file(WRITE ${WORK}/other/KokkosConfig.cmake "add_library(Kokkos::kokkos INTERFACE IMPORTED)\nset(Kokkos_VERSION 1.0)")
  list(APPEND configure "-DMetrikos_ROOT=${WORK}/moved here" -DCMAKE_PREFIX_PATH=${WORK}/other)
  execute_process(COMMAND ${configure} -B ${WORK}/refused -DKokkos_ROOT=${WORK}/other ERROR_VARIABLE refusal)
  if(NOT refusal MATCHES "was built with Kokkos")
    message(FATAL_ERROR "Another Kokkos was not refused: ${refusal}")
  endif()
  set(options -DCONSUMER_USES_MPI=${USES_MPI})
elseif(WAY STREQUAL archive)
  run(${CMAKE_CPACK_COMMAND} --config ${BUILD}/CPackConfig.cmake -B ${WORK}/packed)
  file(GLOB archive ${WORK}/packed/*.tar.gz)
  file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${WORK}/unpacked)
  file(GLOB prefix ${WORK}/unpacked/*)
  set(options -DCMAKE_PREFIX_PATH=${prefix})
elseif(WAY STREQUAL add_subdirectory)
  set(options ${as_parent} -DMETRIKOS_FOLDER=${SOURCE} -DKokkosKernels_DIR=${KokkosKernels_DIR}
              -DMetrikos_ENABLE_KOKKOSKERNELS=${Metrikos_ENABLE_KOKKOSKERNELS})
elseif(WAY STREQUAL fetch_content)
  foreach(part CMakeLists.txt CITATION.cff LICENSE cmake include src)
    file(COPY ${SOURCE}/${part} DESTINATION ${WORK}/repository)
  endforeach()
  set(git ${GIT} -C repository -c user.name=Metrikos -c user.email= -c commit.gpgsign=false)
  run(${git} init --quiet)
  run(${git} add .)
  run(${git} commit --quiet --message "Add Metrikos")
  run(${git} branch fetched)
  set(options ${as_parent} -DMETRIKOS_URL=file://${WORK}/repository -DMetrikos_ENABLE_KOKKOSKERNELS=OFF)
endif()

run(${configure} -B build ${options})
run(${CMAKE_COMMAND} --build build)
run(${WORK}/build/consumer)

if(WAY MATCHES "moved_prefix|archive")
  load_cache(${WORK}/build READ_WITH_PREFIX consumer_ Kokkos_DIR)
  cmake_path(IS_PREFIX Metrikos_DOWNLOAD_DIR ${consumer_Kokkos_DIR} NORMALIZE needs_build_tree)
  if(needs_build_tree)
    message(FATAL_ERROR "The installation depends on ${consumer_Kokkos_DIR}")
  endif()
endif()
