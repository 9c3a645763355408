# The program, the library with its CMake package, the examples and the manual; and a .deb of them all.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

if(CURLEW_GPU_NOTICE) # an installation or a package may be meant for other machines
  install(CODE "message(WARNING [[${CURLEW_GPU_NOTICE}]])")
endif()

# They find the libraries that they were built with, such as a cluster's own MPI, wherever they are moved to.
set_target_properties(curlew curlew_library PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS curlew)
install(PROGRAMS scripts/curlew_view.py TYPE BIN RENAME curlew-view)
install(DIRECTORY examples DESTINATION ${CMAKE_INSTALL_DATADIR}/curlew PATTERN *.out EXCLUDE PATTERN *.converge EXCLUDE)
install(FILES README.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/curlew)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/curlew)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/curlew)
install(TARGETS curlew_library EXPORT curlew INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/curlew TYPE INCLUDE)
install(EXPORT curlew NAMESPACE curlew:: FILE curlewConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(curlewConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/curlewConfigVersion.cmake DESTINATION ${package_folder})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The curlew project")
  set(CPACK_PACKAGE_DESCRIPTION "Nodal discontinuous Galerkin on tetrahedra, with particles, track fits and tallies.")
  set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "gmsh, openmpi-bin")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS python3)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "paraview, python3-paraview")
  include(CPack)
endif()
