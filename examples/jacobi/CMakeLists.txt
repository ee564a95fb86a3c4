find_package(Threads REQUIRED)
find_package(OpenMP COMPONENTS CXX)
find_package(PNG)
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI COMPONENTS CXX)

add_executable(jacobi
  main.cpp options.cpp solver.cpp console.cpp backend.cpp ranks.cpp
  cpu/backend.cpp cpu/blocked.cpp cpu/rows.cpp
  io/final_grid.cpp io/formats.cpp io/output_file.cpp io/snapshots.cpp)
target_link_libraries(jacobi PRIVATE examples_common Threads::Threads)
target_compile_definitions(jacobi PRIVATE
  JACOBI_HAS_CUDA=$<BOOL:${X3D2_NVTX_HAS_CUDA}>
  JACOBI_HAS_MPI=$<BOOL:${MPI_CXX_FOUND}>
  JACOBI_HAS_PNG=$<BOOL:${PNG_FOUND}>)
# A fused multiply-add rounds once where the definition of the problem rounds twice.
target_compile_options(jacobi PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>")

if(X3D2_NVTX_HAS_CUDA)
  target_sources(jacobi PRIVATE cuda/backend.cpp cuda/sweep.cu cuda/blocked.cu)
  target_link_libraries(jacobi PRIVATE CUDA::cudart_static)
  x3d2_nvtx_enable_source_view(jacobi)
endif()
if(OpenMP_CXX_FOUND)
  target_link_libraries(jacobi PRIVATE OpenMP::OpenMP_CXX)
else()
  message(STATUS "x3d2-nvtx: no OpenMP, so jacobi uses one CPU thread")
  target_compile_options(jacobi PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-Wno-unknown-pragmas>")
endif()
if(MPI_CXX_FOUND)
  target_link_libraries(jacobi PRIVATE MPI::MPI_CXX)
endif()
if(PNG_FOUND)
  target_link_libraries(jacobi PRIVATE PNG::PNG)
endif()
