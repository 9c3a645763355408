curlew_module(
  SOURCES bend.cpp box.cpp connectivity.cpp curve_order.cpp distribute.cpp fingerprint.cpp gambit_reader.cpp
          gmsh_elements.cpp gmsh_program.cpp gmsh_reader.cpp groups.cpp load_mesh.cpp locate.cpp mesh_builder.cpp
          partition.cpp periodic.cpp saved_fields.cpp saved_frames.cpp scanner.cpp sheet.cpp survey.cpp
          unjoined_faces.cpp vtu_file.cpp vtu_reader.cpp
  PUBLIC curlew::core curlew::element curlew::parallel
  PRIVATE METIS::METIS VTK::CommonCore VTK::CommonDataModel VTK::IOXML VTK::IOXMLParser)
