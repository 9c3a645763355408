#include "parallel/mpi_session.hpp"

#include <mpi.h>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#include <algorithm>
#include <array>
#include <cstdlib>

#include "core/error.hpp"

namespace curlew::parallel {

MpiSession::MpiSession() {
  int is_running = 0;
  MPI_Initialized(&is_running);
  if (is_running != 0) return;

  // Without mpirun, Open MPI would launch a daemon, which needs ssh and is slow.
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);  // NOLINT(concurrency-mt-unsafe): no threads yet
  // Checkpoints use no shared file pointer, but Open MPI needs one component for it. Of the others, one
  // overruns a buffer on long paths and one makes two files per rank. "sm" does nothing across nodes.
  setenv("OMPI_MCA_sharedfp", "sm", 0);  // NOLINT(concurrency-mt-unsafe): likewise
  // A lone process needs no network, and probing for one takes a fifth of a second.
  // NOLINTBEGIN(concurrency-mt-unsafe): no other thread sets a variable
  const bool is_alone = std::ranges::none_of(
      std::array{"OMPI_COMM_WORLD_SIZE", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID", "OMPI_MCA_pml"},
      [](const char* name) { return std::getenv(name) != nullptr; });
  if (is_alone) setenv("OMPI_MCA_pml", "ob1", 0);
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided);
  if (is_alone) unsetenv("OMPI_MCA_pml");  // or a child's mpirun would inherit it
  // NOLINTEND(concurrency-mt-unsafe)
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

bool mpi_serves_all_threads() {
  int provided = 0;
  MPI_Query_thread(&provided);
  return provided == MPI_THREAD_MULTIPLE;
}

std::string mpi_version() {
  std::string text(MPI_MAX_LIBRARY_VERSION_STRING, '\0');
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  text.resize(std::min(text.find('\0'), text.find_first_of(",\n")));
  return text;
}

bool mpi_claims_gpu_buffers() {
#ifdef OMPI_HAVE_MPI_EXT_CUDA
  return MPIX_Query_cuda_support() == 1;
#elif defined(MPIX_GPU_SUPPORT_CUDA)
  // MPICH 3.4, on which Cray's MPI is built, aborts in MPIX_Query_cuda_support.
  int is_supported = 0;
  return MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &is_supported) == MPI_SUCCESS && is_supported != 0;
#else
  return false;
#endif
}

}  // namespace curlew::parallel
