#pragma once

#include <optional>
#include <set>
#include <vector>

#include "maxwell/discretisation.hpp"
#include "mesh/sheet.hpp"

namespace curlew {

/// A face of a surface, from the element on one side of it.
struct SurfaceFace {
  LocalFace face;
  bool faces_out;  ///< whether the surface's normal leaves that element
};

/// A flat wall that stands for the image of all that is before it.
struct Mirror {
  Point normal;   ///< into the wall
  double offset;  ///< of the wall along the normal, in metres
  bool is_electric;

  Point reflected_vector(const Point& vector) const { return vector - 2 * dot(normal, vector) * normal; }
  Point reflected_point(const Point& point) const { return reflected_vector(point) + 2 * offset * normal; }
};

/// A named surface with an outside, of which every rank knows the whole. Its faces must be bonded across. Any
/// on outer pec or pmc walls are left out, since nothing passes there.
class Surface {
 public:
  /// Where a wall, a periodic boundary or another port has one of its edges.
  struct Contact {
    EdgeKey edge;
    GroupSet surfaces;
    Point normal;
    const Boundary* boundary = nullptr;  ///< null for a port

    bool is_metal() const { return boundary != nullptr && boundary->is_conductor; }
    bool is_magnetic() const { return boundary != nullptr && boundary->is_magnetic; }
    bool is_periodic() const { return boundary != nullptr && boundary->is_periodic(); }
  };

  /// All ranks must call it. Throws an InputError if there is no such surface, or it has no two sides. See
  /// Sheet for `if_flat`; on outer faces alone, the normal leaves the mesh.
  Surface(const std::vector<GroupName>& names, const Discretisation& space,
          const std::optional<Point>& if_flat = {});
  Surface(const GroupName& name, const Discretisation& space, const std::optional<Point>& if_flat = {})
      : Surface(std::vector{name}, space, if_flat) {}

  const Origin& origin() const { return origin_; }
  const Sheet& sheet() const { return *sheet_; }
  const std::vector<Contact>& contacts() const { return contacts_; }
  /// Its edges on pec and impedance walls, and those on pmc walls alone.
  std::set<EdgeKey> metal_edges() const;
  std::set<EdgeKey> magnetic_edges() const;
  bool is_same_as(const Surface& other) const { return sets_ == other.sets_; }
  bool has_outer_faces() const { return outer_count_ > 0; }
  bool has_interior_faces() const { return outer_count_ < std::ssize(sheet().triangles()); }
  /// Whether any face has a boundary or a port of its own.
  bool has_walls() const { return has_walls_; }

  /// This rank's faces, in the order of the whole mesh, each from outside if it has an element there.
  const std::vector<SurfaceFace>& own_faces() const { return own_faces_; }

  /// The medium beside its faces, if there is only one.
  const std::optional<Material>& medium() const { return medium_; }

  /// Throws an InputError unless it has one transparent medium all round, and each piece is closed, by itself
  /// or by walls. `purpose` ends "… so it cannot".
  void require_closed_in_one_medium(const std::string& purpose) const;

  /// Whether each piece is closed, by itself or by walls.
  bool is_closed() const { return !open_edge(); }

  /// The walls that close it. Throws an InputError unless they are up to three planes at right angles.
  std::vector<Mirror> mirrors() const;

 private:
  void find_contacts(const Discretisation& space);
  std::optional<EdgeKey> open_edge() const;

  Origin origin_;
  std::vector<bool> sets_;
  std::optional<Sheet> sheet_;
  std::vector<SurfaceFace> own_faces_;
  std::vector<Contact> contacts_;
  std::optional<Material> medium_;
  std::int64_t outer_count_ = 0;
  bool has_walls_ = false;
};

}  // namespace curlew
