cmake_minimum_required(VERSION 3.25)
project(c_consumer LANGUAGES C)
add_compile_options(-std=c99 -Werror)  # a C++ compiler would refuse these

if(FROM_DIRECTORY)
  add_subdirectory("${FROM_DIRECTORY}" x3d2-nvtx)
else()
  find_package(x3d2_nvtx REQUIRED)
endif()

add_executable(app c_program.c)
target_link_libraries(app PRIVATE x3d2::nvtx_c)

add_library(parts STATIC functions_library.c)
x3d2_nvtx_instrument_functions(parts)
add_executable(instrumented instrumented.c)
target_link_libraries(instrumented parts)
