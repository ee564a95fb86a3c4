# Writes the one-file copy of <x3d2/nvtx.hpp>.
#   cmake -DOUTPUT=x3d2_nvtx.hpp -P cmake/single_header.cmake
cmake_minimum_required(VERSION 3.25)
cmake_path(SET include_dir NORMALIZE "${CMAKE_CURRENT_LIST_DIR}/../include")

# Sets `result` to a header's text, with each header of ours in place of its first #include.
function(expand header result)
  set(expanded "")
  get_property(done GLOBAL PROPERTY "expanded ${header}")
  if(NOT done)
    set_property(GLOBAL PROPERTY "expanded ${header}" TRUE)
    file(READ "${include_dir}/${header}" rest)
    string(REGEX REPLACE "^[^\n]*SPDX[^\n]*\n" "// ---- ${header}\n" rest "${rest}")
    string(REPLACE "#pragma once\n" "" rest "${rest}")
    while(rest MATCHES "#include <(x3d2/[^>]*)>\n")
      string(FIND "${rest}" "${CMAKE_MATCH_0}" start)
      string(LENGTH "${CMAKE_MATCH_0}" length)
      math(EXPR end "${start} + ${length}")
      string(SUBSTRING "${rest}" 0 ${start} before)
      string(SUBSTRING "${rest}" ${end} -1 rest)
      expand("${CMAKE_MATCH_1}" inner)
      string(APPEND expanded "${before}${inner}")
    endwhile()
    string(APPEND expanded "${rest}")
  endif()
  set(${result} "${expanded}" PARENT_SCOPE)
endfunction()

# First what both settings of the switch need, or it would land in the branch for one of them.
expand(x3d2/nvtx/detail/plain_data.hpp both_ways)
expand(x3d2/nvtx.hpp the_rest)
file(READ "${CMAKE_CURRENT_LIST_DIR}/../LICENSE" licence)
file(WRITE "${OUTPUT}" "// SPDX-License-Identifier: BSD-3-Clause
// x3d2-nvtx in one generated file. Use it in place of <x3d2/nvtx.hpp>, and define X3D2_NVTX.
/*
${licence}*/
#ifndef X3D2_NVTX_DETAIL_SINGLE_HEADER
#define X3D2_NVTX_DETAIL_SINGLE_HEADER
${both_ways}${the_rest}#endif
")
