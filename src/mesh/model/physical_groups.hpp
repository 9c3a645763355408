#pragma once

#include "mesh/model/assembly.hpp"

namespace curlew::mesh::model {

/// The names of a mesh's groups, which are numbered from 1.
struct GroupNames {
  std::vector<std::string> regions, surfaces;
};

/// Decides what the field fills, and gives the case's names to an assembly's volumes and surfaces.
class PhysicalGroups {
 public:
  /// Throws an InputError for a part that the case uses and that is left without a place. The arguments must
  /// outlive it.
  PhysicalGroups(const Assembly& assembly, const ModelSettings& model, const Purpose& purpose);

  /// Removes what is cut out, defines the groups, and ties the meshes of periodic pairs.
  void write(GeoScript& script) const;
  GroupNames names() const;
  /// The solids that are cut out.
  const std::set<std::string>& metal() const { return metal_; }

  /// The survey's cells within the field, and on its faces.
  const EntityMesh& field() const { return field_; }
  /// The volumes of the field beside a surface. An outer face has one, and a face within a volume has it
  /// twice.
  const std::vector<int>& beside(int surface) const { return beside_.at(surface); }
  /// Outer faces count as walls, as they are by default.
  bool is_wall(int surface) const { return beside(surface).size() == 1 || walls_.contains(surface); }
  /// The shortest in a volume, if it has a medium of its own.
  std::optional<double> wavelength_in(int volume) const;

 private:
  struct Group {
    std::string name;
    std::set<int> entities;
  };

  static void add(const std::string& name, int entity, std::vector<Group>& groups);
  /// That of its solid, and then that of its body in the solid's file.
  std::vector<std::string> names_of(int volume) const;
  void cut_out();
  void keep_as_cavities(const std::set<int>& walled);
  void refuse_source_in_metal(const Point& source, const std::set<int>& walled) const;
  void find_faces();
  void name_regions();
  void name_surfaces();
  void name_sides();
  void name_skins();
  void refuse_idle_parts() const;
  void tie(const std::array<GroupName, 2>& pair, GeoScript& script) const;

  const Assembly& assembly_;
  const ModelSettings& model_;
  const Purpose& purpose_;
  const Ownership& owners_ = *assembly_.ownership;
  std::set<int> kept_, walls_;
  std::set<std::string> metal_;
  EntityMesh field_;
  std::map<int, std::vector<int>> beside_, all_beside_;
  std::vector<Group> regions_, surfaces_;
};

}  // namespace curlew::mesh::model
