# The recorder needs no library but the standard one, so it can be built for another processor.
find_package(Threads REQUIRED)
include(CheckLinkerFlag)

# The recorder, less its entry points for CUDA, so that a test can stand in for CUPTI.
add_library(x3d2_prof_recording OBJECT
  call_tree.cpp
  capture_window.cpp
  connection.cpp
  course_keeper.cpp
  fork_state.cpp
  gpu/join.cpp
  gpu/journal_reader.cpp
  live_writer.cpp
  mpi/ranges.cpp
  names.cpp
  nvtx_tool.cpp
  packed_fields.cpp
  process.cpp
  range_cost.cpp
  sites.cpp
  span_pool.cpp
  thread_log.cpp
  thread_work.cpp
)
target_include_directories(x3d2_prof_recording PUBLIC
  .. "${x3d2_nvtx_INCLUDE_DIR}" "${x3d2_nvtx_BINDINGS_DIR}")
target_link_libraries(x3d2_prof_recording PUBLIC
  x3d2_prof_charging x3d2::nvtx3 Threads::Threads ${CMAKE_DL_LIBS})

add_library(x3d2-prof-recorder MODULE gpu/cupti_calls.cpp gpu/cupti_records.cpp gpu/injection.cpp)
target_sources(x3d2-prof-recorder PRIVATE
  sampling/interposers.cpp sampling/mappings.cpp sampling/sample_store.cpp sampling/sampler.cpp
  sampling/signal_stack.cpp sampling/stack_copier.cpp)
set_property(SOURCE sampling/sampler.cpp PROPERTY COMPILE_DEFINITIONS
  X3D2_PROF_RECORDER_NAME="$<TARGET_FILE_NAME:x3d2-prof-recorder>")
target_link_libraries(x3d2-prof-recorder PRIVATE x3d2_prof_recording rt)
set_target_properties(x3d2_prof_recording x3d2-prof-recorder PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

# The hot paths are flattened. GCC would spend many minutes on that if it saw into the other files.
set_target_properties(x3d2_prof_recording x3d2-prof-recorder PROPERTIES UNITY_BUILD OFF)
target_compile_options(x3d2_prof_recording PRIVATE -fno-lto)

# The recorder is a guest in any program. It shows only its entry points, stays once loaded, and
# brings its own C++ library, since the program's may be older.
set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(x3d2-prof-recorder PROPERTIES LINK_DEPENDS "${exports}")
target_link_options(x3d2-prof-recorder PRIVATE
  "LINKER:--version-script=${exports}" LINKER:-z,nodelete LINKER:--gc-sections
  LINKER:-z,now) # A signal handler must not be the first to bind a symbol.
check_linker_flag(CXX "-static-libstdc++;-static-libgcc" X3D2_PROF_STATIC_RUNTIME)
if(X3D2_PROF_STATIC_RUNTIME)
  target_link_options(x3d2-prof-recorder PRIVATE -static-libstdc++ -static-libgcc)
endif()

if(X3D2_PROF_CUPTI_INCLUDE_DIR)
  # A wheel's build has only the headers, and must not remember a path on the builder's machine.
  target_include_directories(x3d2-prof-recorder SYSTEM PRIVATE "${X3D2_PROF_CUPTI_INCLUDE_DIR}")
  target_compile_definitions(x3d2-prof-recorder PRIVATE X3D2_PROF_BUILD_CUPTI="")
elseif(X3D2_NVTX_HAS_CUDA AND TARGET CUDA::cupti AND CUDAToolkit_VERSION VERSION_GREATER_EQUAL 12.1)
  target_include_directories(x3d2-prof-recorder SYSTEM PRIVATE
    ${CUDAToolkit_INCLUDE_DIRS} $<TARGET_PROPERTY:CUDA::cupti,INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_definitions(x3d2-prof-recorder PRIVATE
    X3D2_PROF_BUILD_CUPTI="$<TARGET_FILE:CUDA::cupti>")
else()
  message(STATUS "x3d2-nvtx: no CUPTI 12.1 or later, so x3d2-prof will measure host time only")
endif()
