# The library that `run --mpi` preloads. It is built without any MPI, and serves them all.

function(parameters_for count parameters arguments)
  set(${parameters} void PARENT_SCOPE)
  set(${arguments} 0 PARENT_SCOPE)
  if(count GREATER 0)
    foreach(position RANGE 1 ${count})
      list(APPEND names a${position})
    endforeach()
    list(JOIN names ", word " declared)
    list(JOIN names ", " passed)
    set(${parameters} "word ${declared}" PARENT_SCOPE)
    set(${arguments} "${passed}" PARENT_SCOPE)
  endif()
endfunction()

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS calls.txt)
file(STRINGS calls.txt rows REGEX "^MPI_")
foreach(row IN LISTS rows)
  separate_arguments(row UNIX_COMMAND "${row}")
  list(POP_FRONT row name in_c in_fortran pattern)
  if(NOT pattern)
    set(pattern none)
  endif()
  string(TOLOWER ${name} lower)
  parameters_for(${in_c} c_parameters c_arguments)
  parameters_for(${in_fortran} fortran_parameters fortran_arguments)
  string(APPEND calls "CALL(${name}, pattern_${pattern}, (${c_parameters}), (${c_arguments}), "
                      "${lower}, (${fortran_parameters}), (${fortran_arguments}))\n")
endforeach()
file(CONFIGURE OUTPUT calls.inc CONTENT "${calls}")

add_library(x3d2-prof-mpi MODULE
  forward.c lookup.c messages.c mpi_library.c untimed.c wrappers.c)
add_dependencies(x3d2-prof-mpi x3d2-prof-recorder)
set_target_properties(x3d2-prof-mpi PROPERTIES C_STANDARD 11 C_VISIBILITY_PRESET hidden)
target_include_directories(x3d2-prof-mpi PRIVATE ../.. "${CMAKE_CURRENT_BINARY_DIR}")
target_compile_definitions(x3d2-prof-mpi PRIVATE
  _GNU_SOURCE X3D2_PROF_RECORDER="$<TARGET_FILE_NAME:x3d2-prof-recorder>")
target_compile_options(x3d2-prof-mpi PRIVATE -funwind-tables -ftls-model=initial-exec)
# Only this file asks for the unwinder weakly. A second, static one would abort an exception.
set_property(SOURCE forward.c PROPERTY COMPILE_OPTIONS -fexceptions)
target_link_libraries(x3d2-prof-mpi PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
# Every process of the job loads this first, so it must bring in no runtime but the C library.
target_link_options(x3d2-prof-mpi PRIVATE -static-libgcc)

if(X3D2_NVTX_INSTALL)
  install(TARGETS x3d2-prof-mpi LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
endif()
