curlew_module(
  SOURCES error_bar.cpp error_bar_report.cpp result_curves.cpp result_table.cpp summary_file.cpp
  PUBLIC curlew::case nlohmann_json::nlohmann_json
  PRIVATE curlew::output)
