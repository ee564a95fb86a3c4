# A test whose toolchain is missing is reported as skipped.
x3d2_nvtx_add_pytest(test_mixed_builds.py)
x3d2_nvtx_add_pytest(test_plugins.py)
x3d2_nvtx_add_pytest(test_recent_cxx.py)
x3d2_nvtx_add_pytest(test_small_stacks.py)
x3d2_nvtx_add_pytest(test_windows.py ENVIRONMENT "CMAKE=${CMAKE_COMMAND}" "CMAKE_GENERATOR=${CMAKE_GENERATOR}")
