curlew_module(
  ALL_SOURCES
  PUBLIC curlew::core nlohmann_json::nlohmann_json
  PRIVATE curlew::output)
