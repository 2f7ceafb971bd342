find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m pybind11 --cmakedir
                OUTPUT_VARIABLE pybind11_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(pybind11 2.13 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
pybind11_add_module(_core NO_EXTRAS ${sources})
target_link_libraries(_core PRIVATE askbench_cli askbench_dependencies)
precompile(_core <pybind11/numpy.h> <pybind11/stl.h>)
compile_by_folder(_core)
# In the build folder, python/ is a complete package for PYTHONPATH.
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY askbench INSTALL_RPATH $ORIGIN)
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} askbench/*.py askbench/py.typed)
foreach(file IN LISTS files)
  configure_file(${file} ${file} COPYONLY)
endforeach()

if(SKBUILD)
  install(TARGETS _core askbench_library LIBRARY DESTINATION askbench)
endif()
