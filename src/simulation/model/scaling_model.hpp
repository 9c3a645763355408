// A model of the time of a step on many ranks; docs/large-runs.md derives it.
#pragma once

#include "device/device.hpp"
#include "dg/space/scheme.hpp"
#include "mesh/topology/mesh.hpp"

namespace curlew::simulation {

inline constexpr int usual_gpus_per_node = 4;

/// One rank's work in one stage.
struct StageLoad {
  double elements;
  double node_faces = 0, network_faces = 0;  ///< shared with ranks on the same node, and with the others
};

class ScalingModel {
 public:
  /// `element_cost` is the mean of the mesh's, relative to a plain element.
  ScalingModel(device::Backend backend, const dg::Scheme& scheme, int ranks_per_node,
               double element_cost = 1);

  double stage_seconds(const StageLoad& load) const;
  /// One stage of the coarsest level, with all that the finer ones do in its time, on a typical partition.
  double step_seconds(const mesh::MeshOutline& mesh, int ranks, int columns) const;

 private:
  struct Link {
    double latency, face_seconds;

    double seconds(double faces) const { return faces > 0 ? latency + faces * face_seconds : 0; }
  };

  StageLoad typical_load(double elements, int ranks, int columns) const;

  int ranks_per_node_;
  double launch_seconds_, element_seconds_;
  double packing_seconds_;  // what a shared face takes from the kernel
  Link node_, network_;
};

}  // namespace curlew::simulation
