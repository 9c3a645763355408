curlew_module(PUBLIC curlew::io_files curlew::element PRIVATE VTK::CommonCore VTK::CommonDataModel VTK::IOXML)
