curlew_module(
  SOURCES band_filter.cpp census_monitor.cpp convergence.cpp cross_section_monitor.cpp energy_monitor.cpp
          excitation.cpp far_field_monitor.cpp field_frames.cpp fields_monitor.cpp harmonic_inversion.cpp
          matrix_pencil.cpp mode_meter.cpp mode_shapes.cpp monitor.cpp power_monitor.cpp power_sinks.cpp
          probe_monitor.cpp radiating_surface.cpp resonance_report.cpp resonances_monitor.cpp row_ring.cpp
          s_parameter_monitor.cpp spectral_monitor.cpp spectrum_monitor.cpp time_series.cpp
  PUBLIC curlew::maxwell
  PRIVATE curlew::output Eigen3::Eigen)
