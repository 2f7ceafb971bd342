include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set_target_properties(askbench PROPERTIES INSTALL_RPATH $ORIGIN/../${CMAKE_INSTALL_LIBDIR})
install(TARGETS askbench)
install(TARGETS askbench_library EXPORT askbench
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/askbench)
foreach(header IN LISTS public_headers)
  cmake_path(GET header PARENT_PATH folder)
  install(FILES ${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/askbench/${folder})
endforeach()
install(DIRECTORY ${generated}/sim DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/askbench)
install(DIRECTORY scenarios/bounds scenarios/starters scenarios/studies scenarios/suites
        DESTINATION ${CMAKE_INSTALL_DATADIR}/askbench/scenarios)
install(DIRECTORY examples DESTINATION ${CMAKE_INSTALL_DATADIR}/askbench PATTERN __pycache__ EXCLUDE)
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES cli/completion.bash RENAME askbench
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/askbench)
install(EXPORT askbench NAMESPACE askbench:: FILE targets.cmake DESTINATION ${package_folder})
write_basic_package_version_file(askbench-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/askbench-config.cmake ${PROJECT_BINARY_DIR}/askbench-config-version.cmake
        DESTINATION ${package_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "the askbench project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gnuplot-nox | gnuplot, librsvg2-bin")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, g++, libboost-dev, libfmt-dev, slurm-client")
include(CPack)
