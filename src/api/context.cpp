#include "context.hpp"

#include "parallel/mpi_session.hpp"

#include "core/log.hpp"
#include "parallel/communicator.hpp"

namespace curlew {
namespace {

Communicator started_world() {
  static const MpiSession session;
  return Communicator::world();
}

}  // namespace

Context::Context(const Options& options)
    : ranks(started_world()),
      log(ranks.is_root() && options.log != nullptr ? Log(*options.log, false) : Log()) {}

}  // namespace curlew
