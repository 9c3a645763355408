curlew_module(
  SOURCES applied_fields.cpp cluster_model.cpp device_fields.cpp field_map.cpp formula_compiler.cpp map_grid.cpp map_survey.cpp
          map_table.cpp particle_results.cpp particle_source.cpp random_stream.cpp saved_mode.cpp shape_series.cpp species.cpp
          swim_rules.cpp swimmer.cpp
  PUBLIC curlew::checkpoint curlew::device curlew::mesh curlew::output curlew::parallel curlew::physics
  PRIVATE curlew::cuda Eigen3::Eigen)
