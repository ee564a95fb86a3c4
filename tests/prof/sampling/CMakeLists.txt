# Linked as a build without libdw would be, so that it tests that too.
add_executable(prof_sampling_tests
  model_test.cpp names_test.cpp store_test.cpp
  "${PROJECT_SOURCE_DIR}/tools/prof/recorder/sampling/sample_store.cpp"
  "${PROJECT_SOURCE_DIR}/tools/prof/system/symbols_missing.cpp")
target_include_directories(prof_sampling_tests PRIVATE "${x3d2_nvtx_BINDINGS_DIR}")
target_link_libraries(prof_sampling_tests PRIVATE x3d2_prof_core x3d2::nvtx3 GTest::gmock_main)
target_compile_options(prof_sampling_tests PRIVATE -O0)
set_target_properties(prof_sampling_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
set_property(SOURCE model_test.cpp names_test.cpp store_test.cpp PROPERTY UNITY_GROUP tests)
add_test(NAME sampling.unit COMMAND prof_sampling_tests)
set_tests_properties(sampling.unit PROPERTIES LABELS sampling)

# The tests need optimised code with its lines, whatever the build type.
function(add_sampled_program source)
  cmake_path(GET source STEM name)
  add_executable(sampled_${name} ${source})
  target_compile_options(sampled_${name} PRIVATE -O2 -g)
  target_link_libraries(sampled_${name} PRIVATE ${ARGN})
endfunction()

add_library(sampled_ranges INTERFACE)
target_include_directories(sampled_ranges INTERFACE "${x3d2_nvtx_INCLUDE_DIR}")
target_compile_definitions(sampled_ranges INTERFACE X3D2_NVTX=1)
target_link_libraries(sampled_ranges INTERFACE x3d2::nvtx3)

add_library(sampled_library SHARED library.c)
target_compile_options(sampled_library PRIVATE -O2 -g)

find_package(OpenMP QUIET COMPONENTS CXX)
if(OpenMP_CXX_FOUND)
  add_sampled_program(hot_spots.cpp sampled_ranges sampled_library OpenMP::OpenMP_CXX)
  target_link_libraries(sampled_hot_spots PRIVATE Threads::Threads)
  add_sampled_program(callers.cpp sampled_ranges OpenMP::OpenMP_CXX Threads::Threads ${CMAKE_DL_LIBS})
endif()
add_sampled_program(undisturbed.cpp Threads::Threads ${CMAKE_DL_LIBS})
# Binding a symbol at its first call takes more stack than its smallest fiber has.
target_link_options(sampled_undisturbed PRIVATE LINKER:-z,now)
if(MPI_CXX_FOUND)
  add_sampled_program(ranks.cpp sampled_ranges unsanitized_mpi)
endif()
if(X3D2_NVTX_HAS_FORTRAN)
  add_sampled_program(procedures.f90)
endif()

foreach(topic IN ITEMS lines modules safety stacks stored)
  x3d2_nvtx_add_pytest(test_${topic}.py)
endforeach()
x3d2_nvtx_add_pytest(test_accuracy.py TIMED)
