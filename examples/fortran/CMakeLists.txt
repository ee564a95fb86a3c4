# Also a project of its own: copy this folder to start yours.
cmake_minimum_required(VERSION 3.25)
project(jacobi_fortran LANGUAGES Fortran)

if(NOT TARGET x3d2::nvtx)
  find_package(x3d2_nvtx REQUIRED)
endif()

set(JACOBI_FORTRAN_PARALLEL OpenMP CACHE STRING "Which directives to compile: OpenMP or OpenACC")
find_package(${JACOBI_FORTRAN_PARALLEL} COMPONENTS Fortran)

add_executable(jacobi_fortran jacobi.f90)
target_link_libraries(jacobi_fortran PRIVATE x3d2::nvtx_fortran
  $<TARGET_NAME_IF_EXISTS:${JACOBI_FORTRAN_PARALLEL}::${JACOBI_FORTRAN_PARALLEL}_Fortran>)
