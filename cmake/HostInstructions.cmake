# Finds the host instructions that the library's flags allow, and sets what config.hpp.in needs.
# A wrong guess costs only speed: to the headers, the library is a file like any other.

set(x86_sets avx avx2 fma avx512f avx512vl avx512bw avx512dq)

set(probe "extern const char found[];\nconst char found[] = \"instructions:\"\n")
foreach(set IN LISTS x86_sets)
  string(TOUPPER ${set} macro)
  string(APPEND probe "#ifdef __${macro}__\n\" ${set}\"\n#endif\n")
endforeach()
string(APPEND probe "#if defined(__FP_FAST_FMA) || defined(__ARM_FEATURE_FMA)\n\" fast_fma\"\n#endif\n;\n")
set(probe_folder ${CMAKE_CURRENT_BINARY_DIR}/host_instructions)
file(WRITE ${probe_folder}/probe.cpp "${probe}")

# try_compile takes CMAKE_CXX_FLAGS by itself, but not the parent's options, nor Kokkos'.
get_directory_property(options COMPILE_OPTIONS)
foreach(target Kokkos::kokkoscore Kokkos::kokkos)
  if(TARGET ${target})
    get_target_property(kokkos_options ${target} INTERFACE_COMPILE_OPTIONS)
    list(APPEND options ${kokkos_options})
  endif()
endforeach()
string(REGEX REPLACE "[<>: ]" ";" options "${options}")
list(FILTER options INCLUDE REGEX "^-(m(arch=|cpu=|(no-)?(avx|fma|sse))|x[A-Z]|xhost)")

set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_TRY_COMPILE_CONFIGURATION ${CMAKE_BUILD_TYPE})
try_compile(Metrikos_PROBE_COMPILES ${probe_folder}/build ${probe_folder}/probe.cpp
            COMPILE_DEFINITIONS ${options} -fno-lto COPY_FILE ${probe_folder}/probe.a OUTPUT_VARIABLE log)
if(NOT Metrikos_PROBE_COMPILES)
  message(FATAL_ERROR "A plain file does not compile with the library's flags:\n${log}")
endif()
file(STRINGS ${probe_folder}/probe.a found REGEX "instructions:" LIMIT_COUNT 1)
string(REGEX REPLACE ".*instructions: *" "" found "${found}")
separate_arguments(found)

set(host_vector_bytes 16)
if(avx512f IN_LIST found)
  set(host_vector_bytes 64)
elseif(avx IN_LIST found)
  set(host_vector_bytes 32)
endif()

set(host_has_fma 0)
if(found MATCHES "fma")
  set(host_has_fma 1)
endif()
message(STATUS "Metrikos' host kernels have vectors of ${host_vector_bytes} bytes (FMA: ${host_has_fma})")

list(REMOVE_ITEM found fast_fma)
list(JOIN found "," host_target)
set(host_lacks_target 0)
foreach(set IN LISTS found)
  string(TOUPPER ${set} macro)
  string(APPEND host_lacks_target " || !defined(__${macro}__)")
endforeach()
