find_package(fmt REQUIRED)

function(add_test_module name function type)
  add_library(${name} ${type} module.cpp)
  target_compile_definitions(${name} PRIVATE MODULE_NAME=${function})
  set_target_properties(${name} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()
add_test_module(compiled_out_module compiled_out_module STATIC)
target_include_directories(compiled_out_module PRIVATE "${PROJECT_SOURCE_DIR}/include")

add_library(unit_support OBJECT main.cpp internals.cpp)
target_link_libraries(unit_support PRIVATE x3d2::nvtx GTest::gmock)

# The tests are two translation units, so that GoogleTest is read only twice, yet a program can mix
# the library's two forms.
set(first_half balance_test.cpp call_sites_test.cpp events_test.cpp fields_test.cpp parsers_test.cpp
               spy_test.cpp)
set(second_half lifetime_test.cpp macros_test.cpp modules_test.cpp pop_named_test.cpp
                qualified_names_test.cpp settings_test.cpp threads_test.cpp)
foreach(form IN ITEMS nvtx nvtx_compiled)
  add_test_module(linked_module_${form} linked_module SHARED x3d2::${form})
  add_test_module(plugin_module_${form} plugin_module MODULE x3d2::${form})
  foreach(half IN ITEMS first_half second_half)
    add_library(${half}_${form} OBJECT ${${half}})
    set_target_properties(${half}_${form} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    target_compile_options(${half}_${form} PRIVATE -O1)
    target_compile_definitions(${half}_${form} PRIVATE
                               "PLUGIN_PATH=\"$<TARGET_FILE:plugin_module_${form}>\"")
    target_link_libraries(${half}_${form} PRIVATE x3d2::${form} GTest::gmock fmt::fmt-header-only)
  endforeach()
endforeach()

# The forms are those of the first half with the linked library, and of the second with its plugin.
function(add_unit_tests name prefix first_form second_form)
  add_executable(${name})
  # The spy comes first on purpose: it must load first wherever a user names it.
  target_link_libraries(${name} PRIVATE x3d2::nvtx_testing linked_module_${first_form}
    unit_support first_half_${first_form} second_half_${second_form} compiled_out_module
    Threads::Threads)
  add_dependencies(${name} plugin_module_${second_form})
  target_link_options(${name} PRIVATE "LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc")
  gtest_discover_tests(${name} TEST_PREFIX ${prefix} DISCOVERY_MODE PRE_TEST
                       PROPERTIES LABELS unit TIMEOUT 120)
endfunction()
add_unit_tests(unit_tests unit. nvtx nvtx)
add_unit_tests(unit_tests_compiled unit.compiled/ nvtx_compiled nvtx_compiled)
add_unit_tests(unit_tests_mixed unit.mixed/ nvtx nvtx_compiled)
add_custom_target(unit_tests_in_all_forms DEPENDS unit_tests unit_tests_compiled unit_tests_mixed)

foreach(topic IN ITEMS compiling headers_alone warnings)
  x3d2_nvtx_add_pytest(test_${topic}.py LABELS compiling)
endforeach()

if(X3D2_NVTX_HAS_CUDA)
  list(GET CMAKE_CUDA_ARCHITECTURES 0 one_architecture)
  if(one_architecture MATCHES "^all")
    set(one_architecture OFF)
  endif()
  foreach(form IN ITEMS nvtx nvtx_compiled)
    add_executable(cuda_header_${form} cuda_header_test.cu)
    target_link_libraries(cuda_header_${form} PRIVATE x3d2::nvtx_testing x3d2::${form} fmt::fmt)
    set_target_properties(cuda_header_${form} PROPERTIES CUDA_ARCHITECTURES ${one_architecture})
    add_test(NAME unit.cuda_header_${form} COMMAND cuda_header_${form})
  endforeach()
endif()
