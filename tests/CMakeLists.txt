find_package(GTest REQUIRED)
find_package(Threads REQUIRED)
include(GoogleTest)

function(has_pytest result python)
  execute_process(COMMAND "${python}" -c "import pytest" RESULT_VARIABLE failed ERROR_QUIET)
  if(failed)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
# ./dev makes this environment where the machine's own Python lacks what the tests import.
find_program(X3D2_NVTX_PYTHON python3 HINTS "${PROJECT_SOURCE_DIR}/build/python/bin"
             VALIDATOR has_pytest NO_CACHE)

# Adds one pytest file as one CTest test. conftest.py exits with 77 if any of its cases skipped.
# A TIMED test draws conclusions from how long things take, so no other test runs beside it.
function(x3d2_nvtx_add_pytest file)
  cmake_parse_arguments(PARSE_ARGV 1 arg TIMED "" "LABELS;ENVIRONMENT")
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME folder)
  string(REGEX REPLACE "^test_(.*)\\.py$" "${folder}.\\1" name "${file}")
  if(X3D2_NVTX_PYTHON)
    add_test(NAME ${name} COMMAND "${X3D2_NVTX_PYTHON}" -m pytest -q -rs --tb=short
             -p no:cacheprovider "--confcutdir=${PROJECT_SOURCE_DIR}/tests"
             "${CMAKE_CURRENT_SOURCE_DIR}/${file}")
  else()
    add_test(NAME ${name} COMMAND sh -c "echo 'no python3 with pytest' && exit 77")
  endif()

  get_property(nvtx3_dir TARGET x3d2::nvtx3 PROPERTY X3D2_NVTX_INCLUDE_DIR)
  list(APPEND arg_ENVIRONMENT "X3D2_NVTX_BUILD_DIR=${PROJECT_BINARY_DIR}" PYTHONDONTWRITEBYTECODE=1
       "CC=${CMAKE_C_COMPILER}" "CXX=${CMAKE_CXX_COMPILER}" "CXX_STANDARD=${CMAKE_CXX_STANDARD}"
       "NVTX3_INCLUDE_DIR=${nvtx3_dir}")
  if(X3D2_NVTX_HAS_FORTRAN)
    list(APPEND arg_ENVIRONMENT "FC=${CMAKE_Fortran_COMPILER}")
  endif()
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900 RUN_SERIAL ${arg_TIMED}
                       LABELS "${folder};${arg_LABELS}" ENVIRONMENT "${arg_ENVIRONMENT}")
  # Some fill the GPU's memory, some compare times on it, and Nsight Compute needs it to itself.
  if(folder STREQUAL "gpu" OR "gpu" IN_LIST arg_LABELS)
    set_tests_properties(${name} PROPERTIES RESOURCE_LOCK gpu)
  endif()
endfunction()

if(X3D2_NVTX)
  add_library(transcriber MODULE support/transcriber.cpp)
  target_link_libraries(transcriber PRIVATE x3d2::nvtx_testing)
  foreach(part IN ITEMS unit bindings profilers package portability releases benchmarks)
    add_subdirectory(${part})
  endforeach()
else()
  message(STATUS "x3d2-nvtx: X3D2_NVTX is off, so the library's own tests are left out")
endif()
if(X3D2_NVTX_BUILD_EXAMPLES)
  add_subdirectory(examples)
  add_subdirectory(gpu)
endif()
if(X3D2_NVTX_BUILD_TOOLS)
  add_subdirectory(prof)
endif()
if(X3D2_NVTX AND X3D2_NVTX_BUILD_EXAMPLES AND X3D2_NVTX_BUILD_TOOLS)
  add_subdirectory(manual)
endif()
