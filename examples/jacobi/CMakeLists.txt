find_package(Threads REQUIRED)
find_package(OpenMP COMPONENTS CXX)
find_package(PNG)
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI COMPONENTS CXX)
find_package(ADIOS2 QUIET COMPONENTS CXX)

add_executable(jacobi
  main.cpp options.cpp solver.cpp console.cpp backend.cpp ranks.cpp
  cpu/backend.cpp cpu/blocked.cpp cpu/rows.cpp
  io/bp_file.cpp io/final_grid.cpp io/formats.cpp io/output_file.cpp io/snapshots.cpp)
# Many files, so the library is compiled once instead of in each.
target_link_libraries(jacobi PRIVATE examples_common x3d2::nvtx_compiled Threads::Threads)
target_compile_definitions(jacobi PRIVATE
  JACOBI_HAS_ADIOS2=$<BOOL:${ADIOS2_FOUND}>
  JACOBI_ADIOS2_HAS_CUDA=$<BOOL:${ADIOS2_HAVE_CUDA}>
  JACOBI_HAS_CUDA=$<BOOL:${X3D2_NVTX_HAS_CUDA}>
  JACOBI_HAS_MPI=$<BOOL:${MPI_CXX_FOUND}>
  JACOBI_HAS_PNG=$<BOOL:${PNG_FOUND}>)
# A fused multiply-add rounds once where the definition of the problem rounds twice.
target_compile_options(jacobi PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off>")
# The CPU kernels' lines, for `x3d2-prof run --sample`, in a release build too.
set_property(SOURCE cpu/backend.cpp cpu/blocked.cpp cpu/rows.cpp APPEND PROPERTY COMPILE_OPTIONS -g)
# CLI11 is slow to compile, and runs once.
set_property(SOURCE options.cpp APPEND PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)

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
set_target_properties(jacobi PROPERTIES
  HAS_ADIOS2 "${ADIOS2_FOUND}" ADIOS2_HAS_CUDA "${ADIOS2_HAVE_CUDA}")  # for the tests
if(ADIOS2_FOUND)
  target_sources(jacobi PRIVATE io/output_folder.cpp)
  # The target's name until ADIOS2 2.10 is cxx11.
  target_link_libraries(jacobi PRIVATE $<IF:$<TARGET_EXISTS:adios2::cxx>,adios2::cxx,adios2::cxx11>)
  # An ADIOS2 from conda needs the newer C++ library beside it, which only the loader looks at.
  target_link_options(jacobi PRIVATE $<HOST_LINK:LINKER:--allow-shlib-undefined>)
else()
  message(STATUS "x3d2-nvtx: no ADIOS2, so jacobi writes snapshots only as .npy")
endif()
if(PNG_FOUND)
  target_link_libraries(jacobi PRIVATE PNG::PNG)
endif()
