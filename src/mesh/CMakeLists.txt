curlew_module(
  SOURCES box.cpp connectivity.cpp curve_order.cpp distribute.cpp gambit_reader.cpp gmsh_elements.cpp
          gmsh_reader.cpp groups.cpp load_mesh.cpp locate.cpp mesh_builder.cpp partition.cpp scanner.cpp
          unjoined_faces.cpp
  PUBLIC curlew::core curlew::parallel
  PRIVATE METIS::METIS)
