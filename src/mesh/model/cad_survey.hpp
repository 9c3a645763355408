#pragma once

#include "mesh/model/polyhedron.hpp"
#include "mesh/shapes/model_settings.hpp"

namespace curlew::mesh::model {

/// What a part's file holds.
struct CadSurvey {
  Bounds bounds;                         ///< in metres, with the part's offset
  std::vector<std::string> solid_names;  ///< in Gmsh's order; some may be empty
  double sewing = 0;   ///< if it has loose faces, the widest gap that is closed between them, in metres
  double seconds = 0;  ///< that Gmsh took for a rough mesh, which measures the part and the machine alike
  std::optional<Polyhedron> facets;  ///< of an STL file, in metres and with the offset
};

/// Has Gmsh read the file. Throws an InputError unless it has closed solids for a solid, or faces for a
/// sheet.
CadSurvey survey_file(const Part& part);

/// The lines that set how Gmsh imports the next file, into a script with this unit.
std::string import_options(const Part& part, double sewing, double script_unit);

}  // namespace curlew::mesh::model
