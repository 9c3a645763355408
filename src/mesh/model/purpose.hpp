#pragma once

#include <map>
#include <set>

#include "core/group_name.hpp"
#include "core/text.hpp"
#include "core/vec3.hpp"

namespace curlew::mesh::model {

/// Names of parts, which match in any letter case.
class NameSet {
 public:
  void add(const std::string& name) { names_.insert(lower_case(name)); }
  bool has(const std::string& name) const { return names_.contains(lower_case(name)); }

 private:
  std::set<std::string> names_;
};

/// What the rest of a case asks of its model. Lengths are in metres.
struct Purpose {
  NameSet surfaces;  ///< all that it uses
  NameSet walls;     ///< those that are metal or magnetic
  NameSet foils;     ///< those of the walls that are thin enough to let a little through
  NameSet ports;     ///< those that are ports
  NameSet regions;   ///< those that have a material of their own
  bool has_materials = false;
  bool has_incident_wave = false;  ///< which may light endless layers
  std::vector<std::array<GroupName, 2>> periodic_pairs;
  std::vector<Point> sources, probes;
  std::vector<std::array<Point, 2>> lines;  ///< along which results integrate the fields

  /// The wavelengths in the background at the ends of the band. Without a band, both are infinite.
  double shortest_wavelength = INFINITY, longest_wavelength = INFINITY;
  std::map<std::string, double>
      wavelengths;  ///< the shortest in each of `regions`, by its name in lower case
  double accuracy = 0;
  double elements_per_wavelength = 0;  ///< in the first mesh
};

}  // namespace curlew::mesh::model
