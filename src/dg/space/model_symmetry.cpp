#include "dg/space/model_symmetry.hpp"

#include <fmt/format.h>

#include "parallel/gather.hpp"

namespace curlew::dg {
namespace {

/// No more mirrors than this, through one point, can make a finite model.
constexpr std::size_t most_mirrors = 3;

struct Wall {
  MirrorPlane plane;
  mesh::GroupSet surfaces;
  bool is_curved;
};

class WallList {
 public:
  explicit WallList(const mesh::MeshOutline& mesh) : mesh_(mesh), slack_(1e-6 * mesh.bounds.longest_side()) {}

  const std::vector<Wall>& all() const { return walls_; }
  double slack() const { return slack_; }

  /// Keeps one wall per plane and type, and at most one more than `most_mirrors`, which shows the fault.
  void add(const Wall& wall) {
    const auto is_alike = [&](const Wall& other) {
      return is_one_plane(wall, other) && wall.plane.is_electric == other.plane.is_electric &&
             wall.is_curved == other.is_curved;
    };
    if (walls_.size() <= most_mirrors && std::ranges::none_of(walls_, is_alike)) {
      walls_.push_back(wall);
    }
  }

  void require_flat_walls() const {
    for (const Wall& wall : walls_) {
      if (wall.is_curved || walls_.size() > most_mirrors) {
        refuse(wall.is_curved ? wall : walls_.back(),
               "a mirror plane must be flat, and a model can have three at most.");
      }
      for (const Wall& other : walls_) {
        if (is_one_plane(wall, other) && wall.plane.is_electric != other.plane.is_electric) {
          refuse(wall, R"(one mirror plane cannot be both "pec" and "pmc".)");
        }
      }
    }
  }

  [[noreturn]] void refuse(const Wall& wall, std::string_view rule) const {
    throw InputError(
        Origin{fmt::format("the boundary on surface {}", mesh_.surfaces.describe(wall.surfaces))},
        fmt::format(R"({} Give "symmetry" only to the walls on which the model was cut.)", rule));
  }

 private:
  bool is_one_plane(const Wall& a, const Wall& b) const {
    const Point middle = 0.5 * (mesh_.bounds.min + mesh_.bounds.max);
    return norm(a.plane.kept.normal - b.plane.kept.normal) < 1e-4 &&
           std::abs(a.plane.kept.height_of(middle) - b.plane.kept.height_of(middle)) < 100 * slack_;
  }

  const mesh::MeshOutline& mesh_;
  double slack_;
  std::vector<Wall> walls_;
};

WallList own_walls(const Discretisation& space) {
  WallList walls(space.part.outline);
  const auto is_marked = [&](const mesh::PartElement& /*element*/, const mesh::FaceNeighbour& neighbour) {
    return space.media.wall_is(&Boundary::is_symmetry_plane, neighbour);
  };
  for (const mesh::LocalFace& face : faces_where(space.part, is_marked)) {
    const mesh::Triangle inward = space.part.triangle(face).flipped();
    const HalfSpace kept{inward.normal(), dot(inward.normal(), inward.corners[0])};
    Barycentric middle{1.0 / 3, 1.0 / 3, 1.0 / 3, 1.0 / 3};
    middle[face.face] = 0;
    const mesh::FaceNeighbour& neighbour = space.part.neighbour(face);
    walls.add({{kept, space.media.wall_is(&Boundary::is_conductor, neighbour)},
               neighbour.surfaces,
               std::abs(kept.height_of(space.part.shape(space.part[face.element]).position(middle))) >
                   walls.slack()});
  }
  return walls;
}

/// Counts the images of a point that lies on no mirror, itself included. Stops beyond `most_mirror_images`.
int count_images(const Point& point, const std::vector<MirrorPlane>& mirrors, double slack) {
  std::vector<Point> images{point};
  for (std::size_t next = 0; next < images.size() && std::ssize(images) <= most_mirror_images; ++next) {
    for (const MirrorPlane& mirror : mirrors) {
      const Point image = mirror.kept.image_of(images[next]);
      const auto is_it = [&](const Point& known) { return norm(known - image) < slack; };
      if (std::none_of(images.begin(), images.end(), is_it)) images.push_back(image);
    }
  }
  return static_cast<int>(images.size());
}

}  // namespace

ModelSymmetry symmetry_of(const Discretisation& space) {
  WallList walls(space.part.outline);
  for (const Wall& wall : gathered(space.ranks, own_walls(space).all())) walls.add(wall);
  ModelSymmetry symmetry;
  if (walls.all().empty()) return symmetry;
  for (const Wall& wall : walls.all()) symmetry.mirrors.push_back(wall.plane);

  // The mean of the elements' centroids lies well inside all the mirrors.
  std::array<double, 4> sums{};
  for (const mesh::PartElement& element : space.part.elements) {
    for (int axis = 0; axis < 3; ++axis) sums[axis] += centroid_of(element.corners)[axis];
    ++sums[3];
  }
  space.ranks.sum(sums);
  const Point within = 1 / sums[3] * Point{sums[0], sums[1], sums[2]};

  space.ranks.together([&] {
    walls.require_flat_walls();
    for (const Wall& wall : walls.all()) {
      for (const mesh::PartElement& element : space.part.elements) {
        if (wall.plane.kept.height_of(centroid_of(element.corners)) > 0) continue;
        walls.refuse(wall, "the whole mesh must lie on one side of a mirror plane.");
      }
    }
    symmetry.copies = count_images(within, symmetry.mirrors, 100 * walls.slack());
    if (symmetry.copies > most_mirror_images) {
      walls.refuse(walls.all().back(),
                   "mirror planes must be flat, and meet at 90°, 60°, 45° or the like. Parallel ones would "
                   "make an endless model.");
    }
  });
  return symmetry;
}

}  // namespace curlew::dg
