curlew_module(
  SOURCES axis.cpp chart.cpp flux_slice.cpp monitor_plots.cpp particle_plots.cpp polar_chart.cpp report.cpp
          svg.cpp tables.cpp
  PUBLIC curlew::results
  PRIVATE curlew::output)
