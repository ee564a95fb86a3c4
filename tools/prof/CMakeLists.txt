if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  message(STATUS "x3d2-nvtx: x3d2-prof needs Linux, so it is left out")
  return()
endif()

find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
include(CheckLinkerFlag)

# The recorder, less its entry points for CUDA, so that a test can stand in for CUPTI.
add_library(x3d2_prof_recording OBJECT
  recorder/call_tree.cpp recorder/gpu_join.cpp recorder/live_writer.cpp recorder/names.cpp
  recorder/nvtx_core.cpp recorder/nvtx_extensions.cpp recorder/process.cpp recorder/span_pool.cpp
  recorder/thread_log.cpp)
target_include_directories(x3d2_prof_recording PUBLIC . "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(x3d2_prof_recording PUBLIC x3d2::nvtx3 Threads::Threads ${CMAKE_DL_LIBS})

add_library(x3d2-prof-recorder MODULE recorder/cupti_tracer.cpp)
target_link_libraries(x3d2-prof-recorder PRIVATE x3d2_prof_recording)
set_target_properties(x3d2_prof_recording x3d2-prof-recorder PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

# The recorder is a guest in any program. It shows only its entry points, stays once loaded, and
# brings its own C++ library, since the program's may be older.
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/recorder/exports.map")
set_target_properties(x3d2-prof-recorder PROPERTIES LINK_DEPENDS "${exports}")
target_link_options(x3d2-prof-recorder PRIVATE
  "LINKER:--version-script=${exports}" LINKER:-z,nodelete LINKER:--gc-sections)
check_linker_flag(CXX "-static-libstdc++;-static-libgcc" X3D2_PROF_STATIC_RUNTIME)
if(X3D2_PROF_STATIC_RUNTIME)
  target_link_options(x3d2-prof-recorder PRIVATE -static-libstdc++ -static-libgcc)
endif()

if(X3D2_NVTX_HAS_CUDA AND TARGET CUDA::cupti AND CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.1)
  target_include_directories(x3d2-prof-recorder SYSTEM PRIVATE
    ${CUDAToolkit_INCLUDE_DIRS} $<TARGET_PROPERTY:CUDA::cupti,INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_definitions(x3d2-prof-recorder PRIVATE
    X3D2_PROF_BUILD_CUPTI="$<TARGET_FILE:CUDA::cupti>")
else()
  message(STATUS "x3d2-nvtx: no CUPTI 12.1 or later, so x3d2-prof will measure host time only")
endif()

add_executable(x3d2-prof
  command/child.cpp command/csv.cpp command/diff.cpp command/files.cpp command/histogram.cpp
  command/inputs.cpp command/job.cpp command/launcher.cpp command/listing.cpp
  command/live_directory.cpp command/live_file.cpp command/live_reader.cpp command/main.cpp
  command/page.cpp command/process_watch.cpp command/profile.cpp command/profile_json.cpp
  command/report.cpp command/run.cpp command/summary.cpp command/text.cpp command/timeline.cpp)
add_dependencies(x3d2-prof x3d2-prof-recorder)
target_include_directories(x3d2-prof PRIVATE . "${PROJECT_SOURCE_DIR}/include")
target_link_libraries(x3d2-prof PRIVATE
  CLI11::CLI11 fmt::fmt-header-only nlohmann_json::nlohmann_json Threads::Threads)

# The command finds the recorder relative to itself, so that an install can be moved.
set(recorder "$<TARGET_FILE_NAME:x3d2-prof-recorder>")
file(RELATIVE_PATH installed "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
set(built
  "$<PATH:RELATIVE_PATH,$<TARGET_FILE_DIR:x3d2-prof-recorder>,$<TARGET_FILE_DIR:x3d2-prof>>")
set_property(SOURCE command/run.cpp PROPERTY COMPILE_DEFINITIONS
  X3D2_PROF_INSTALLED_RECORDER="${installed}/${recorder}"
  X3D2_PROF_BUILT_RECORDER="${built}/${recorder}")
set_property(SOURCE command/main.cpp PROPERTY COMPILE_DEFINITIONS
  X3D2_PROF_VERSION="${PROJECT_VERSION}")

if(X3D2_NVTX_INSTALL)
  install(TARGETS x3d2-prof x3d2-prof-recorder
          RUNTIME DESTINATION "${CMAKE_INSTALL_BINDIR}"
          LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
endif()
