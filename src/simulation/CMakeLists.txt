curlew_module(
  SOURCES benchmark.cpp benchmark_report.cpp check.cpp check_report.cpp output_folder.cpp placement.cpp
          progress.cpp run.cpp simulation.cpp time_loop.cpp
  PUBLIC curlew::case
  PRIVATE nlohmann_json::nlohmann_json)
