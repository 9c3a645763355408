#pragma once

#include <set>

#include "mesh/model/ownership.hpp"
#include "mesh/model/surroundings.hpp"

namespace curlew::mesh::model {

/// A model's parts and surroundings, joined so that they share their faces.
struct Assembly {
  /// Runs Gmsh. Throws an InputError that names the part and the place of any flaw.
  Assembly(const ModelSettings& model, const Purpose& purpose);

  std::vector<Piece> pieces;
  Surroundings surroundings;
  GeoScript script;  ///< which draws and joins them
  /// A quadratic mesh of all, even of what will be cut out. It follows the curvature, and grows away from
  /// there.
  EntityMesh survey;
  std::optional<Ownership> ownership;

  /// What the parts' files add to the time after which Gmsh is taken to hang. Free-form faces are slow to
  /// mesh.
  double patience_for_files() const;

 private:
  void join(bool turns_spheres);
  void take_survey(const ModelSettings& model);
};

}  // namespace curlew::mesh::model
