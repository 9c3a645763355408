#pragma once

#include "physics/port_circuit.hpp"

#include "maxwell/discretisation.hpp"
#include "maxwell/term.hpp"

namespace curlew {

/// The nodes of faces that carry a surface current, for PortGhosts. The main kernel sees a perfect conductor
/// on each side of such a face, with the tangential E that the currents and the waves from both sides leave.
template <class T>
struct SheetNodes {
  std::vector<PortNode<T>> nodes;
  std::vector<Tensor> weights;   ///< each node's response, times the area of its face
  std::vector<GhostFace> faces;  ///< both sides of an interior one

  /// The sheet's conductance per square is relative to that of vacuum. Both sides must be on this rank.
  void add(const LocalFace& face, double conductance, const Discretisation& space);
};

}  // namespace curlew
