# A consumer for Windows. test_windows.py builds it with MinGW, and runs it under Wine.
cmake_minimum_required(VERSION 3.25)
project(on_windows LANGUAGES C CXX)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror)
add_link_options(-static)
set(CMAKE_SHARED_MODULE_PREFIX "")
add_subdirectory(../../.. x3d2-nvtx)

add_library(library SHARED ../library.cpp)
target_link_libraries(library PRIVATE x3d2::nvtx_compiled)
add_executable(program ../program.cpp)
target_link_libraries(program PRIVATE x3d2::nvtx library)

add_library(plugin MODULE plugin.c)
target_link_libraries(plugin PRIVATE x3d2::nvtx_c)
add_executable(host host.cpp)
target_compile_options(host PRIVATE -O2)
target_link_libraries(host PRIVATE x3d2::nvtx)

add_library(printing_tool MODULE printing_tool.cpp)
target_link_libraries(printing_tool PRIVATE x3d2::nvtx)
