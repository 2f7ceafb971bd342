find_package(GTest REQUIRED)
find_package(ZLIB REQUIRED)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *_test.cpp support/*.cpp)
add_executable(askbench_tests ${test_sources})
target_link_libraries(askbench_tests PRIVATE askbench_cli askbench_dependencies ZLIB::ZLIB
                      GTest::gmock GTest::gtest_main)
target_compile_definitions(askbench_tests PRIVATE ASKBENCH_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# The tests' own code needs no speed, and compiles several times faster this way.
target_compile_options(askbench_tests PRIVATE -Og)
# None of the project's own headers, which the linter would then take for the system's.
target_precompile_headers(askbench_tests PRIVATE ${common_headers} <gmock/gmock.h>)

# A process for each test would cost more than the tests do.
foreach(shard RANGE 1)
  add_test(NAME shard-${shard} COMMAND askbench_tests --gtest_brief=1)
  set_tests_properties(shard-${shard} PROPERTIES
                       ENVIRONMENT "GTEST_TOTAL_SHARDS=2;GTEST_SHARD_INDEX=${shard}")
endforeach()
