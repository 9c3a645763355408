curlew_module(PUBLIC curlew::device curlew::io_hdf5 curlew::mesh_partition)
