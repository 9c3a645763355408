#pragma once

#include <string>

#include "core/immovable.hpp"

namespace curlew::parallel {

/// Initialises MPI and finalises it on destruction, unless the program has initialised it.
class MpiSession : Immovable {
 public:
  MpiSession();
  ~MpiSession();

 private:
  bool has_started_it_ = false;
};

/// If not, only the thread that started MPI may call it.
bool mpi_serves_all_threads();

/// Whether MPI says that it can reach GPU memory. Open MPI 4 says so even if that is switched off.
bool mpi_claims_gpu_buffers();

/// The library's name and version. MPI need not have started.
std::string mpi_version();

}  // namespace curlew::parallel
