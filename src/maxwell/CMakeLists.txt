# The kernels stay private, so nothing outside this folder can know how fields are stored.
curlew_module(
  SOURCES capabilities.cpp displacement.cpp energy_meter.cpp field_formulas.cpp field_series.cpp
          fourier_sums.cpp halo_exchange.cpp halo_slots.cpp
          initial_fields.cpp material.cpp media.cpp medium_term.cpp operator_data.cpp particle_current.cpp pipeline.cpp
          point_sampler.cpp resampler.cpp snapshot.cpp solver.cpp sources.cpp time_step.cpp wall_term.cpp
          waveform.cpp weight_data.cpp
  PUBLIC curlew::device curlew::element curlew::mesh curlew::parallel
  PRIVATE curlew::cpu curlew::cuda)
