curlew_module(
  SOURCES fit_input.cpp fit_results.cpp fitter.cpp model_chamber.cpp
  PUBLIC curlew::particles
  PRIVATE curlew::cuda)
