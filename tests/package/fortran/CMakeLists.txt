cmake_minimum_required(VERSION 3.25)
project(fortran_consumer LANGUAGES ${FIRST_LANGUAGE})
add_compile_options(-std=f2008 -Werror)  # a C++ compiler would refuse these

find_package(x3d2_nvtx REQUIRED)
enable_language(Fortran)

add_executable(app solver_program.f90)
target_link_libraries(app PRIVATE x3d2::nvtx_fortran)

add_executable(instrumented functions_fortran.f90)
x3d2_nvtx_instrument_functions(instrumented)
