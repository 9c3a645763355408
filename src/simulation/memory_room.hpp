#pragma once

#include "case/case.hpp"
#include "device/device.hpp"
#include "maxwell/media.hpp"
#include "parallel/communicator.hpp"

namespace curlew {

/// The memory that the ranks' devices have free, before anything has been put there.
class MemoryRoom {
 public:
  /// All ranks must call it.
  MemoryRoom(const Device& device, Communicator ranks);

  // Each throws an Error, which says how many devices would do, if the case cannot fit.
  /// From the size of the mesh alone. One rank may call it.
  void check_least(const CaseSettings& settings, double elements) const;
  /// All ranks must call it.
  void check(const CaseSettings& settings, const MeshPart& part, const Media& media,
             const Scheme& scheme) const;

 private:
  [[noreturn]] void refuse(double needed, const std::string& detail) const;

  Communicator ranks_, sharers_;  // of this rank's device
  bool is_gpu_;
  double own_bytes_, least_bytes_, all_bytes_;
  int devices_;
};

}  // namespace curlew
