#pragma once

#include <vector>

#include "mesh/topology/mesh.hpp"

namespace curlew::mesh {

struct RegionSurvey {
  Group group;
  std::int64_t elements = 0;
  double volume = 0;
};

struct SurfaceSurvey {
  Group group;
  FaceCounts faces;
};

struct ElementSurvey {
  ElementTag tag;
  Point position;
  double inradius;
  double quality;  ///< inradius / longest edge, scaled to 1 for a regular tetrahedron
};

/// What a mesh holds, in metres. Volumes follow the curved shapes.
struct MeshSurvey {
  std::string source;
  std::int64_t elements = 0;
  std::int64_t curved_elements = 0;
  std::int64_t left_handed_elements = 0;
  std::int64_t outer_faces = 0;
  std::int64_t outer_faces_on_no_surface = 0;
  double volume = 0;
  Bounds bounds;
  std::vector<RegionSurvey> regions;
  std::vector<SurfaceSurvey> surfaces;
  double median_inradius = 0;
  /// The few worst elements, worst first.
  std::vector<ElementSurvey> smallest, flattest;
};

MeshSurvey survey(const Mesh& mesh);

}  // namespace curlew::mesh
