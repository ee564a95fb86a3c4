if(NOT TARGET CUDA::cublas)
  message(STATUS "x3d2-nvtx: the CUDA Toolkit has no cuBLAS, so matmul is left out")
  return()
endif()

add_executable(matmul main.cpp options.cpp experiment.cpp simple.cu tuned.cu)
target_link_libraries(matmul PRIVATE examples_common CUDA::cudart_static CUDA::cublas)
x3d2_nvtx_enable_source_view(matmul)
