curlew_module(PUBLIC curlew::parallel PRIVATE ParallelHDF5::ParallelHDF5)
