# Each script comes after those that it imports.
set(scripts text dom rows table flame_graph charts heat_map details sample_view profile_view
            comparison_view main)
list(TRANSFORM scripts REPLACE ".+" "${CMAKE_CURRENT_SOURCE_DIR}/page/\\0.js")
add_custom_command(OUTPUT page.cpp
  COMMAND "${CMAKE_COMMAND}" -DOUTPUT=page.cpp "-DSCRIPTS=${scripts}"
          -P "${CMAKE_CURRENT_SOURCE_DIR}/embed_page.cmake"
  DEPENDS embed_page.cmake ${scripts} page/index.html page/style.css
          third_party/chart.js/LICENSE third_party/chart.js/chart.min.js
  COMMENT "Embedding the HTML report's page" VERBATIM)

add_library(x3d2_prof_html STATIC
  comparison_data.cpp
  document.cpp
  profile_data.cpp
  sample_data.cpp
  spread_data.cpp
  stack_data.cpp
  "${CMAKE_CURRENT_BINARY_DIR}/page.cpp")
target_link_libraries(x3d2_prof_html PUBLIC x3d2_prof_core)
set_target_properties(x3d2_prof_html PROPERTIES UNITY_BUILD ${X3D2_PROF_UNITY_BUILD})
target_compile_options(x3d2_prof_html PRIVATE $<$<CONFIG:Release>:-O2>)
set_property(SOURCE "${CMAKE_CURRENT_BINARY_DIR}/page.cpp" PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
