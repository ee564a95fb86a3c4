include(CMakeFindDependencyMacro)
find_dependency(x3d2_nvtx)
include("${CMAKE_CURRENT_LIST_DIR}/solver-targets.cmake")
