# The kernels stay private, so nothing outside this folder can know how fields are stored.
curlew_module(
  SOURCES capabilities.cpp energy_meter.cpp halo_exchange.cpp initial_fields.cpp media.cpp operator_data.cpp
          pipeline.cpp point_sampler.cpp snapshot.cpp solver.cpp time_step.cpp
  PUBLIC curlew::device curlew::element curlew::mesh curlew::parallel
  PRIVATE curlew::cpu curlew::cuda)
