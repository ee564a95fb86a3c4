# Also a project of its own: copy this folder to start yours.
cmake_minimum_required(VERSION 3.25)
project(quickstart LANGUAGES CXX)

if(NOT TARGET x3d2::nvtx)
  find_package(x3d2_nvtx REQUIRED)
endif()

add_executable(quickstart quickstart.cpp)
target_link_libraries(quickstart PRIVATE x3d2::nvtx)
