curlew_module(
  SOURCES communicator.cpp halo_messages.cpp mpi_session.cpp threads.cpp
  PUBLIC curlew::core MPI::MPI_CXX
  PRIVATE OpenMP::OpenMP_CXX)
