curlew_module(PUBLIC curlew::physics curlew::element curlew::device PRIVATE hwy::hwy OpenMP::OpenMP_CXX)
# Vectors pass only between inlined functions, so their calling convention does not matter.
target_compile_options(curlew_cpu PRIVATE -Wno-psabi -ffp-contract=fast)
# GCC would copy a node's six vectors through the stack, and stall on reading them back.
target_compile_options(curlew_cpu PRIVATE $<$<CXX_COMPILER_ID:GNU>:--param=sra-max-scalarization-size-Ospeed=1024>)
set_source_files_properties(tile_kernels.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON) # it includes itself
