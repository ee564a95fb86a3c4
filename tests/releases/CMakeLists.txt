x3d2_nvtx_add_pytest(test_programs.py ENVIRONMENT "CMAKE=${CMAKE_COMMAND}"
                     "CMAKE_GENERATOR=${CMAKE_GENERATOR}")
