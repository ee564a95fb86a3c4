add_executable(prof_unit_tests
  charging_test.cpp
  course_test.cpp
  findings_test.cpp
  gate_test.cpp
  gpu_limits_test.cpp
  job_test.cpp
  slowest_test.cpp
  statistics_test.cpp
  stored_test.cpp
  work_test.cpp)
# One translation unit, so that the compiler and the linter read GoogleTest once.
set_target_properties(prof_unit_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(prof_unit_tests PRIVATE -O0)
target_link_libraries(prof_unit_tests PRIVATE x3d2_prof_core GTest::gmock GTest::gtest_main)
gtest_discover_tests(prof_unit_tests TEST_PREFIX prof.unit. DISCOVERY_MODE PRE_TEST
                     PROPERTIES LABELS prof TIMEOUT 120)
