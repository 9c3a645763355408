#pragma once

#include "dg/operator/term.hpp"
#include "dg/space/discretisation.hpp"
#include "em/ports/port_circuit.hpp"

namespace curlew::em {

/// The nodes of faces that carry a surface current. The main kernel treats each side as a PEC
/// with a prescribed tangential E, which follows from the currents and the waves arriving from both sides.
template <class T>
struct SheetNodes {
  std::vector<PortNode<T>> nodes;
  std::vector<Tensor> weights;       ///< each node's response, times the area of its face
  std::vector<dg::GhostFace> faces;  ///< an interior face appears once for each side

  /// `conductance` is per square, in units of 1 / Z0. Both sides of the face must be on this rank.
  void add(const mesh::LocalFace& face, double conductance, const dg::Discretisation& space);
};

}  // namespace curlew::em
