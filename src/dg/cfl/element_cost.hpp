#pragma once

#include "dg/space/discretisation.hpp"

namespace curlew::dg {

/// What an element's cost depends on, besides its material.
struct ElementKind {
  bool is_curved = false;
  bool is_corrected = false;  ///< by the edge correction, which makes it anisotropic

  static ElementKind of(const mesh::PartElement& element) {
    return {element.curved_shape >= 0, !element.factors.are_one()};
  }
  static ElementKind of(mesh::GlobalElement element, const mesh::Mesh& mesh) {
    return {mesh[element].curved_shape >= 0, mesh.corrected.contains(element)};
  }
};

/// The time to update an element on a GPU, relative to an affine, isotropic, lossless one.
double element_cost(const Material& material, ElementKind kind, int order);

/// Its sum over this rank's elements.
double cost_of_part(const Discretisation& space);
/// Its mean over the whole mesh. All ranks must call it.
double mean_element_cost(const Discretisation& space);

/// The device memory of an element's fields, geometry and terms.
double element_bytes(const Material& material, ElementKind kind, const Scheme& scheme);

}  // namespace curlew::dg
