#pragma once

#include "core/immovable.hpp"

namespace curlew {

/// Starts MPI, and ends it when it goes. Only the thread that makes it may call MPI.
class MpiSession : Immovable {
 public:
  MpiSession();
  ~MpiSession();
};

/// Whether MPI says that it can send from and receive into GPU memory.
bool mpi_takes_gpu_buffers();

}  // namespace curlew
