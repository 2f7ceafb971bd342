# Only the readers and what they use are instrumented, which keeps this build short.
file(GLOB_RECURSE reader_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/oracles/data/formats/*.cpp)
foreach(name oracles/data/identifiers oracles/data/labels oracles/data/text sim/file_bytes
             sim/math/buffer sim/math/kernels sim/math/matrix sim/settings/parameters
             sim/settings/value sim/settings/value_text sim/threads/cache sim/threads/parallel)
  list(APPEND reader_sources ${PROJECT_SOURCE_DIR}/${name}.cpp)
endforeach()
add_library(askbench_readers STATIC ${reader_sources})
target_include_directories(askbench_readers PUBLIC ${PROJECT_SOURCE_DIR})
target_compile_options(askbench_readers PUBLIC -fsanitize=fuzzer-no-link)
target_link_libraries(askbench_readers PUBLIC Boost::headers fmt::fmt askbench_dependencies)

foreach(reader csv libsvm binary)
  add_executable(fuzz_${reader} fuzz_readers.cpp)
  target_compile_definitions(fuzz_${reader} PRIVATE ASKBENCH_FUZZED_READER="${reader}")
  target_link_libraries(fuzz_${reader} PRIVATE askbench_readers)
  target_link_options(fuzz_${reader} PRIVATE -fsanitize=fuzzer)
endforeach()
