curlew_module(
  SOURCES box.cpp connectivity.cpp curve_order.cpp distribute.cpp gambit_reader.cpp gmsh_elements.cpp
          gmsh_program.cpp gmsh_reader.cpp groups.cpp load_mesh.cpp locate.cpp mesh_builder.cpp partition.cpp
          scanner.cpp survey.cpp unjoined_faces.cpp vtu_reader.cpp
  PUBLIC curlew::core curlew::element curlew::parallel
  PRIVATE METIS::METIS VTK::CommonCore VTK::CommonDataModel VTK::IOXML)
