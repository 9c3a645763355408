# Finds an HDF5 that is built for MPI, and defines ParallelHDF5::ParallelHDF5. HDF5_ROOT may say where it is.

set(HDF5_PREFER_PARALLEL ON)
# The headers come from a named h5pcc, so the library must too, and not from the prefix path, where VTK may have
# brought a serial one.
set(_parallel_hdf5_use_prefixes ${CMAKE_FIND_USE_CMAKE_PATH})
if(HDF5_C_COMPILER_EXECUTABLE)
  set(CMAKE_FIND_USE_CMAKE_PATH OFF)
endif()
find_package(HDF5 1.10.2 QUIET COMPONENTS C)
set(CMAKE_FIND_USE_CMAKE_PATH ${_parallel_hdf5_use_prefixes})

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(ParallelHDF5
  REQUIRED_VARS HDF5_C_LIBRARIES HDF5_IS_PARALLEL
  VERSION_VAR HDF5_VERSION
  REASON_FAILURE_MESSAGE "Checkpoints need an HDF5 that is built with --enable-parallel, against the same MPI.")

if(ParallelHDF5_FOUND AND NOT TARGET ParallelHDF5::ParallelHDF5)
  add_library(ParallelHDF5::ParallelHDF5 INTERFACE IMPORTED)
  target_link_libraries(ParallelHDF5::ParallelHDF5 INTERFACE HDF5::HDF5)
endif()
