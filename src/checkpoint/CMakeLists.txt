curlew_module(
  SOURCES state.cpp
  PUBLIC curlew::device curlew::mesh
  PRIVATE curlew::output)
