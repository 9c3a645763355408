#include "context.hpp"
#include "parallel/mpi_session.hpp"

namespace curlew {
namespace {

parallel::Communicator started_world() {
  static const parallel::MpiSession session;
  return parallel::Communicator::world();
}

}  // namespace

Context::Context(const Options& options)
    : ranks(started_world()),
      log(ranks.is_root() && options.log != nullptr ? Log(*options.log, false) : Log()) {}

}  // namespace curlew
