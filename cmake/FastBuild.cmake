# Half of the time to compile a small file goes to the standard headers. These functions pay for
# them once for each folder and once for each target.

# None of the project's own headers, which the linter would then take for the system's.
set(common_headers <algorithm> <any> <array> <cmath> <deque> <filesystem> <functional> <map> <memory>
                   <mutex> <numeric> <optional> <set> <span> <string> <unordered_map> <variant>
                   <vector> <fmt/format.h>)

function(precompile target)
  target_precompile_headers(${target} PRIVATE ${common_headers} ${ARGN})
endfunction()

# Compiles the files of each folder as one, so names at file scope must differ within a folder.
function(compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${ASKBENCH_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(IS_PREFIX PROJECT_BINARY_DIR ${source} is_generated)
    if(is_generated)
      continue()
    endif()
    # Highway includes such a file again for each instruction set.
    file(STRINGS ${source} multiplied REGEX "HWY_TARGET_INCLUDE")
    if(NOT multiplied)
      cmake_path(GET source PARENT_PATH folder)
      cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
      string(MAKE_C_IDENTIFIER ${folder} group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()
