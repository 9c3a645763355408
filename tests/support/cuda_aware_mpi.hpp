#pragma once

#include "core/immovable.hpp"
#include "support/namespaces.hpp"

namespace curlew::test {

/// While it lives, MPI says that it is CUDA-aware, and carries GPU buffers by copying them through the
/// host. This lets the device-buffer path run under an MPI that lacks the feature.
class PretendCudaAwareMpi : Immovable {
 public:
  /// Unless it `keeps_its_word`, it only says so, as Open MPI 4 does with its CUDA support switched off.
  explicit PretendCudaAwareMpi(bool keeps_its_word = true);
  ~PretendCudaAwareMpi();

  /// How many GPU buffers MPI has been handed.
  static int gpu_messages();
};

}  // namespace curlew::test
