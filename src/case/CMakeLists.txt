curlew_module(
  SOURCES case.cpp overrides.cpp read_media.cpp read_monitors.cpp read_sources.cpp reference.cpp schema.cpp table.cpp
  PUBLIC curlew::maxwell curlew::mesh curlew::monitors
  PRIVATE tomlplusplus::tomlplusplus)
