# scripts/setup installs all of these on Debian 12.
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS program_options)
find_package(Eigen3 3.4 REQUIRED)
find_package(fmt 9...<11 REQUIRED)
find_package(HDF5 1.10.7 REQUIRED COMPONENTS C CXX HL)
find_package(nlohmann_json 3 REQUIRED)
find_package(TBB 2021.5 REQUIRED)
find_package(tomlplusplus 3 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(highway REQUIRED IMPORTED_TARGET libhwy)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)
pkg_check_modules(muparser REQUIRED IMPORTED_TARGET muparser)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET libutf8proc)
pkg_check_modules(zip REQUIRED IMPORTED_TARGET libzip)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
find_path(FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h REQUIRED)
# Found by name, which also works where a package has no pkg-config file.
find_path(LBFGS_INCLUDE_DIR lbfgs.h REQUIRED)
find_library(LBFGS_LIBRARY lbfgs REQUIRED)
find_path(MATIO_INCLUDE_DIR matio.h REQUIRED)
find_library(MATIO_LIBRARY matio REQUIRED)

add_library(askbench_dependencies INTERFACE)
target_include_directories(askbench_dependencies SYSTEM INTERFACE
                           ${FAST_FLOAT_INCLUDE_DIR} ${LBFGS_INCLUDE_DIR} ${MATIO_INCLUDE_DIR})
target_link_libraries(askbench_dependencies INTERFACE
                      hdf5::hdf5_cpp hdf5::hdf5_hl hdf5::hdf5 nlohmann_json::nlohmann_json TBB::tbb
                      tomlplusplus::tomlplusplus PkgConfig::highway PkgConfig::isal PkgConfig::xxhash
                      PkgConfig::muparser PkgConfig::utf8proc PkgConfig::zip Eigen3::Eigen
                      ${LBFGS_LIBRARY} ${MATIO_LIBRARY})
# Every CPU with SSSE3 that is worth running on also has SSE4, and each target costs compile time.
target_compile_definitions(askbench_dependencies INTERFACE HWY_DISABLED_TARGETS=HWY_SSSE3)
