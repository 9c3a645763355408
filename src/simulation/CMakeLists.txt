curlew_module(
  SOURCES advice.cpp benchmark.cpp benchmark_report.cpp check.cpp check_fields.cpp check_report.cpp
          coupled_benchmark.cpp narrow_sheets.cpp output_folder.cpp particle_benchmark.cpp particle_run.cpp
          placement.cpp progress.cpp resolution.cpp run.cpp simulation.cpp stepping.cpp tally_benchmark.cpp
          tally_run.cpp time_loop.cpp timescales.cpp
  PUBLIC curlew::case
  PRIVATE curlew::output nlohmann_json::nlohmann_json)
