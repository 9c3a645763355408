curlew_module(PUBLIC curlew::io_tables MPI::MPI_CXX OpenMP::OpenMP_CXX Threads::Threads)
