cmake_minimum_required(VERSION 3.10)  # old policies, as many projects have
project(awkward LANGUAGES CXX)
find_package(x3d2_nvtx REQUIRED)

foreach(type IN ITEMS STATIC SHARED)
  add_library(thrower_${type} ${type} thrower.cpp)
  x3d2_nvtx_instrument_functions(thrower_${type})
  add_executable(catcher_${type} catcher.cpp)
  target_compile_options(catcher_${type} PRIVATE -fno-pie)
  target_link_libraries(catcher_${type} PRIVATE thrower_${type} x3d2::nvtx -no-pie)
endforeach()

add_executable(locking_new locking_new.cpp)
target_link_libraries(locking_new PRIVATE x3d2::nvtx_testing)
x3d2_nvtx_instrument_functions(locking_new)
