#include "parallel/mpi_session.hpp"

#include <mpi.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#include <algorithm>
#include <cstdlib>

#include "core/error.hpp"

namespace curlew {

MpiSession::MpiSession() {
  int is_running = 0;
  MPI_Initialized(&is_running);
  if (is_running != 0) return;

  // Started without mpirun, Open MPI would launch a daemon, which needs ssh and takes its time.
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);  // NOLINT(concurrency-mt-unsafe): no threads yet
  // Checkpoints share no file pointer. Of Open MPI 4.1's ways to do so, one overruns a buffer on long paths,
  // and one needs a folder that any other process without mpirun removes at its end.
  setenv("OMPI_MCA_sharedfp", "^lockedfile,sm", 0);  // NOLINT(concurrency-mt-unsafe): likewise
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  if (provided < MPI_THREAD_FUNNELED) {
    MPI_Finalize();
    throw Error("this MPI does not allow threads. Use one that provides MPI_THREAD_FUNNELED.");
  }
  has_started_it_ = true;
}

MpiSession::~MpiSession() {
  int has_ended = 0;
  MPI_Finalized(&has_ended);
  if (has_started_it_ && has_ended == 0) MPI_Finalize();
}

std::string mpi_version() {
  std::string text(MPI_MAX_LIBRARY_VERSION_STRING, '\0');
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  text.resize(std::min(text.find('\0'), text.find_first_of(",\n")));
  return text;
}

bool mpi_takes_gpu_buffers() {
#if defined(OMPI_HAVE_MPI_EXT_CUDA) || defined(MPIX_GPU_SUPPORT_CUDA)
  return MPIX_Query_cuda_support() == 1;
#else
  return false;
#endif
}

}  // namespace curlew
