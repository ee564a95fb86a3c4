cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)

if(WITH_OWN_NVTX_TARGET)
  add_library(nvtx3::nvtx3-c INTERFACE IMPORTED)
  target_include_directories(nvtx3::nvtx3-c INTERFACE "${WITH_OWN_NVTX_TARGET}")
endif()

if(FROM_DIRECTORY)
  add_subdirectory("${FROM_DIRECTORY}" x3d2-nvtx)
elseif(FROM_GIT)
  include(FetchContent)
  FetchContent_Declare(x3d2_nvtx GIT_REPOSITORY "${FROM_GIT}" GIT_TAG main)
  FetchContent_MakeAvailable(x3d2_nvtx)
else()
  find_package(x3d2_nvtx 1.0 REQUIRED)
  find_package(x3d2_nvtx REQUIRED)  # as a second dependency would
endif()

set(FORM nvtx CACHE STRING "nvtx or nvtx_compiled")
add_library(solver SHARED solver.cpp)
target_link_libraries(solver PUBLIC x3d2::${FORM})
install(TARGETS solver EXPORT solver_targets)
install(EXPORT solver_targets DESTINATION share/solver)

# The switch reaches these through `solver` alone.
add_executable(app app.cpp)
target_link_libraries(app PRIVATE solver)

add_executable(solver_test EXCLUDE_FROM_ALL solver_test.cpp)
target_link_libraries(solver_test PRIVATE x3d2::nvtx_testing solver)
