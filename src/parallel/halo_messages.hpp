#pragma once

#include <cstddef>
#include <vector>

#include "core/immovable.hpp"
#include "parallel/communicator.hpp"

namespace curlew::parallel {

/// A rank that shares faces with this one. Both list those faces in the same order.
struct HaloPeer {
  int rank;
  int faces;
};

/// How many of a peer's faces are sent and received in one exchange, counted from the first.
struct HaloShare {
  int outgoing, incoming;
};

/// The messages of one halo exchange. The outgoing and the incoming buffer each hold the faces grouped by
/// peer, and may be in any memory that MPI can reach.
class HaloMessages : Immovable {
 public:
  HaloMessages(Communicator ranks, std::vector<HaloPeer> peers, std::size_t bytes_per_face);
  ~HaloMessages();

  /// Starts a non-blocking exchange. `shares` has an entry for each peer.
  void start(const void* outgoing, void* incoming, const std::vector<HaloShare>& shares);
  /// Tests for completion, which also lets MPI make progress.
  bool have_arrived();
  void wait();

 private:
  Communicator ranks_;
  std::vector<HaloPeer> peers_;
  std::size_t bytes_per_face_;
  MPI_Datatype face_type_ = MPI_DATATYPE_NULL;
  std::vector<MPI_Request> requests_;
};

}  // namespace curlew::parallel
