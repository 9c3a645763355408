if(NOT CURLEW_WITH_CUDA)
  curlew_module(SOURCES PUBLIC curlew::physics curlew::element curlew::device) # the declarations alone
  return()
endif()

# One file for each order, so that they compile side by side.
set(fused_sources)
foreach(ORDER IN LISTS CURLEW_FUSED_ORDERS)
  configure_file(fused_order.cu.in fused_order_${ORDER}.cu @ONLY)
  list(APPEND fused_sources ${CMAKE_CURRENT_BINARY_DIR}/fused_order_${ORDER}.cu)
endforeach()
list(JOIN CURLEW_FUSED_ORDERS "," fused_orders)
set_source_files_properties(fused_kernel.cpp PROPERTIES COMPILE_DEFINITIONS "CURLEW_FUSED_ORDERS=${fused_orders}")

curlew_module(
  SOURCES fused_kernel.cpp operator_tables.cpp pml_kernel.cu split_kernels.cu ${fused_sources}
  PUBLIC curlew::physics curlew::element curlew::device)
