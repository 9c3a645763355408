# The package is put together in python/curlew of the build folder, from where it can be imported as it is.
find_package(Python 3.11 COMPONENTS Interpreter Development.Module)
curlew_require(Python_Development.Module_FOUND python3-dev)
curlew_refuse_missing()
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

set(package ${CMAKE_CURRENT_BINARY_DIR}/curlew)
nanobind_add_module(_native NB_SUPPRESS_WARNINGS native/call.cpp native/module.cpp native/simulation.cpp native/tracking.cpp)
target_link_libraries(_native PRIVATE curlew::curlew curlew_options)
set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package} UNITY_BUILD ${CURLEW_UNITY}
                      INSTALL_RPATH $ORIGIN/lib)
add_dependencies(_native curlew)
nanobind_add_stub(python_stub MODULE _native OUTPUT ${package}/_native.pyi PYTHON_PATH ${package} DEPENDS _native)

add_custom_command(
  OUTPUT ${package}/tables.py DEPENDS _native generate_tables.py
  COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/generate_tables.py ${package})
add_custom_target(curlew_python ALL DEPENDS ${package}/tables.py python_stub)

list(JOIN CURLEW_DEBIAN_PACKAGES " " debian_packages)
file(CONFIGURE OUTPUT ${package}/_build.py @ONLY CONTENT [["""What this copy was built with."""

MPIEXEC = r"@MPIEXEC_EXECUTABLE@"
DEBIAN_PACKAGES = "@debian_packages@"
]])

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/curlew curlew/*.py curlew/py.typed)
foreach(file IN LISTS sources)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/curlew/${file} ${package}/${file} SYMBOLIC)
endforeach()
file(CREATE_LINK ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${package}/bin SYMBOLIC)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/examples ${package}/examples SYMBOLIC)

# A wheel is this component alone.
set(in_wheel COMPONENT python EXCLUDE_FROM_ALL)
list(TRANSFORM sources PREPEND curlew/)
set_target_properties(curlew curlew_library PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(FILES ${sources} ${package}/tables.py ${package}/_build.py ${package}/_native.pyi DESTINATION curlew ${in_wheel})
install(TARGETS _native DESTINATION curlew ${in_wheel})
install(TARGETS curlew_library DESTINATION curlew/lib ${in_wheel})
install(TARGETS curlew DESTINATION curlew/bin ${in_wheel})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/examples DESTINATION curlew ${in_wheel} PATTERN *.out EXCLUDE
        PATTERN *.converge EXCLUDE PATTERN *.sweep EXCLUDE)
if(SKBUILD)
  install(PROGRAMS ${PROJECT_SOURCE_DIR}/scripts/curlew_view.py DESTINATION ${SKBUILD_SCRIPTS_DIR} RENAME curlew-view
          ${in_wheel})
endif()
