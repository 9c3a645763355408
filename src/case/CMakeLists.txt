curlew_module(
  SOURCES case.cpp overrides.cpp reference.cpp schema.cpp table.cpp
  PUBLIC curlew::maxwell curlew::mesh curlew::monitors
  PRIVATE tomlplusplus::tomlplusplus)
