#pragma once

#include "device/buffer.hpp"
#include "maxwell/discretisation.hpp"
#include "parallel/halo_messages.hpp"
#include "physics/operator_view.hpp"

namespace curlew {

/// Brings the fields on shared faces from the other ranks. Kernels that are queued between `begin` and
/// `end` run while the values travel.
template <class T>
class HaloExchange {
 public:
  HaloExchange(const Discretisation& space, const OperatorView<T>& op);

  void begin(FieldView<const T> fields);
  /// Kernels that are queued after this see the new halo.
  void end();

  const T* halo() const { return &halo_.data()->E.x; }

  // The moments of the last exchange, if there are other ranks to exchange with.
  bool has_peers() const { return faces_.size() > 0; }
  const Event& packed() const { return *packed_; }
  const Event& ready_to_send() const { return *ready_to_send_; }
  const Event& arrived() const { return *arrived_; }

 private:
  EH<T>* incoming() const;
  void start_messages();

  Device& device_;
  OperatorView<T> op_;
  Buffer<FaceLink> faces_;
  Buffer<EH<T>> outgoing_;
  Buffer<EH<T>> halo_;
  bool is_staged_;  // through pinned memory, for an MPI that cannot reach the GPU's
  Buffer<EH<T>> staged_outgoing_;
  Buffer<EH<T>> staged_incoming_;
  std::unique_ptr<Stream> copies_;
  std::unique_ptr<Event> packed_, ready_to_send_, arrived_;
  HaloMessages messages_;
};

}  // namespace curlew
