curlew_module(PUBLIC curlew::parallel curlew::io_vtk curlew::mesh_topology
              PRIVATE VTK::CommonCore VTK::CommonDataModel VTK::IOXML VTK::IOXMLParser)
