# Every library comes from the system. If any are missing, one message says how to install them all.

set(CURLEW_DEBIAN_PACKAGES)
set(CURLEW_MISSING)
macro(curlew_require is_found debian_package)
  list(APPEND CURLEW_DEBIAN_PACKAGES ${debian_package})
  if(NOT ${is_found})
    list(APPEND CURLEW_MISSING ${debian_package})
  endif()
endmacro()

macro(curlew_find debian_package name)
  find_package(${name} ${ARGN})
  curlew_require(${name}_FOUND ${debian_package})
endmacro()

function(curlew_refuse_missing)
  if(CURLEW_MISSING)
    list(JOIN CURLEW_MISSING " " names)
    message(FATAL_ERROR "Some libraries are missing. On Debian or Ubuntu, run:\n  sudo apt-get install ${names} gmsh\n"
                        "Elsewhere, install their equivalents, and name their places in CMAKE_PREFIX_PATH.")
  endif()
endfunction()

set(MPI_CXX_SKIP_MPICXX ON)
curlew_find(libopenmpi-dev MPI COMPONENTS C CXX)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(Threads REQUIRED)
curlew_find(libmetis-dev METIS)
curlew_find(libhdf5-openmpi-dev ParallelHDF5)
curlew_find(zlib1g-dev ZLIB 1.2.9)
curlew_find(libicu-dev ICU COMPONENTS i18n uc)
curlew_find(libvtk9-dev VTK 9 COMPONENTS CommonCore CommonDataModel IOXML IOXMLParser)
curlew_find(libeigen3-dev Eigen3 3.4 NO_MODULE)
curlew_find(libspectra-dev Spectra 1)
curlew_find(libfmt-dev fmt 9)
curlew_find(libtomlplusplus-dev tomlplusplus 3.3)
curlew_find(libcli11-dev CLI11 2)
curlew_find(nlohmann-json3-dev nlohmann_json 3)
curlew_find(librandom123-dev Random123)
curlew_find(libhwy-dev hwy 1)
curlew_find(pkg-config PkgConfig)
if(PkgConfig_FOUND)
  pkg_check_modules(yaml-cpp IMPORTED_TARGET yaml-cpp)
endif()
curlew_require(yaml-cpp_FOUND libyaml-cpp-dev)
curlew_refuse_missing()

find_package(HYPRE) # Without it, the electrostatic solve has no multigrid, and is slower on large meshes.

if(CURLEW_WITH_CUDA AND CURLEW_NCCL) # only the header: the library is loaded when a run needs it
  find_path(NCCL_INCLUDE_DIR nccl.h HINTS ENV NCCL_ROOT ENV NCCL_HOME ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES include)
endif()
