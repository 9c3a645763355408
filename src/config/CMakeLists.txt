curlew_module(
  ALL_SOURCES
  PUBLIC curlew::core
  PRIVATE tomlplusplus::tomlplusplus)
