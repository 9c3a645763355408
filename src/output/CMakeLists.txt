curlew_module(
  SOURCES background_worker.cpp cell_files.cpp csv_writer.cpp frame_folder.cpp hdf5_reader.cpp hdf5_writer.cpp
          lagrange_piece.cpp polylines.cpp raw_vtk.cpp touchstone.cpp vtk_series.cpp
  PUBLIC curlew::element curlew::parallel
  PRIVATE ParallelHDF5::ParallelHDF5 VTK::CommonCore VTK::CommonDataModel VTK::IOXML)
