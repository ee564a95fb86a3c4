# SPDX-License-Identifier: BSD-3-Clause
# The public targets, the same through find_package and add_subdirectory. Needs X3D2_NVTX,
# x3d2_nvtx_INCLUDE_DIR, x3d2_nvtx_BINDINGS_DIR, x3d2_nvtx_CONSUMER_HAS_CXX, and x3d2::nvtx3 unless
# the switch is off.
#
# They are imported, so that a project which links them can still export its own targets. The
# compiled parts behind them are built only if something links them.

function(x3d2_nvtx_add_cxx_library name type)
  add_library(${name} ${type} EXCLUDE_FROM_ALL ${ARGN})
  set_target_properties(${name} PROPERTIES CXX_VISIBILITY_PRESET hidden UNITY_BUILD OFF)
  # A project without C++ meant its add_compile_options for another compiler.
  if(NOT x3d2_nvtx_CONSUMER_HAS_CXX AND NOT CMAKE_PROJECT_NAME STREQUAL "x3d2_nvtx")
    set_property(TARGET ${name} PROPERTY COMPILE_OPTIONS "")
  endif()
endfunction()

# An archive of C++ that hides the fact. CMake would link any target that depends on a C++ archive
# with the C++ compiler, and drop a Fortran program's flags; a plain file name has no language.
function(x3d2_nvtx_add_archive interface archive)
  x3d2_nvtx_add_cxx_library(${archive} STATIC ${ARGN})
  target_link_libraries(${archive} PRIVATE x3d2::nvtx)
  set_target_properties(${archive} PROPERTIES
    POSITION_INDEPENDENT_CODE ON VISIBILITY_INLINES_HIDDEN ON INTERPROCEDURAL_OPTIMIZATION OFF)
  target_link_libraries(${interface} INTERFACE "$<TARGET_FILE:${archive}>" ${CMAKE_DL_LIBS})
  add_dependencies(${interface} ${archive})
endfunction()

# What all three languages share.
add_library(x3d2::nvtx_switch INTERFACE IMPORTED GLOBAL)
set_target_properties(x3d2::nvtx_switch PROPERTIES
  SYSTEM OFF
  INTERFACE_INCLUDE_DIRECTORIES "${x3d2_nvtx_INCLUDE_DIR}"
  X3D2_NVTX_BINDINGS_DIR "${x3d2_nvtx_BINDINGS_DIR}")

add_library(x3d2::nvtx INTERFACE IMPORTED GLOBAL)
target_compile_features(x3d2::nvtx INTERFACE cxx_std_17)
target_link_libraries(x3d2::nvtx INTERFACE x3d2::nvtx_switch)

add_library(x3d2::nvtx_c INTERFACE IMPORTED GLOBAL)
target_link_libraries(x3d2::nvtx_c INTERFACE x3d2::nvtx_switch)

if(X3D2_NVTX)
  set_property(TARGET x3d2::nvtx_switch PROPERTY X3D2_NVTX 1)
  target_compile_definitions(x3d2::nvtx_switch INTERFACE X3D2_NVTX=1)
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    # Lets a dlopened plugin find the executable's switch, filter and stacks.
    set(is_executable "$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>")
    target_link_options(x3d2::nvtx_switch INTERFACE
      "$<${is_executable}:$<HOST_LINK:LINKER:--dynamic-list=${CMAKE_CURRENT_LIST_DIR}/exports.list>>")
  endif()
  target_link_libraries(x3d2::nvtx INTERFACE x3d2::nvtx3)
else()
  set_property(TARGET x3d2::nvtx_switch PROPERTY X3D2_NVTX 0)
  target_compile_definitions(x3d2::nvtx_switch INTERFACE X3D2_NVTX=0)
endif()

# Switched off too, for the libraries that were built switched on.
x3d2_nvtx_add_archive(x3d2::nvtx_c x3d2_nvtx_c "${x3d2_nvtx_BINDINGS_DIR}/c_api.cpp")
# With these, it needs no C++ run-time library.
if(NOT MSVC)
  target_compile_options(x3d2_nvtx_c PRIVATE -fno-exceptions -fno-rtti -U_GLIBCXX_ASSERTIONS)
endif()

# Each executable and shared library that links this gets its own hidden copy of the runtime.
add_library(x3d2::nvtx_compiled INTERFACE IMPORTED GLOBAL)
target_link_libraries(x3d2::nvtx_compiled INTERFACE x3d2::nvtx)
target_compile_definitions(x3d2::nvtx_compiled INTERFACE X3D2_NVTX_COMPILED)
x3d2_nvtx_add_archive(x3d2::nvtx_compiled x3d2_nvtx_compiled
                      "${x3d2_nvtx_BINDINGS_DIR}/implementation.cpp")

# x3d2::${name} gives the Fortran module in `file`.
function(x3d2_nvtx_add_fortran_module name file folder)
  get_property(bindings TARGET x3d2::nvtx_switch PROPERTY X3D2_NVTX_BINDINGS_DIR)
  set(module_dir "${CMAKE_CURRENT_BINARY_DIR}/${folder}")
  file(MAKE_DIRECTORY "${module_dir}")
  add_library(x3d2_${name} STATIC EXCLUDE_FROM_ALL "${bindings}/${file}")
  set_target_properties(x3d2_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON
    Fortran_MODULE_DIRECTORY "${module_dir}" Fortran_FORMAT FREE INTERPROCEDURAL_OPTIMIZATION OFF)
  # In a debug build too: a range's line comes from a jump that only these options make.
  target_compile_options(x3d2_${name} PRIVATE "$<$<Fortran_COMPILER_ID:GNU>:-O2;-fno-lto>")
  target_include_directories(x3d2_${name} INTERFACE "${module_dir}")
  target_link_libraries(x3d2_${name} PUBLIC x3d2::nvtx_c)

  add_library(x3d2::${name} INTERFACE IMPORTED GLOBAL)
  target_link_libraries(x3d2::${name} INTERFACE x3d2_${name})
endfunction()

function(x3d2_nvtx_add_fortran)
  if(CMAKE_Fortran_COMPILER_LOADED AND NOT TARGET x3d2::nvtx_fortran)
    x3d2_nvtx_add_fortran_module(nvtx_fortran m_nvtx.F90 x3d2_nvtx_modules)
    x3d2_nvtx_add_fortran_module(nvtx_fortran_compat nvtx_compat.F90 x3d2_nvtx_compat_modules)
  endif()
endfunction()

x3d2_nvtx_add_fortran()
# The consumer may enable Fortran after this point.
cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL x3d2_nvtx_add_fortran)

# The spy is a shared library because NVTX loads tools by path. It works with the switch off too,
# for raw NVTX calls and to show that nothing is sent.
set(spy_dir "${x3d2_nvtx_BINDINGS_DIR}/spy")
x3d2_nvtx_add_cxx_library(x3d2_nvtx_spy SHARED "${spy_dir}/spy.cpp" "${spy_dir}/attach.cpp")
target_compile_options(x3d2_nvtx_spy PRIVATE -fexceptions -UNVTX_DISABLE)
target_compile_features(x3d2_nvtx_spy PRIVATE cxx_std_17)
target_include_directories(x3d2_nvtx_spy PRIVATE "${x3d2_nvtx_INCLUDE_DIR}")
if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  # The program's copy of a standard inline function may be instrumented, and re-enter the spy.
  target_link_options(x3d2_nvtx_spy PRIVATE LINKER:-Bsymbolic-functions)
endif()
if(TARGET x3d2::nvtx3)
  target_sources(x3d2_nvtx_spy PRIVATE "${spy_dir}/callbacks.cpp")
  target_compile_definitions(x3d2_nvtx_spy PRIVATE X3D2_NVTX=1)
  target_link_libraries(x3d2_nvtx_spy PRIVATE x3d2::nvtx3)
endif()

# CMake lists the spy, as an indirect dependency, after the libraries that a test names. So it loads
# first, and sees the ranges in their global constructors.
add_library(x3d2::nvtx_testing INTERFACE IMPORTED GLOBAL)
target_link_libraries(x3d2::nvtx_testing INTERFACE x3d2::nvtx x3d2_nvtx_spy)

include("${CMAKE_CURRENT_LIST_DIR}/instrument_functions.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/source_view.cmake")
