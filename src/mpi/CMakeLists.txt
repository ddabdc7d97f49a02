add_library(metrikos_mpi agreement.cpp channel.cpp)
add_library(Metrikos::mpi ALIAS metrikos_mpi)

set_target_properties(metrikos_mpi PROPERTIES POSITION_INDEPENDENT_CODE ON SOVERSION ${PROJECT_VERSION}
                                              EXPORT_NAME mpi)
target_link_libraries(metrikos_mpi PUBLIC Metrikos::metrikos MPI::MPI_CXX)
target_compile_options(metrikos_mpi PRIVATE ${metrikos_ieee_flag})
if(Metrikos_ENABLE_GPU_AWARE_MPI)
  target_compile_definitions(metrikos_mpi PRIVATE METRIKOS_ENABLE_GPU_AWARE_MPI)
endif()
