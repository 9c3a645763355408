curlew_module(
  SOURCES communicator.cpp halo_messages.cpp mpi_session.cpp ordered_file.cpp shared_memory.cpp thread_throttle.cpp
          threads.cpp watchdog.cpp
  PUBLIC curlew::core MPI::MPI_CXX OpenMP::OpenMP_CXX Threads::Threads)
