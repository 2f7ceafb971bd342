# Generates the definitions of scenarios/build_info.hpp. Included, this file adds the rule, which
# runs the same file as a script whenever a source changes.

if(NOT CMAKE_SCRIPT_MODE_FILE)
  file(GLOB_RECURSE hashed CONFIGURE_DEPENDS
       sim/*.?pp learners/*.?pp oracles/*.?pp scenarios/*.?pp scenarios/starters/*.toml
       scenarios/suites/*.toml python/*.?pp python/askbench/*.py)
  list(APPEND hashed ${PROJECT_SOURCE_DIR}/CMakeLists.txt)
  set(build_info_source ${PROJECT_BINARY_DIR}/build_info.cpp)
  string(SHA256 toolchain "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION} ${CMAKE_BUILD_TYPE}
                           ${CMAKE_CXX_FLAGS} ${Boost_VERSION} ${highway_VERSION}")
  add_custom_command(
    OUTPUT ${build_info_source}
    COMMAND ${CMAKE_COMMAND} "-Dhashed=${hashed}" -Dtoolchain=${toolchain} -Dversion=${PROJECT_VERSION}
            -Doutput=${build_info_source} -P ${CMAKE_CURRENT_LIST_FILE}
    DEPENDS ${hashed} ${CMAKE_CURRENT_LIST_FILE}
    VERBATIM)

  # A plugin shares the layout of every class in the headers, so any change to them is a new interface.
  file(GLOB_RECURSE headers sim/*.hpp learners/*.hpp oracles/*.hpp)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${headers})
  foreach(header IN LISTS headers)
    file(SHA256 ${header} hash)
    string(SHA256 interface "${interface}${hash}")
  endforeach()
  string(SUBSTRING ${interface} 0 12 interface)
  set(generated ${PROJECT_BINARY_DIR}/generated)
  file(CONFIGURE OUTPUT ${generated}/sim/interface_version.hpp
       CONTENT "#pragma once\n#define ASKBENCH_INTERFACE \"${PROJECT_VERSION}-${interface}\"\n")
  return()
endif()

set(hashes ${toolchain})
foreach(file IN LISTS hashed)
  file(SHA256 ${file} hash)
  string(APPEND hashes ${hash})
  if(file MATCHES "(starters|suites)/([a-z-]+)\\.toml$")
    file(READ ${file} text)
    string(APPEND ${CMAKE_MATCH_1} "{\"${CMAKE_MATCH_2}\", R\"toml(${text})toml\"},\n")
  endif()
endforeach()
string(SHA256 hash ${hashes})
string(SUBSTRING ${hash} 0 16 hash)
file(WRITE ${output} "#include \"scenarios/build_info.hpp\"
namespace askbench {
std::string_view version() { return \"${version}\"; }
std::string_view build_hash() { return \"${hash}\"; }
std::vector<std::pair<std::string_view, std::string_view>> starters() { return {${starters}}; }
std::vector<std::pair<std::string_view, std::string_view>> suites() { return {${suites}}; }
}
")
