cmake_minimum_required(VERSION 3.25)
# VTK's package looks for MPI's C interface, so C is enabled too.
project(curlew VERSION 0.1.0 DESCRIPTION "A time-domain Maxwell solver for GPU clusters" LANGUAGES C CXX)

set(CURLEW_CUDA AUTO CACHE STRING "Build the GPU backend: ON, OFF, AUTO (where nvcc is found), or NATIVE (for the GPUs that are here)")
set(CURLEW_FUSED_ORDERS "1;2;3;4;5;6;7;8" CACHE STRING "Orders that get the fused GPU kernel")
option(CURLEW_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(CURLEW_INSTALL "Install the programs, the library and the manual" ${PROJECT_IS_TOP_LEVEL})
option(CURLEW_FUZZ "Build the fuzzer instead of the tests; see tests/fuzz/run" OFF)
option(CURLEW_WERROR "Treat compiler warnings as errors" OFF)
option(CURLEW_UNITY "Compile several files of a folder at once, which halves the time of a clean build" ON)

list(PREPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(cmake/Compilers.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Modules.cmake)

# One line is one layer. A folder may use only the layers above its own.
curlew_layer(src/core)
curlew_layer(src/config src/element src/parallel src/device)
curlew_layer(kernels/physics)
curlew_layer(kernels/cpu kernels/cuda)
curlew_layer(src/mesh src/output)
curlew_layer(src/checkpoint src/results) # features serialise their own state and describe their own results
curlew_layer(src/maxwell src/particles src/report)
curlew_layer(src/fit src/monitors src/tally)
curlew_layer(src/coupling) # it scores tallies and feeds monitors, so it comes after them
curlew_layer(src/simulation)
curlew_layer(src/studies)
curlew_layer(src/api src/app)

if(CURLEW_INSTALL)
  include(cmake/Install.cmake)
endif()

if(CURLEW_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
