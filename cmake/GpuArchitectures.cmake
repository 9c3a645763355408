# Chooses the GPU architectures where the user has named none. Each one adds minutes to the build, so
# CURLEW_CUDA=NATIVE keeps only those that this machine's GPUs need, and turns CUDA off if it has none.

# Later GPUs compile the PTX of sm_90 when the program first starts.
set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90)
if(NOT CURLEW_CUDA STREQUAL NATIVE)
  return()
endif()

# GPUs that were once found are remembered, since a cluster's login node may configure the same folder later.
if(NOT CURLEW_NATIVE_ARCHITECTURES)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader OUTPUT_VARIABLE gpus ERROR_QUIET)
  string(REPLACE "\n" ";" gpus "${gpus}")
  list(FILTER gpus INCLUDE REGEX "^(7\\.5|([89]|[1-9][0-9])\\.[0-9])$")
  list(TRANSFORM gpus REPLACE "^7\\..$" 75-real)
  list(TRANSFORM gpus REPLACE "^8\\..$" 80-real)
  list(TRANSFORM gpus REPLACE "^.+\\..$" 90)
  list(REMOVE_DUPLICATES gpus)
  set(CURLEW_NATIVE_ARCHITECTURES "${gpus}" CACHE INTERNAL "The architectures that this machine's GPUs need")
endif()

set(CMAKE_CUDA_ARCHITECTURES ${CURLEW_NATIVE_ARCHITECTURES})
if(CURLEW_NATIVE_ARCHITECTURES)
  set(notice "This build is for this machine's kind of GPU alone.")
else()
  set(CURLEW_WITH_CUDA OFF)
  set(notice "This build is for the CPU ONLY: nvcc is here, but no GPU of compute capability 7.5 or later.")
endif()
set(CURLEW_GPU_NOTICE "${notice} For GPUs elsewhere, run: ./quickstart -DCURLEW_CUDA=ON" CACHE INTERNAL "")
message(STATUS "curlew: ${CURLEW_GPU_NOTICE}")
