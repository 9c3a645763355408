#include "dg/space/layer_stack.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "parallel/gather.hpp"

namespace curlew::dg {
namespace {

/// A face that must lie within one layer.
struct Sample {
  Bounds bounds;
  Point normal;
  int material;
  bool is_outer;
};

bool is_an_open_side(const mesh::PartElement& element, const mesh::FaceNeighbour& neighbour,
                     const Media& media) {
  return neighbour.kind == mesh::FaceNeighbour::Kind::nothing &&
         (media.material(element.regions).is_pml || media.wall_is(&Boundary::is_open, neighbour));
}

std::vector<Sample> samples_of(const Surface& surface, const Discretisation& space) {
  std::vector<Sample> own;
  const auto add = [&](const mesh::LocalFace& face, mesh::GroupSet regions, bool is_outer) {
    const mesh::Triangle triangle = space.part.triangle(face);
    Sample& sample =
        own.emplace_back(Sample{{}, triangle.normal(), space.media.material_number(regions), is_outer});
    for (const Point& corner : triangle.corners) sample.bounds.include(corner);
  };
  for (const SurfaceFace& each : surface.own_faces()) {
    add(each.face, space.part[each.face.element].regions, false);
    if (space.part.neighbour(each.face).kind != mesh::FaceNeighbour::Kind::nothing) {
      add(each.face, space.part.neighbour(each.face).regions, false);
    }
  }
  const auto is_open = [&](const mesh::PartElement& element, const mesh::FaceNeighbour& neighbour) {
    return is_an_open_side(element, neighbour, space.media);
  };
  for (const mesh::LocalFace& face : faces_where(space.part, is_open)) {
    add(face, space.part[face.element].regions, true);
  }
  return gathered(space.ranks, own);
}

/// The outer walls that close the mesh, other than behind a PML.
std::vector<mesh::Triangle> closed_sides(const Discretisation& space) {
  const auto is_closed = [&](const mesh::PartElement& element, const mesh::FaceNeighbour& neighbour) {
    return neighbour.kind == mesh::FaceNeighbour::Kind::nothing &&
           !is_an_open_side(element, neighbour, space.media);
  };
  const Bounds& bounds = space.part.outline.bounds;
  std::vector<mesh::Triangle> own = space.triangles_where(is_closed);
  std::erase_if(own, [&](const mesh::Triangle& face) {
    const double farthest = std::max(dot(bounds.min, face.normal()), dot(bounds.max, face.normal()));
    return std::abs(dot(face.centre(), face.normal()) - farthest) > 1e-7 * space.scales.metres();
  });
  return gathered(space.ranks, own);
}

struct Layers {
  std::vector<double> interfaces;
  std::vector<Material> materials;
};

/// Empty unless the medium depends on this coordinate alone.
std::optional<Layers> layers_across(int axis, std::vector<Sample> samples, const Discretisation& space) {
  const double slack = 1e-7 * space.scales.metres();
  std::ranges::stable_sort(samples, {},
                           [&](const Sample& each) { return each.bounds.min[axis] + each.bounds.max[axis]; });
  Layers found;
  double top = -Bounds::infinity;
  for (const Sample& sample : samples) {
    Material material = space.media.materials()[sample.material].material;
    material.is_pml = false;
    if (found.materials.empty() || material != found.materials.back()) {
      if (sample.bounds.min[axis] < top - slack) return std::nullopt;
      if (!found.materials.empty()) found.interfaces.push_back(top);
      found.materials.push_back(material);
    }
    if (!found.interfaces.empty() && sample.bounds.max[axis] < found.interfaces.back() + slack) {
      return std::nullopt;
    }
    if (!found.interfaces.empty() && sample.bounds.min[axis] < found.interfaces.back() - slack) {
      return std::nullopt;
    }
    top = std::max(top, sample.bounds.max[axis]);
  }
  return found;
}

Vec3<Complex> complex_of(const Point& real) { return {real.x, real.y, real.z}; }

}  // namespace

LayerStack::LayerStack(const Surface& surface, const Discretisation& space, const std::string& purpose) {
  const std::vector<Sample> samples = samples_of(surface, space);
  const std::vector<mesh::Triangle> closed = closed_sides(space);
  space.ranks.together([&] {
    const auto refuse = [&](const std::string& fault, const std::string& remedy) {
      surface.refuse(fault, purpose, remedy);
    };
    const auto is_in_pml = [&](const Sample& each) {
      return !each.is_outer && space.media.materials()[each.material].material.is_pml;
    };
    for (int axis = 0; axis < 3 && layers_.empty() && std::ranges::none_of(samples, is_in_pml); ++axis) {
      std::optional<Layers> found = layers_across(axis, samples, space);
      if (!found) continue;
      normal_[axis] = 1;
      interfaces_ = std::move(found->interfaces);
      layers_ = std::move(found->materials);
    }
    if (layers_.empty()) {
      refuse("touches two different media, or the PML",
             "Put it clear of the objects and of the PML. It may cross only flat layers across x, y or z "
             "that run to the mesh's sides, as \"endless\" ones do in a model.");
    }
    if (!std::ranges::all_of(layers_, &Material::is_isotropic)) {
      refuse("crosses an anisotropic layer", "Give the layers isotropic media.");
    }
    surface.require_closed(purpose);
    find_ground(surface, closed, 1e-7 * space.scales.metres(), purpose);
  });
}

void LayerStack::find_ground(const Surface& surface, const std::vector<mesh::Triangle>& closed, double slack,
                             const std::string& purpose) {
  const auto is_on_it = [&](const Point& at) {
    return ground_ && std::abs(ground_->place - dot(at, normal_)) < slack;
  };
  for (const Surface::Contact& contact : surface.contacts()) {
    if (!is_ground(contact.normal)) continue;
    if (contact.is_periodic() || (ground_ && !is_on_it(contact.edge.end(0)))) {
      surface.refuse("ends on more than one wall along the layers", purpose,
                     "Leave one side of the layers open.");
    }
    if (contact.boundary != nullptr && contact.boundary->is_symmetry_plane) {
      surface.refuse("ends on a symmetry plane along the layers", purpose,
                     R"(Draw the whole model, or leave out "symmetry" if that wall is a ground.)");
    }
    ground_ = {dot(contact.edge.end(0), normal_), dot(contact.normal, normal_) < 0, contact.is_metal()};
  }
  for (const mesh::Triangle& face : closed) {
    if (!is_ground(face.normal()) || is_on_it(face.centre())) continue;
    surface.refuse(
        fmt::format("does not reach the wall that closes the layers at {} m", format_point(face.centre())),
        purpose, "End the surface on that wall, or make that side open.");
  }
}

int LayerStack::layer_at(const Point& point) const {
  return static_cast<int>(std::ranges::lower_bound(interfaces_, dot(point, normal_)) - interfaces_.begin());
}

bool LayerStack::is_lossless() const { return std::ranges::all_of(layers_, &Material::is_transparent); }

std::optional<std::string> LayerStack::obstacle_to(const Point& direction) const {
  const double rise = dot(direction, normal_);
  if (constexpr double grazing = 1e-6; std::abs(rise) < grazing) return "along the layers";
  if (ground_ && ground_->is_below == (rise > 0)) return "out of the ground";
  if (!(rise > 0 ? layers_.front() : layers_.back()).is_transparent()) {
    return "from a medium with loss or poles";
  }
  return std::nullopt;
}

const Material* LayerStack::medium_before(const Point& direction) const {
  if (obstacle_to(direction)) return nullptr;
  return dot(direction, normal_) > 0 ? &layers_.front() : &layers_.back();
}

LayerStack::Wave::Wave(const LayerStack& stack, double hertz, const Point& direction, const Vec3<Complex>& e)
    : k_(two_pi * hertz / si::c0), direction_(direction), rises_(dot(direction, stack.normal_) > 0) {
  const Material& first = *stack.medium_before(direction);
  const double sign = rises_ ? 1 : -1;
  along_ = sign * stack.normal_;
  tangential_ = 1 / first.speed() * (direction - dot(direction, along_) * along_);
  across_ = cross(along_, norm(tangential_) > 1e-9 ? tangential_ : Point{along_.y, along_.z, along_.x});
  across_ = 1 / norm(across_) * across_;

  const auto count = std::ssize(stack.layers_);
  for (std::int64_t i = 0; i < count; ++i) {
    const Material& medium = stack.layers_[rises_ ? i : count - 1 - i];
    const Complex permittivity = medium.permittivity.mean() + medium.susceptibility(hertz);
    // The trace of loss picks the root that decays, and keeps it off 0 at the critical angle.
    const Complex index = std::sqrt(permittivity * medium.permeability.mean() -
                                    dot(tangential_, tangential_) - Complex(0, 1e-14));
    const double exit = i + 1 < count   ? sign * stack.interfaces_[rises_ ? i : count - 2 - i]
                        : stack.ground_ ? sign * stack.ground_->place
                                        : layers_.back().exit;
    layers_.push_back(
        {permittivity, index, medium.permeability.mean(), i == 0 ? exit : layers_.back().exit, exit});
  }
  const Complex at_entry = std::exp(Complex(0, -k_) * layers_.front().index * layers_.front().entry);
  reflect(stack.ground_ ? std::optional(stack.ground_->is_electric) : std::nullopt,
          {at_entry * dot(e, complex_of(across_)),
           at_entry / first.impedance() * dot(e, complex_of(cross(across_, direction)))});
}

/// From the last layer back, so that no growing exponential is needed.
void LayerStack::Wave::reflect(std::optional<bool> is_electric_ground,
                               const std::array<Complex, 2>& incident) {
  const auto passage = [&](const Layer& layer) {
    return std::exp(Complex(0, -k_) * layer.index * (layer.exit - layer.entry));
  };
  for (const int tm : {0, 1}) {
    const auto admittance = [&](const Layer& layer) {
      return layer.index / (tm == 1 ? layer.permittivity : layer.permeability);
    };
    std::vector<Complex> reflections(layers_.size()), transmissions(layers_.size());
    if (is_electric_ground) reflections.back() = *is_electric_ground == (tm == 1) ? 1 : -1;
    for (std::size_t i = layers_.size() - 1; i-- > 0;) {
      const Complex beyond = reflections[i + 1] * std::pow(passage(layers_[i + 1]), 2);
      const Complex fresnel = (admittance(layers_[i]) - admittance(layers_[i + 1])) /
                              (admittance(layers_[i]) + admittance(layers_[i + 1]));
      reflections[i] = (fresnel + beyond) / (1.0 + fresnel * beyond);
      transmissions[i] = (1.0 + fresnel) / (1.0 + fresnel * beyond);
    }
    Complex forward = incident[tm];
    for (std::size_t i = 0; Layer & layer : layers_) {
      layer.forward[tm] = forward;
      forward *= passage(layer);
      layer.backward[tm] = reflections[i] * forward;
      forward *= transmissions[i++];
    }
  }
}

EH<Complex> LayerStack::Wave::at(const Point& point, int layer) const {
  const Layer& own = layers_[rises_ ? layer : layers_.size() - 1 - layer];
  const double place = dot(point, along_), sideways = dot(point, tangential_);
  const Complex forward = std::exp(Complex(0, -k_) * (own.index * (place - own.entry) + sideways));
  const bool is_one_way = own.backward == std::array<Complex, 2>{};
  const Complex backward =
      is_one_way ? 0 : std::exp(Complex(0, -k_) * (own.index * (own.exit - place) + sideways));
  const Vec3<Complex> across = complex_of(across_), of_sum = complex_of(cross(tangential_, across_)),
                      of_difference = complex_of(cross(along_, across_));
  std::array<Vec3<Complex>, 2> fields,
      turned;  // U across the plane of incidence, and the wave vector times that
  for (const int tm : {0, 1}) {
    const Complex a = own.forward[tm] * forward, b = own.backward[tm] * backward;
    fields[tm] = (a + b) * across;
    turned[tm] = (a + b) * of_sum + own.index * (a - b) * of_difference;
  }
  return {fields[0] - 1.0 / own.permittivity * turned[1],
          fields[1] + Complex(1 / own.permeability) * turned[0]};
}

}  // namespace curlew::dg
