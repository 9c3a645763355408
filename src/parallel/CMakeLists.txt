curlew_module(PUBLIC curlew::io_columns MPI::MPI_CXX OpenMP::OpenMP_CXX Threads::Threads)
