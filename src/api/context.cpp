#include "context.hpp"

#include "parallel/mpi_session.hpp"
#include "simulation/stop_signals.hpp"

namespace curlew {
namespace {

parallel::Communicator ranks_of(const Options& options) {
  static const parallel::MpiSession session;
  if (!options.communicator) return parallel::Communicator::world();
  MPI_Comm given = MPI_Comm_f2c(*options.communicator);
  if (given == MPI_COMM_NULL) {
    throw InputError(Origin{"the communicator"}, "it is null. Only its members may make the call.");
  }
  return parallel::Communicator::copy_of(given);
}

Log log_of(const Options& options) {
  if (!options.progress) return {options.log, nullptr};
  return {options.log,
          [progress = options.progress](const std::string& message, std::optional<double> share) {
            progress({message, share});
          }};
}

}  // namespace

Context::Context(const Options& options)
    : ranks(ranks_of(options)), log(ranks.is_root() ? log_of(options) : Log()) {}

int caught_signal() { return simulation::StopSignals::take(); }

std::string mpi_library() { return parallel::mpi_version(); }

}  // namespace curlew
