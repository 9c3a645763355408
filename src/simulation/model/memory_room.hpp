#pragma once

#include "config/requirements.hpp"
#include "device/device.hpp"
#include "dg/space/media.hpp"
#include "parallel/communicator.hpp"
#include "simulation/case.hpp"

namespace curlew::simulation {

/// The free device and host memory of all ranks, measured before anything is allocated.
class MemoryRoom {
 public:
  /// All ranks must call it.
  MemoryRoom(const device::Device& device, parallel::Communicator ranks);

  // Each throws an Error, which says how many devices would do, if the case cannot fit.
  /// From the size of the mesh alone. One rank may call it.
  void check_least(const CaseSettings& settings, double elements) const;
  /// All ranks must call it. Each of the `groups` has the scheme's columns.
  void check(const CaseSettings& settings, const mesh::MeshPart& part, const dg::Media& media,
             const dg::Scheme& scheme, const std::vector<config::SinkSize>& sinks, int groups) const;
  /// `mesh_bytes` is what this rank's elements take, if there is a mesh. All ranks must call it.
  void check(const CaseSettings& settings, double mesh_bytes = 0, int columns = 1,
             const std::vector<config::SinkSize>& sinks = {}) const;

  /// How many columns leave ample room on every device; at least one. All ranks must call it.
  int columns_that_fit(const CaseSettings& settings, const mesh::MeshPart& part, const dg::Media& media,
                       const dg::Scheme& scheme, const std::vector<config::SinkSize>& sinks) const;

 private:
  [[noreturn]] void refuse(double needed, const std::string& detail,
                           const std::vector<config::Requirements>& features) const;

  parallel::Communicator ranks_, sharers_;  // `sharers_` are the ranks on this rank's device
  bool is_gpu_;
  double own_bytes_, least_bytes_, all_bytes_;
  int devices_;
};

}  // namespace curlew::simulation
