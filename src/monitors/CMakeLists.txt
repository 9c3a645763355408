curlew_module(
  SOURCES band_filter.cpp census_monitor.cpp energy_monitor.cpp fields_monitor.cpp frame_files.cpp
          harmonic_inversion.cpp
          matrix_pencil.cpp monitor.cpp probe_monitor.cpp resonances_monitor.cpp row_ring.cpp
          spectrum_monitor.cpp time_series.cpp
  PUBLIC curlew::maxwell
  PRIVATE curlew::output Eigen3::Eigen)
