# An annotated library, installed for the project in user/.
cmake_minimum_required(VERSION 3.25)
project(solver LANGUAGES CXX)
if(CHECKOUT)
  set(X3D2_NVTX_INSTALL ON)
  add_subdirectory("${CHECKOUT}" x3d2-nvtx)
else()
  find_package(x3d2_nvtx REQUIRED)
endif()

add_library(solver solver.cpp)
target_link_libraries(solver PRIVATE x3d2::nvtx)

install(TARGETS solver EXPORT solver)
install(EXPORT solver NAMESPACE solver:: FILE solver-targets.cmake DESTINATION lib/cmake/solver)
install(FILES solver-config.cmake DESTINATION lib/cmake/solver)
