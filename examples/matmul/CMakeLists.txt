if(NOT TARGET CUDA::cublas)
  message(STATUS "x3d2-nvtx: the CUDA Toolkit has no cuBLAS, so matmul is left out")
  return()
endif()

# A library, so that the tests can give the kernels other inputs.
add_library(matmul_kernels OBJECT simple.cu tuned.cu tensor.cu)
target_link_libraries(matmul_kernels PUBLIC examples_common CUDA::cudart_static CUDA::cublas)
x3d2_nvtx_enable_source_view(matmul_kernels)

add_executable(matmul main.cpp options.cpp experiment.cpp)
target_link_libraries(matmul PRIVATE matmul_kernels)
# CLI11 is slow to compile, and runs once.
set_property(SOURCE options.cpp APPEND PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
