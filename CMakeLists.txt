cmake_minimum_required(VERSION 3.25)
# VTK's package looks for MPI's C interface, so C is enabled too.
project(curlew VERSION 0.1.0 DESCRIPTION "A time-domain Maxwell solver for GPU clusters" LANGUAGES C CXX)

set(CURLEW_CUDA AUTO CACHE STRING "Build the GPU backend: ON, OFF, AUTO (where nvcc is found), or NATIVE (for the GPUs that are here)")
set(CURLEW_FUSED_ORDERS "1;2;3;4;5;6;7;8" CACHE STRING "Orders that get the fused GPU kernel")
option(CURLEW_NCCL "Exchange halos through NCCL, where its header is found" ON)
option(CURLEW_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(CURLEW_INSTALL "Install the programs, the library and the manual" ${PROJECT_IS_TOP_LEVEL})
option(CURLEW_FUZZ "Build the fuzzer instead of the tests; see tests/fuzz/run" OFF)
option(CURLEW_WERROR "Treat compiler warnings as errors" OFF)
option(CURLEW_UNITY "Compile several files of a folder at once, which halves the time of a clean build" ON)

list(PREPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(cmake/Compilers.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Modules.cmake)
include(cmake/GpuFunctors.cmake)

# One line is one layer. A folder may use only the layers above its own.
curlew_layer(src/core)
curlew_layer(src/io/files src/element src/device src/signal kernels/physics)
curlew_layer(src/io/tables src/io/vtk src/config kernels/cpu kernels/cuda)
curlew_layer(src/parallel src/results)
curlew_layer(src/parallel/transport src/io/hdf5 src/report src/mesh/topology)
curlew_layer(src/mesh/read src/mesh/partition)
curlew_layer(src/mesh/search src/checkpoint)

curlew_layer(src/dg/space)
curlew_layer(src/dg/halo src/dg/edges)
curlew_layer(src/dg/operator)
curlew_layer(src/dg/time)
curlew_layer(src/dg/access)
curlew_layer(src/dg/dft src/dg/cfl)

curlew_layer(src/em/materials)
curlew_layer(src/em/pml src/em/ports)
curlew_layer(src/em/boundaries src/em/sources)

curlew_layer(src/monitors)
curlew_layer(src/monitors/time src/monitors/resonance src/monitors/spectral)
curlew_layer(src/monitors/surface src/monitors/network src/monitors/radar)

curlew_layer(src/particles)
curlew_layer(src/particles/maps)
curlew_layer(src/particles/fields)
curlew_layer(src/particles/tracking)
curlew_layer(src/fit src/tally)
curlew_layer(src/tally/scoring)
curlew_layer(src/tally/readers src/particles/push) # particles score tallies as they move
curlew_layer(src/particles/pic src/particles/clusters)
curlew_layer(src/particles/sources)

curlew_layer(src/simulation)
curlew_layer(src/simulation/storage)
curlew_layer(src/simulation/model)
curlew_layer(src/simulation/loop)
curlew_layer(src/studies)
curlew_layer(src/api src/app/check src/app/bench)
curlew_layer(src/app)

if(CURLEW_INSTALL)
  include(cmake/Install.cmake)
endif()

if(CURLEW_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
