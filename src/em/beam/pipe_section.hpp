#pragma once

#include <deque>

#include "core/box_tree.hpp"
#include "dg/space/model_symmetry.hpp"
#include "em/beam/bunch_field.hpp"
#include "em/potentials/surface_laplacian.hpp"

namespace curlew::em {

/// The cross-section in which the mesh meets the continuation of a beam pipe. Every rank knows all of it.
class PipeSection : Immovable {
 public:
  enum class End { entrance, exit };

  /// One of this rank's faces in the section.
  struct OwnFace {
    mesh::LocalFace face;
    int number;  ///< in the section
  };

  /// All ranks must call it. Throws an InputError that cites `origin` unless the mesh has that end.
  PipeSection(End end, const dg::Discretisation& space, std::vector<MirrorPlane> mirrors,
              const Origin& origin);

  double z() const { return faces_.front().corner(0).z; }
  /// The centroid of the whole section, with its mirror images.
  const Point& centre() const { return centre_; }
  /// The least and the largest distance across z from a point to the pipe's wall.
  std::pair<double, double> distances_from(const Point& point) const;

  /// Whether a point lies on the pipe's wall, as far as the section's mesh can tell.
  bool has_on_its_wall(const Point& point) const;

  /// Those of the elements before the section, towards -z.
  const std::vector<OwnFace>& own_faces() const { return own_faces_; }
  const dg::FaceShape& shape(int number) const { return faces_[number]; }

  /// Finds the field of the wall's charges, which joins the bunch's own in an endless pipe.
  void find_image_field(const BunchField& field);
  /// Here and below, a point's z does not count. It must lie in the pipe, or next to it.
  std::vector<Potential> image_at(const Point& point) const;

  /// The strength is 1. A point outside the pipe gets a negative coordinate.
  SurfaceLaplacian::Load locate(const Point& point) const;
  /// The potential of such points in the grounded pipe, as its gradient.
  std::function<Point(int face, const element::FacePoint&)> green(
      const std::vector<SurfaceLaplacian::Load>& loads) const;

 private:
  struct WallEdge {
    int face, from;  ///< it runs from that corner to the next
    mesh::EdgeKey chord;
    double bulge, tolerance;
  };

  Point point_on(const WallEdge& edge, double share) const;
  void find_walls(double tolerance);
  void find_centre(int order);

  std::vector<MirrorPlane> mirrors_;
  std::deque<element::CurvedShape> curved_;
  std::vector<dg::FaceShape> faces_;
  std::vector<OwnFace> own_faces_;
  BoxTree tree_;
  std::vector<WallEdge> walls_;
  std::set<mesh::EdgeKey> grounded_;  // the walls, and the electric mirrors
  Point centre_{};
  std::optional<SurfaceLaplacian> laplacian_;
  std::vector<SurfaceLaplacian::Function> images_;
};

}  // namespace curlew::em
