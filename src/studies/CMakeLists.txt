curlew_module(
  ALL_SOURCES
  PUBLIC curlew::simulation
  PRIVATE curlew::output curlew::report)
