# Languages, flags and the compiler cache. Sets CURLEW_WITH_CUDA and defines the target curlew_options.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release) # for these folders alone, in a project that has chosen none
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${CURLEW_WERROR})
# The same objects make the program and the shared library, which shows nothing but the public API.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_CUDA_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

set(CURLEW_WITH_CUDA OFF)
if(CURLEW_CUDA)
  find_package(CUDAToolkit 12 QUIET) # nvcc speaks C++20 from version 12
  if(CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE)
    set(CURLEW_WITH_CUDA ON)
  elseif(NOT CURLEW_CUDA MATCHES "^(AUTO|NATIVE)$")
    message(FATAL_ERROR "CURLEW_CUDA is on, but no nvcc of version 12 or later was found. Set CUDAToolkit_ROOT.")
  endif()
endif()

set(CURLEW_GPU_NOTICE "" CACHE INTERNAL "What a NATIVE build leaves out")
if(CURLEW_WITH_CUDA AND NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  include(${CMAKE_CURRENT_LIST_DIR}/GpuArchitectures.cmake)
endif()

if(CURLEW_WITH_CUDA)
  if(NOT CMAKE_CUDA_COMPILER)
    set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
  endif()
  enable_language(CUDA)
  if(CMAKE_VERSION VERSION_LESS 3.25.2) # Debian 12's CMake does not know nvcc's flag for C++20
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  endif()
  set(CMAKE_CUDA_STANDARD 20)
  set(CMAKE_CUDA_STANDARD_REQUIRED ON)
  message(STATUS "curlew: building for the CPU and for CUDA architectures ${CMAKE_CUDA_ARCHITECTURES}")
else()
  message(STATUS "curlew: building for the CPU only")
endif()

find_program(CURLEW_CCACHE ccache)
if(CURLEW_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CURLEW_CCACHE})
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${CURLEW_CCACHE})
endif()

if(CURLEW_FUZZ)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_compile_options(-O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS -fsanitize=fuzzer-no-link ${sanitizers})
  add_compile_definitions(HWY_COMPILE_ONLY_STATIC) # clang cannot pass vectors between instruction sets
  add_link_options(${sanitizers})
endif()

add_library(curlew_options INTERFACE)
target_compile_definitions(curlew_options INTERFACE CURLEW_WITH_CUDA=$<BOOL:${CURLEW_WITH_CUDA}>)
target_compile_options(curlew_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow;-Wno-missing-field-initializers;-fno-math-errno>"
  "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;-lineinfo;-Xcompiler=-Wall,-Wextra,-Wno-unknown-pragmas>")
if(CURLEW_UNITY) # GCC takes each joined file for a header
  target_compile_options(curlew_options INTERFACE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
endif()
