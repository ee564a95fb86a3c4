find_package(benchmark QUIET)
if(NOT benchmark_FOUND)
  message(STATUS "x3d2-nvtx: no Google Benchmark, so the overhead benchmark is left out")
  return()
endif()
find_package(fmt REQUIRED)

# The same loops in both forms of the library, each as a program and in a shared library, which
# reaches thread-local data by a call.
file(CONFIGURE OUTPUT no_code.c CONTENT "typedef int main_is_in_the_library;\n")
set(targets "")
foreach(name IN ITEMS overhead overhead_compiled)
  add_executable(${name})
  add_library(${name}_library SHARED)
  add_executable(${name}_shared "${CMAKE_CURRENT_BINARY_DIR}/no_code.c")
  target_link_libraries(${name}_shared PRIVATE ${name}_library)
  list(APPEND targets ${name} ${name}_library)
endforeach()
target_link_libraries(overhead_compiled PRIVATE x3d2::nvtx_compiled)
target_link_libraries(overhead_compiled_library PRIVATE x3d2::nvtx_compiled)

get_property(nvtx3_dir TARGET x3d2::nvtx3 PROPERTY X3D2_NVTX_INCLUDE_DIR)
foreach(target IN LISTS targets)
  target_sources(${target} PRIVATE overhead.cpp small_call.cpp c_loops.c)
  target_compile_options(${target} PRIVATE -O2)
  target_link_libraries(${target} PRIVATE x3d2::nvtx x3d2::nvtx_c benchmark::benchmark fmt::fmt)
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX Fortran_MODULE_DIRECTORY ${target})
  if(X3D2_NVTX_HAS_FORTRAN)
    target_sources(${target} PRIVATE fortran_loops.f90)
    target_link_libraries(${target} PRIVATE x3d2::nvtx_fortran x3d2::nvtx_fortran_compat)
    target_compile_definitions(${target} PRIVATE HAS_FORTRAN)
  endif()
  if(EXISTS "${nvtx3_dir}/nvtx3/nvtx3.hpp")
    target_compile_definitions(${target} PRIVATE HAS_NVIDIAS_WRAPPER)
  endif()
endforeach()

add_custom_target(overhead_report USES_TERMINAL
  COMMAND python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/overhead_report.py" $<TARGET_FILE_DIR:overhead>
  DEPENDS overhead overhead_shared overhead_compiled overhead_compiled_shared)
add_custom_target(compile_time_report USES_TERMINAL
  COMMAND python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/compile_time_benchmark.py"
          "${PROJECT_SOURCE_DIR}/include"
          "${nvtx3_dir}")

x3d2_nvtx_add_pytest(test_instruction_counts.py)
