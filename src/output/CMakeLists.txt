curlew_module(
  SOURCES background_worker.cpp cell_files.cpp csv_writer.cpp lagrange_piece.cpp point_series.cpp polylines.cpp
          raw_vtk.cpp touchstone.cpp vtk_series.cpp
  PUBLIC curlew::element Threads::Threads
  PRIVATE VTK::CommonCore VTK::CommonDataModel VTK::IOXML)
