curlew_module(
  SOURCES background_worker.cpp csv_writer.cpp lagrange_piece.cpp vtk_series.cpp
  PUBLIC curlew::element Threads::Threads
  PRIVATE VTK::CommonCore VTK::CommonDataModel VTK::IOXML)
