# Generates the definitions of scenarios/build_info.hpp, and embeds the starters and suites.
# Included, this file adds the rule, which runs the same file as a script whenever a source changes.

if(NOT CMAKE_SCRIPT_MODE_FILE)
  # Only the code that can decide a trial's values is part of its identity.
  file(GLOB_RECURSE hashed CONFIGURE_DEPENDS sim/*.?pp learners/*.?pp oracles/*.?pp
       scenarios/parse/*.?pp)
  file(GLOB more CONFIGURE_DEPENDS scenarios/scenario.?pp scenarios/run/runner.?pp
       scenarios/run/provenance.?pp python/bridge.?pp python/components.?pp python/learners.cpp
       python/oracles.cpp python/loading.?pp python/askbench/_bridge.py
       python/askbench/_plugins.py python/askbench/components.py python/askbench/loading.py)
  list(APPEND hashed ${more})
  file(GLOB embedded CONFIGURE_DEPENDS scenarios/starters/*.toml scenarios/suites/*.toml)
  get_directory_property(options COMPILE_OPTIONS)
  list(FILTER options EXCLUDE REGEX "-W")
  string(SHA256 toolchain "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION} ${CMAKE_BUILD_TYPE}
                           ${CMAKE_CXX_FLAGS} ${options} ${Boost_VERSION} ${highway_VERSION}")
  set(build_info_source ${PROJECT_BINARY_DIR}/build_info.cpp)
  add_custom_command(
    OUTPUT ${build_info_source}
    COMMAND ${CMAKE_COMMAND} "-Dhashed=${hashed}" "-Dembedded=${embedded}" -Dtoolchain=${toolchain}
            -Dversion=${PROJECT_VERSION} -Doutput=${build_info_source} -P ${CMAKE_CURRENT_LIST_FILE}
    DEPENDS ${hashed} ${embedded} ${CMAKE_CURRENT_LIST_FILE}
    VERBATIM)
  return()
endif()

set(hashes ${toolchain})
foreach(file IN LISTS hashed)
  file(SHA256 ${file} hash)
  string(APPEND hashes ${hash})
endforeach()
string(SHA256 hash ${hashes})
string(SUBSTRING ${hash} 0 16 hash)
foreach(file IN LISTS embedded)
  string(REGEX MATCH "(starters|suites)/([a-z-]+)\\.toml$" matched ${file})
  file(READ ${file} text)
  string(APPEND ${CMAKE_MATCH_1} "{\"${CMAKE_MATCH_2}\", R\"toml(${text})toml\"},\n")
endforeach()
file(WRITE ${output} "#include <map>
#include \"scenarios/build_info.hpp\"
#include \"sim/protocols/builtin.hpp\"
namespace askbench {
std::string_view version() { return \"${version}\"; }
std::string_view build_hash() { return \"${hash}\"; }
std::string_view builtin_starter(std::string_view family) {
  return std::map<std::string_view, std::string_view>{${starters}}.at(family);
}
std::vector<std::pair<std::string_view, std::string_view>> suites() { return {${suites}}; }
}
")
