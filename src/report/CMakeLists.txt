curlew_module(
  ALL_SOURCES
  PUBLIC curlew::results)
