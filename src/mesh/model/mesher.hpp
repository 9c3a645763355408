#pragma once

#include "core/formula.hpp"
#include "core/log.hpp"
#include "mesh/model/physical_groups.hpp"
#include "mesh/model/size_field.hpp"
#include "mesh/read/mesh_settings.hpp"

namespace curlew::mesh::model {

/// A mesh that curlew has had Gmsh make, with all that it takes to make it again.
struct MadeMesh {
  // The files' names among the results.
  static constexpr const char *script_name = "model.geo", *sizes_name = "model_sizes.pos",
                              *mesh_name = "model.msh";

  std::string script, sizes, content;
  double unit = 1;   ///< of its coordinates, in metres
  GroupNames names;  ///< if empty, those in the content hold

  Mesh load(Log& log) const;
  void save(const std::filesystem::path& folder) const;
};

/// Meshes one geometry, at first and then with finer sizes. For one rank only.
class Mesher {
 public:
  /// Each throws an InputError for a flaw of the geometry.
  Mesher(const ModelSettings& model, const Purpose& purpose, Log& log);
  /// For a user's .geo model, whose own sizes give the first mesh.
  Mesher(const MeshFile& geo_model, const Origin& origin);

  /// Each meshes again where Gmsh leaves a sliver or a folded element.
  MadeMesh first_mesh() const { return mesh_with(first_sizes_, first_count_); }
  MadeMesh mesh_with(const SizeField& sizes, double expected_elements) const;

 private:
  GeoScript script_{1};
  SizeField first_sizes_;
  double first_count_ = 0;
  double patience_for_files_ = 0;
  GroupNames names_;
  int geometry_order_;
  bool is_a_users_ = false;
  Origin origin_;
};

}  // namespace curlew::mesh::model
