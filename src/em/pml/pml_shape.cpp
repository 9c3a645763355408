#include "em/pml/pml_shape.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "parallel/gather.hpp"

namespace curlew::em {
namespace {

constexpr double square_within = 1e-4;  // radians

class PmlSurvey {
 public:
  PmlSurvey(const dg::Discretisation& space, Origin origin) : space_(space), origin_(std::move(origin)) {}

  PmlShape run() {
    std::vector<mesh::Triangle> own;
    for (const mesh::LocalFace& face : faces_into_pml(space_.part, space_.media)) {
      own.push_back(space_.part.triangle(face));
    }
    const std::vector<mesh::Triangle> entrances = gathered(space_.ranks, own);
    space_.ranks.together([&] {
      if (entrances.empty()) refuse("no other region borders on this one, so nothing can reach it");
      find_axes(entrances);
      for (const mesh::Triangle& entrance : entrances) add_side_of(entrance);
      for (const mesh::Triangle& entrance : entrances) check_corners_of(entrance);
      check_elements();
    });
    for (PmlShape::Side& side : shape_.sides) measure(side);
    return shape_;
  }

 private:
  [[noreturn]] void refuse(const std::string& reason) const {
    throw InputError(
        origin_,
        fmt::format(
            R"(this cannot be a PML: {}. A PML is made of flat slabs on the sides of one box, )"
            R"(with the edges and corners between them. For another shape, use a boundary of type "absorbing".)",
            reason));
  }

  bool is_pml(const mesh::PartElement& element) const {
    return space_.media.material(element.regions).is_pml;
  }

  static std::optional<int> axis_of(const Point& normal, const Tensor& axes) {
    const Point along = axes * normal;
    for (int axis = 0; axis < 3; ++axis) {
      if (std::hypot(along[(axis + 1) % 3], along[(axis + 2) % 3]) < square_within) return axis;
    }
    return std::nullopt;
  }

  void find_axes(const std::vector<mesh::Triangle>& entrances) {
    const auto is_square = [&](const mesh::Triangle& face) {
      return axis_of(face.normal(), shape_.axes).has_value();
    };
    if (std::ranges::all_of(entrances, is_square)) return;
    const Point first = entrances.front().normal();
    const auto across = std::ranges::find_if(entrances, [&](const mesh::Triangle& face) {
      return std::abs(dot(face.normal(), first)) < square_within;
    });
    const Point third =
        cross(first, across != entrances.end() ? across->normal() : entrances.front().tangents()[0]);
    shape_.axes = {first, 1 / norm(third) * cross(third, first), 1 / norm(third) * third};
  }

  void add_side_of(const mesh::Triangle& entrance) {
    const std::optional<int> axis = axis_of(entrance.normal(), shape_.axes);
    if (!axis) {
      refuse(fmt::format("its inner face is curved or slanted at {} m", format_point(entrance.centre())));
    }
    const Point along = *axis == 0 ? shape_.axes.x : *axis == 1 ? shape_.axes.y : shape_.axes.z;
    const Point outward = dot(along, entrance.normal()) > 0 ? along : Point{} - along;  // avoids -0
    const auto known = std::ranges::find(shape_.sides, outward, &PmlShape::Side::outward);
    if (known == shape_.sides.end()) {
      shape_.sides.push_back({outward, dot(outward, entrance.centre()), 0, *axis});
    } else if (std::abs(known->depth_of(entrance.centre())) > shape_.tolerance) {
      refuse(fmt::format("its inner face has a step at {} m", format_point(entrance.centre())));
    }
  }

  double depth_of(const Point& point) const {
    double deepest = -Bounds::infinity;
    for (const PmlShape::Side& side : shape_.sides) deepest = std::max(deepest, side.depth_of(point));
    return deepest;
  }

  void check_corners_of(const mesh::Triangle& entrance) const {
    for (const Point& corner : entrance.corners) {
      if (depth_of(corner) <= shape_.tolerance) continue;
      refuse(fmt::format("at {} m another region lies beside it, where it would have to go on",
                         format_point(corner)));
    }
  }

  void check_elements() const {
    for (const mesh::PartElement& element : space_.part.elements) {
      if (!is_pml(element)) continue;
      if (depth_of(centroid_of(element.corners)) <= 0) {
        refuse(fmt::format("its element {} at {} m is inside the box", element.tag.value(),
                           format_point(centroid_of(element.corners))));
      }
      const Tensor& axes = shape_.axes;
      const dg::Material& material = space_.media.material(element.regions);
      for (const dg::RelativeConstant* constant : {&material.permittivity, &material.permeability}) {
        const Tensor turned = axes * constant->tensor() * transposed(axes);
        if (std::abs(turned.x.y) + std::abs(turned.x.z) + std::abs(turned.y.z) <
            square_within * constant->most()) {
          continue;
        }
        throw InputError(space_.media.materials()[space_.media.material_number(element.regions)].origin,
                         "a PML is unstable in a crystal whose axes are not those of the PML. End the "
                         "crystal before it.");
      }
    }
  }

  /// Measures a side's thickness to the nearest part of the backing wall, which need not be flat.
  void measure(PmlShape::Side& side) const {
    double nearest = Bounds::infinity;
    double farthest = 0;
    const auto is_backing = [&](const mesh::PartElement& element, const mesh::FaceNeighbour& neighbour) {
      return is_pml(element) && neighbour.kind == mesh::FaceNeighbour::Kind::nothing;
    };
    for (const mesh::Triangle& back : space_.triangles_where(is_backing)) {
      const double depth = side.depth_of(back.centre());
      constexpr double facing = 0.8;
      if (depth <= shape_.tolerance || dot(back.normal(), side.outward) < facing) continue;
      nearest = std::min(nearest, depth);
      farthest = std::max(farthest, depth);
    }
    side.thickness = -space_.ranks.max(-nearest);
    farthest = space_.ranks.max(farthest);
    space_.ranks.together([&] {
      if (farthest == 0) {
        refuse(fmt::format("no outer wall lies behind it towards {}", format_point(side.outward)));
      }
      if (side.thickness > farthest / 2) return;
      refuse(fmt::format("towards {} it is {} thick in one place, and only {} in another",
                         format_point(side.outward), format_quantity(farthest, "m"),
                         format_quantity(side.thickness, "m")));
    });
  }

  const dg::Discretisation& space_;
  Origin origin_;
  PmlShape shape_{Tensor::identity(), {}, 1e-5 * space_.scales.metres()};
};

}  // namespace

void align_thickening_with_pml(const dg::Discretisation& space, mesh::MeshPart& part) {
  const std::optional<PmlShape> shape = find_pml_shape(space);
  if (!shape) return;
  for (mesh::PartElement& element : part.elements) {
    for (const PmlShape::Side& side : shape->sides) {
      const auto is_within = [&](const Point& corner) { return side.depth_of(corner) > shape->tolerance; };
      if (std::ranges::none_of(element.corners, is_within)) continue;
      element.factors.thicken(element.factors.thickening().across(side.outward));
    }
  }
}

std::vector<mesh::LocalFace> faces_into_pml(const mesh::MeshPart& part, const dg::Media& media) {
  return faces_where(part, [&](const mesh::PartElement& element, const mesh::FaceNeighbour& neighbour) {
    return !media.material(element.regions).is_pml && media.wall(neighbour) == nullptr &&
           media.material(neighbour.regions).is_pml;
  });
}

std::optional<PmlShape> find_pml_shape(const dg::Discretisation& space) {
  const std::vector<std::int64_t>& counts = space.part.outline.elements_in_set;
  for (int set = 0; set < std::ssize(counts); ++set) {
    const dg::MaterialSettings& settings =
        space.media.materials()[space.media.material_number(mesh::GroupSet{set})];
    if (counts[set] > 0 && settings.material.is_pml) return PmlSurvey(space, settings.origin).run();
  }
  return std::nullopt;
}

}  // namespace curlew::em
