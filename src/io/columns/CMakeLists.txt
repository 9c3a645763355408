curlew_module(PUBLIC curlew::io_tables PRIVATE ParallelHDF5::ParallelHDF5 MPI::MPI_CXX)
