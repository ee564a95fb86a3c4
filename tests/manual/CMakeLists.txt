x3d2_nvtx_add_pytest(test_commands.py TIMED LABELS nsys)
if(X3D2_NVTX_HAS_CUDA)
  x3d2_nvtx_add_pytest(test_commands_on_gpu.py LABELS gpu)
endif()
