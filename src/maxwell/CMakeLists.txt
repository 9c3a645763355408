# The kernels stay private, so nothing outside this folder can know how fields are stored.
curlew_module(
  SOURCES capabilities.cpp displacement.cpp element_cost.cpp energy_meter.cpp feeds.cpp field_formulas.cpp
          field_series.cpp fourier_sums.cpp halo_exchange.cpp halo_slots.cpp halo_staging.cpp illumination.cpp
          initial_fields.cpp integrator.cpp layer_shape.cpp layer_term.cpp level_joints.cpp material.cpp media.cpp
          medium_spectra.cpp medium_table.cpp medium_term.cpp operator_data.cpp particle_current.cpp pipeline.cpp
          point_sampler.cpp pole_fit.cpp port.cpp port_line.cpp port_mode.cpp port_spectra.cpp resampler.cpp
          running_spectra.cpp snapshot.cpp solver.cpp sources.cpp stepper.cpp surface.cpp surface_laplacian.cpp
          surface_spectra.cpp tape.cpp tiling.cpp time_levels.cpp time_step.cpp wall_term.cpp waveform.cpp weight_data.cpp
  PUBLIC curlew::checkpoint curlew::device curlew::element curlew::mesh curlew::parallel
  PRIVATE curlew::cpu curlew::cuda Eigen3::Eigen PkgConfig::yaml-cpp)
