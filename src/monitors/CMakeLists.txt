curlew_module(
  SOURCES energy_monitor.cpp fields_monitor.cpp monitor.cpp probe_monitor.cpp time_series.cpp
  PUBLIC curlew::maxwell
  PRIVATE curlew::output)
