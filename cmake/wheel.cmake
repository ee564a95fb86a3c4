# For a wheel: takes NVTX and CUPTI's headers from the packages that pyproject.toml requires.

find_path(nvidia_headers cupti.h PATH_SUFFIXES nvidia/cu13/include NO_CACHE
          NO_CMAKE_SYSTEM_PATH NO_SYSTEM_ENVIRONMENT_PATH)
if(NOT nvidia_headers)
  message(FATAL_ERROR "x3d2-nvtx: cupti.h was not found. Without build isolation, first install "
                      "the packages that pyproject.toml lists under build-system.")
endif()
set(X3D2_PROF_CUPTI_INCLUDE_DIR "${nvidia_headers}")

# The wheel brings this NVTX along, for machines that have no CUDA Toolkit.
set(NVTX3_ROOT "${nvidia_headers}")
set(carried_nvtx3_dir "${nvidia_headers}")
file(GLOB carried_nvtx3_licence "${nvidia_headers}/../../../nvidia_nvtx-*/licenses/License.txt")
if(NOT carried_nvtx3_licence)
  message(FATAL_ERROR "x3d2-nvtx: the package nvidia-nvtx is not beside ${nvidia_headers}")
endif()
install(FILES "${carried_nvtx3_licence}" DESTINATION "${SKBUILD_METADATA_DIR}/licenses/nvtx")
