# For a top-level build on a machine with no NVTX: fetches release 3.1.0.

include(FetchContent)
FetchContent_Declare(nvtx3
  GIT_REPOSITORY https://github.com/NVIDIA/NVTX.git
  GIT_TAG e170594ac7cf1dac584da473d4ca9301087090c1
  SOURCE_SUBDIR headers-only)  # no such folder, so NVTX's own CMake files are not run
message(STATUS "x3d2-nvtx: no NVTX here, so fetching 3.1.0. Offline, pass -DNVTX3_ROOT=DIR, "
               "or -DX3D2_NVTX=OFF with the tools and tests off.")
FetchContent_MakeAvailable(nvtx3)

x3d2_nvtx_search_nvtx3(fetched_nvtx3_dir "${nvtx3_SOURCE_DIR}")
if(NOT fetched_nvtx3_dir)
  x3d2_nvtx_stop_without_nvtx3("It is not in the fetched ${nvtx3_SOURCE_DIR} either. ")
endif()
x3d2_nvtx_use_nvtx3("${fetched_nvtx3_dir}")

# This machine has no other NVTX, so an install brings the fetched one along.
set(carried_nvtx3_dir "${fetched_nvtx3_dir}")
set(carried_nvtx3_licence "${nvtx3_SOURCE_DIR}/LICENSE.txt")
