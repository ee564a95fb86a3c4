if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  message(STATUS "x3d2-nvtx: x3d2-prof needs Linux, so it is left out")
  return()
endif()

find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

# The rules that charge the GPU's doings to ranges. The recorder and the command both hold them.
add_library(x3d2_prof_charging STATIC
  charging/events.cpp
  charging/idleness.cpp
  charging/ledger.cpp
  charging/recurrence.cpp
  charging/replay.cpp
  charging/waits.cpp)
target_include_directories(x3d2_prof_charging PUBLIC .)
set_target_properties(x3d2_prof_charging PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

add_subdirectory(recorder)
add_subdirectory(recorder/mpi)

# The model holds numbers, and depends on no text, file or terminal.
add_library(x3d2_prof_model STATIC
  model/breakdown.cpp
  model/comparison.cpp
  model/course.cpp
  model/evidence.cpp
  model/findings.cpp
  model/function_changes.cpp
  model/gate.cpp
  model/gpu_limits.cpp
  model/histogram.cpp
  model/job.cpp
  model/job_check.cpp
  model/memory_peaks.cpp
  model/missing_pop.cpp
  model/overhead.cpp
  model/own_time.cpp
  model/profile.cpp
  model/rank_imbalance.cpp
  model/rank_spread.cpp
  model/rate.cpp
  model/repeats.cpp
  model/row_tree.cpp
  model/samples.cpp
  model/slower_over_time.cpp
  model/slowest_rank.cpp
  model/slowest_thread.cpp
  model/stacks.cpp
  model/statistics.cpp
  model/subtree.cpp
  model/threads.cpp
  model/work.cpp
  model/work_by_thread.cpp)
target_include_directories(x3d2_prof_model PUBLIC .)

# All else but the verbs, so that tests can link it.
add_library(x3d2_prof_core STATIC
  formats/course_text.cpp
  formats/csv.cpp
  formats/diagnostic_text.cpp
  formats/histogram_text.cpp
  formats/json_text.cpp
  formats/names.cpp
  formats/numbers.cpp
  formats/profile_reader.cpp
  formats/profile_writer.cpp
  formats/stack_text.cpp
  formats/timeline.cpp
  formats/timeline_merge.cpp
  live/call_sites.cpp
  live/course_reader.cpp
  live/gpu_reader.cpp
  live/live_directory.cpp
  live/live_file.cpp
  live/live_layout.cpp
  live/live_reader.cpp
  live/process_reader.cpp
  live/process_sum.cpp
  live/process_watch.cpp
  live/sample_file.cpp
  live/stack_collector.cpp
  live/thread_reader.cpp
  live/trace_reader.cpp
  system/child.cpp
  system/file_lock.cpp
  system/files.cpp
  system/launcher.cpp
  system/mapped_file.cpp
  system/preload.cpp
  terminal/breakdown_tables.cpp
  terminal/category_table.cpp
  terminal/comparison.cpp
  terminal/findings.cpp
  terminal/fitted_name.cpp
  terminal/job_summary.cpp
  terminal/listing.cpp
  terminal/memory_text.cpp
  terminal/open_ranges.cpp
  terminal/overhead_text.cpp
  terminal/page.cpp
  terminal/printable.cpp
  terminal/progress.cpp
  terminal/prose.cpp
  terminal/range_choice.cpp
  terminal/rank_table.cpp
  terminal/run_settings.cpp
  terminal/sample_tables.cpp
  terminal/stack_tables.cpp
  terminal/summary.cpp
  terminal/tables.cpp)
target_include_directories(x3d2_prof_core PUBLIC "${PROJECT_SOURCE_DIR}/include"
                                          PRIVATE "${x3d2_nvtx_BINDINGS_DIR}")
target_link_libraries(x3d2_prof_core PUBLIC x3d2_prof_model fmt::fmt-header-only
                                     PRIVATE nlohmann_json::nlohmann_json)

option(X3D2_PROF_WITH_LIBDW "Give x3d2-prof functions and source lines where there is libdw" ON)
find_path(X3D2_PROF_DW_INCLUDE_DIR elfutils/libdwfl.h)
find_library(X3D2_PROF_DW_LIBRARY dw)
find_library(X3D2_PROF_ELF_LIBRARY elf)
if(X3D2_PROF_WITH_LIBDW AND X3D2_PROF_DW_INCLUDE_DIR AND X3D2_PROF_DW_LIBRARY AND X3D2_PROF_ELF_LIBRARY)
  target_sources(x3d2_prof_core PRIVATE system/debug_info.cpp system/elf_index.cpp
                                        system/symbols.cpp system/unwinder.cpp)
  target_include_directories(x3d2_prof_core SYSTEM PRIVATE "${X3D2_PROF_DW_INCLUDE_DIR}")
  target_link_libraries(x3d2_prof_core PRIVATE "${X3D2_PROF_DW_LIBRARY}" "${X3D2_PROF_ELF_LIBRARY}")
else()
  message(STATUS "x3d2-nvtx: no libdw, so x3d2-prof's samples will have no functions or lines")
  target_sources(x3d2_prof_core PRIVATE system/symbols_missing.cpp)
endif()

option(X3D2_PROF_WITH_SQLITE "Let x3d2-prof read Nsight Systems' reports where there is SQLite" ON)
find_package(SQLite3 3.16 QUIET)
target_link_libraries(x3d2_prof_core PUBLIC x3d2_prof_charging)
if(X3D2_PROF_WITH_SQLITE AND SQLite3_FOUND)
  target_sources(x3d2_prof_core PRIVATE nsight/call_paths.cpp nsight/database.cpp nsight/events.cpp
                                        nsight/export.cpp nsight/process_profile.cpp nsight/report.cpp)
  target_include_directories(x3d2_prof_core SYSTEM PRIVATE ${SQLite3_INCLUDE_DIRS})
  target_link_libraries(x3d2_prof_core PRIVATE ${SQLite3_LIBRARIES})
else()
  message(STATUS "x3d2-nvtx: no SQLite, so x3d2-prof will not read Nsight Systems' reports")
  target_sources(x3d2_prof_core PRIVATE nsight/without_sqlite.cpp)
endif()

add_executable(x3d2-prof
  command/diff.cpp
  command/inputs.cpp
  command/job_inputs.cpp
  command/main.cpp
  command/memory_shortage.cpp
  command/merge.cpp
  command/outputs.cpp
  command/report.cpp
  command/run.cpp
  command/run_environment.cpp)
add_dependencies(x3d2-prof x3d2-prof-recorder x3d2-prof-mpi)
target_link_libraries(x3d2-prof PRIVATE x3d2_prof_html CLI11::CLI11 Threads::Threads)

# The command finds the recorder relative to itself, so that an install can be moved.
set(recorder "$<TARGET_FILE_NAME:x3d2-prof-recorder>")
file(RELATIVE_PATH installed "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
set(built
  "$<PATH:RELATIVE_PATH,$<TARGET_FILE_DIR:x3d2-prof-recorder>,$<TARGET_FILE_DIR:x3d2-prof>>")
set_property(SOURCE command/run_environment.cpp PROPERTY COMPILE_DEFINITIONS
  X3D2_PROF_INSTALLED_RECORDER="${installed}/${recorder}"
  X3D2_PROF_MPI_WRAPPERS="$<TARGET_FILE_NAME:x3d2-prof-mpi>"
  X3D2_PROF_BUILT_RECORDER="${built}/${recorder}")
set_property(SOURCE command/main.cpp PROPERTY COMPILE_DEFINITIONS
  X3D2_PROF_VERSION="${PROJECT_VERSION}")

# Each folder is one translation unit, since the compiler and the linter spend most of their time on
# the standard headers. So no two files of a folder may use one private name.
option(X3D2_PROF_UNITY_BUILD "Quicker for a first build of x3d2-prof, and slower after an edit" ON)
add_subdirectory(formats/html)
foreach(target IN ITEMS x3d2_prof_charging x3d2_prof_model x3d2_prof_core x3d2-prof)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${X3D2_PROF_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O2>) # -O3 compiles a third slower.
  get_target_property(sources ${target} SOURCES)
  # The tests of a build without libdw put another file in the place of these.
  list(REMOVE_ITEM sources system/symbols.cpp system/symbols_missing.cpp system/unwinder.cpp)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    set_property(SOURCE ${source} PROPERTY UNITY_GROUP ${folder})
  endforeach()
endforeach()
target_compile_options(x3d2-prof PRIVATE $<$<CONFIG:Release>:-O1>) # It only calls the libraries.

if(X3D2_NVTX_INSTALL)
  install(TARGETS x3d2-prof x3d2-prof-recorder
          RUNTIME DESTINATION "${CMAKE_INSTALL_BINDIR}"
          LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
endif()
