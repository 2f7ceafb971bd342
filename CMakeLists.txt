cmake_minimum_required(VERSION 3.25)
project(askbench VERSION 0.1.0 DESCRIPTION "A test bench for learners that ask" LANGUAGES C CXX)

option(ASKBENCH_PYTHON "Build the Python package" OFF)
option(ASKBENCH_TESTS "Build the tests" OFF)
option(ASKBENCH_BENCHMARKS "Build the benchmarks" OFF)
option(ASKBENCH_FUZZERS "Build the libFuzzer targets, which need Clang" OFF)
option(ASKBENCH_UNITY "Compile each folder as one file, which halves a build from clean" ON)
option(ASKBENCH_WERROR "Treat warnings as errors" OFF)
option(ASKBENCH_THREAD_SANITIZE "Also build the cohorts' tests with ThreadSanitizer" OFF)
option(ASKBENCH_SANITIZE "Check addresses and undefined behaviour at run time" OFF)

if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# Contraction is off so that a sum rounds the same way wherever the compiler inlines it.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                    -ffp-contract=off -fno-math-errno -fno-semantic-interposition
                    $<$<BOOL:${ASKBENCH_WERROR}>:-Werror>)
if(ASKBENCH_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()

include(cmake/Dependencies.cmake)
include(cmake/FastBuild.cmake)
include(cmake/Interface.cmake)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS
     sim/*.cpp learners/*.cpp oracles/*.cpp analysis/*.cpp scenarios/*.cpp)
include(cmake/BuildInfo.cmake)

# Shared, so that the program, the Python module and every plugin use one copy.
add_library(askbench_library SHARED ${library_sources} ${build_info_source})
add_library(askbench::askbench ALIAS askbench_library)
set_target_properties(askbench_library PROPERTIES OUTPUT_NAME askbench EXPORT_NAME askbench)
target_compile_features(askbench_library PUBLIC cxx_std_20)
target_include_directories(askbench_library PUBLIC
                           "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR};${generated}>")
target_link_libraries(askbench_library PUBLIC Boost::headers fmt::fmt
                      PRIVATE $<BUILD_INTERFACE:askbench_dependencies> ${CMAKE_DL_LIBS})
target_link_options(askbench_library PRIVATE -Wl,-Bsymbolic-functions)

precompile(askbench_library)
compile_by_folder(askbench_library)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
list(FILTER cli_sources EXCLUDE REGEX "/main\\.cpp$")
add_library(askbench_cli STATIC ${cli_sources})
target_link_libraries(askbench_cli PUBLIC askbench_library PRIVATE Boost::program_options)
compile_by_folder(askbench_cli)

add_executable(askbench cli/main.cpp)
target_link_libraries(askbench PRIVATE askbench_cli)

if(ASKBENCH_PYTHON)
  add_subdirectory(python)
endif()
if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
  include(cmake/Install.cmake)
endif()
if(ASKBENCH_TESTS)
  enable_testing()
  add_subdirectory(tests)
  # Both are built elsewhere. The linter needs a compile command for every source.
  add_library(linted_only OBJECT EXCLUDE_FROM_ALL examples/cpp/rocchio.cpp
              tests/fuzz/fuzz_readers.cpp)
  target_link_libraries(linted_only PRIVATE askbench_library)
endif()
if(ASKBENCH_BENCHMARKS)
  add_subdirectory(tests/benchmarks)
endif()
if(ASKBENCH_FUZZERS)
  add_subdirectory(tests/fuzz)
endif()
