#pragma once

#include <optional>
#include <set>
#include <vector>

#include "dg/space/discretisation.hpp"
#include "mesh/topology/sheet.hpp"

namespace curlew::dg {

/// A face of a surface, from the element on one side of it.
struct SurfaceFace {
  mesh::LocalFace face;
  bool faces_out;  ///< whether the surface's normal leaves that element
};

/// A PEC or PMC symmetry plane, for image theory.
struct Mirror {
  Point normal;   ///< into the wall
  double offset;  ///< of the wall along the normal, in metres
  bool is_electric;
  bool is_symmetry_plane = false;  ///< whether the case says that the model goes on beyond it

  Point reflected_vector(const Point& vector) const { return vector - 2 * dot(normal, vector) * normal; }
  Point reflected_point(const Point& point) const { return reflected_vector(point) + 2 * offset * normal; }
};

/// A named, oriented surface whose whole geometry every rank knows. A partition constraint must keep both
/// sides of each face on one rank. Faces on outer PEC or PMC walls are left out, since no power crosses them.
class Surface {
 public:
  /// An edge of the surface that lies on a wall, a periodic boundary or another port.
  struct Contact {
    mesh::EdgeKey edge;
    mesh::GroupSet surfaces;
    Point normal;
    const Boundary* boundary = nullptr;  ///< null for a port

    bool is_metal() const { return boundary != nullptr && boundary->is_conductor; }
    bool is_magnetic() const { return boundary != nullptr && boundary->is_magnetic; }
    bool is_periodic() const { return boundary != nullptr && boundary->is_periodic(); }
  };

  /// All ranks must call it. Throws an InputError if there is no such surface, or it is not orientable. See
  /// Sheet for `if_flat`. If all faces are outer ones, the normal points out of the mesh.
  Surface(const std::vector<GroupName>& names, const Discretisation& space,
          const std::optional<Point>& if_flat = {});
  Surface(const GroupName& name, const Discretisation& space, const std::optional<Point>& if_flat = {})
      : Surface(std::vector{name}, space, if_flat) {}

  const Origin& origin() const { return origin_; }
  const mesh::Sheet& sheet() const { return *sheet_; }
  const std::vector<Contact>& contacts() const { return contacts_; }
  /// The surface's edges on PEC and impedance walls, and its edges that are only on PMC walls.
  std::set<mesh::EdgeKey> metal_edges() const { return edges_where(&Contact::is_metal); }
  std::set<mesh::EdgeKey> magnetic_edges() const;
  bool is_same_as(const Surface& other) const { return sets_ == other.sets_; }
  bool has_outer_faces() const { return outer_count_ > 0; }
  bool has_interior_faces() const { return outer_count_ < std::ssize(sheet().triangles()); }
  /// Whether any face has a boundary or a port of its own.
  bool has_walls() const { return has_walls_; }

  /// This rank's faces in global order, each seen from the outside element if there is one.
  const std::vector<SurfaceFace>& own_faces() const { return own_faces_; }

  /// The medium beside its faces, if there is only one.
  const std::optional<Material>& medium() const { return medium_; }

  /// Throws an InputError unless the surface lies in one transparent medium, and each piece is closed, by
  /// itself or by walls. `purpose` completes the message "… so it cannot".
  void require_closed_in_one_medium(const std::string& purpose) const;

  /// Throws an InputError: "this surface `fault`, so it cannot `purpose`. `remedy`"
  [[noreturn]] void refuse(const std::string& fault, const std::string& purpose,
                           const std::string& remedy) const;
  /// Throws an InputError unless each piece is closed.
  void require_closed(const std::string& purpose) const;

  /// Whether each piece is closed, by itself or by walls.
  bool is_closed() const { return !open_edge(); }

  /// The walls that close it. Throws an InputError unless they are up to three planes at right angles.
  std::vector<Mirror> mirrors() const;

 private:
  void find_contacts(const Discretisation& space);
  std::set<mesh::EdgeKey> edges_where(const std::function<bool(const Contact&)>& question) const;
  std::optional<mesh::EdgeKey> open_edge() const;

  Origin origin_;
  std::vector<bool> sets_;
  std::optional<mesh::Sheet> sheet_;
  std::vector<SurfaceFace> own_faces_;
  std::vector<Contact> contacts_;
  std::optional<Material> medium_;
  std::int64_t outer_count_ = 0;
  bool has_walls_ = false;
};

}  // namespace curlew::dg
