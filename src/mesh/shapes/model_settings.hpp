// A model: shapes and CAD files, from which curlew makes its own mesh. Lengths are in metres.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/bounds.hpp"
#include "io/files/files.hpp"

namespace curlew::mesh::model {

/// The sides of a box. Side 2 a is the lower one along axis a, and side 2 a + 1 the upper.
inline const std::vector<std::string> side_names{"xmin", "xmax", "ymin", "ymax", "zmin", "zmax"};
inline constexpr int side_count = 6;
using Sides = std::array<bool, side_count>;

inline double& position_of(int side, Bounds& box) { return (side % 2 == 0 ? box.min : box.max)[side / 2]; }
inline double position_of(int side, const Bounds& box) {
  return (side % 2 == 0 ? box.min : box.max)[side / 2];
}
inline double outward_sign(int side) { return side % 2 == 0 ? -1 : 1; }

// The groups that `open` adds.
inline constexpr const char *background_name = "background", *pml_name = "pml", *huygens_name = "huygens";
/// The region of an endless solid within the PML.
inline std::string name_in_pml(const std::string& solid) { return solid + " in the pml"; }

/// A closed, flat curve.
struct Outline {
  std::vector<Point> points;
  std::vector<bool> is_on_arc;  ///< whether a circular arc runs through this point, between its neighbours
};

/// A box, or a rectangle if it is flat along one axis.
struct Block {
  Bounds bounds;
};
struct Cylinder {
  Point base, axis;
  double radius;
};
struct Sphere {
  Point centre;
  double radius;
};
struct Disk {
  Point centre, normal;
  double radius;
};
struct Extrusion {
  Outline outline;
  Point along;
};
struct Revolution {
  Outline outline;
  Point base, axis;
};
struct CadFile {
  enum class Format { step, iges, brep, stl };

  io::InputFile file;
  Format format;
  double unit;  ///< of the coordinates that Gmsh gives
  Point offset;
};
using Shape = std::variant<Block, Cylinder, Sphere, Disk, Outline, Extrusion, Revolution, CadFile>;

struct Part {
  std::string name;
  Origin origin;
  bool is_solid;  ///< or else a sheet
  Shape shape;
  Sides endless{};                  ///< the sides through which a Block goes on
  std::optional<double> mesh_size;  ///< of a solid's largest elements
};

struct NamedFace {
  std::string name;
  Point at;
  Origin origin;
};

struct ModelSettings {
  std::vector<Part> parts;  ///< a later one wins where they overlap
  std::vector<NamedFace> faces;
  Sides open{};
  std::array<std::optional<double>, side_count> sides;  ///< where closed sides lie, if the case says
  double length_unit;
  Origin origin;

  bool is_open() const { return open != Sides{}; }
};

}  // namespace curlew::mesh::model
