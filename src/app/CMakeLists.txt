include(${PROJECT_SOURCE_DIR}/cmake/EmbedExamples.cmake)
curlew_embed_examples(${CMAKE_CURRENT_BINARY_DIR}/example_files.cpp)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "main.cpp$")
curlew_module(
  SOURCES ${sources} ${CMAKE_CURRENT_BINARY_DIR}/example_files.cpp
  PUBLIC curlew::app_bench curlew::app_check curlew::studies_sweep
  PRIVATE CLI11::CLI11)

set(gpu_targets "none, built without CUDA")
if(CURLEW_WITH_CUDA)
  set(gpu_targets ${CMAKE_CUDA_ARCHITECTURES})
  list(TRANSFORM gpu_targets REPLACE "^([0-9]+[a-z]?)$" "\\1-real;\\1-virtual")
  list(TRANSFORM gpu_targets REPLACE "([0-9]+[a-z]?)-real" "sm_\\1")
  list(TRANSFORM gpu_targets REPLACE "([0-9]+[a-z]?)-virtual" "compute_\\1")
  string(REPLACE ";" ", " gpu_targets "${gpu_targets} (toolkit ${CUDAToolkit_VERSION})")
endif()
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_DEFINITIONS "CURLEW_GPU_TARGETS=\"${gpu_targets}\"")

add_executable(curlew main.cpp)
target_link_libraries(curlew PRIVATE curlew::app curlew_options)
configure_file(${PROJECT_SOURCE_DIR}/scripts/curlew_view.py ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/curlew-view COPYONLY)
