find_package(GTest REQUIRED)
find_package(ZLIB REQUIRED)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *_test.cpp support/*.cpp)
add_executable(askbench_tests ${test_sources})
target_link_libraries(askbench_tests PRIVATE askbench_cli askbench_dependencies ZLIB::ZLIB
                      GTest::gmock GTest::gtest_main)
file(CONFIGURE OUTPUT source_folder.cpp
     CONTENT "namespace askbench::test { const char* source_root() { return \"${PROJECT_SOURCE_DIR}\"; } }")
target_sources(askbench_tests PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/source_folder.cpp)
# The tests' own code needs no speed, and compiles several times faster this way.
target_compile_options(askbench_tests PRIVATE -Og)
precompile(askbench_tests <gmock/gmock.h>)
compile_by_folder(askbench_tests)

# A process for each test would cost more than the tests do.
foreach(shard RANGE 5)
  add_test(NAME shard-${shard} COMMAND askbench_tests --gtest_brief=1)
  set_tests_properties(shard-${shard} PROPERTIES TIMEOUT 600
                       ENVIRONMENT "GTEST_TOTAL_SHARDS=6;GTEST_SHARD_INDEX=${shard}")
endforeach()

# Cohorts hand a CPU from thread to thread themselves, so their tests also run under ThreadSanitizer.
if(ASKBENCH_THREAD_SANITIZE)
  add_executable(cohort_tests sim/threads/cohort_test.cpp sim/threads/plain_parallel.cpp
                 ${PROJECT_SOURCE_DIR}/sim/threads/cohort.cpp)
  target_include_directories(cohort_tests PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(cohort_tests PRIVATE -O0 -fsanitize=thread)
  target_link_options(cohort_tests PRIVATE -fsanitize=thread)
  target_link_libraries(cohort_tests PRIVATE GTest::gmock GTest::gtest_main)
  # GCC's runtime for it cannot start where addresses are randomised as widely as recent kernels do.
  execute_process(COMMAND setarch -R true RESULT_VARIABLE refused ERROR_QUIET)
  if(NOT refused)
    set(fixed_addresses setarch -R)
  endif()
  add_test(NAME cohort-races COMMAND ${fixed_addresses} $<TARGET_FILE:cohort_tests> --gtest_brief=1
                                     --gtest_filter=Cohort.*)
  set_tests_properties(cohort-races PROPERTIES TIMEOUT 120)
endif()
