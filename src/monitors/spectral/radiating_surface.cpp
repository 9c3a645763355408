#include "monitors/spectral/radiating_surface.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"

namespace curlew::monitors {
namespace {

bool encloses(const mesh::Sheet& sheet, const std::vector<dg::Mirror>& mirrors, const Point& point) {
  std::vector<Point> images{point};
  for (const dg::Mirror& mirror : mirrors) {
    for (const Point& image : std::vector(images)) images.push_back(mirror.reflected_point(image));
  }
  double winding = 0;
  for (const Point& image : images) winding += sheet.winding_about(image);
  return winding > 0.5;
}

/// Tests points just inside the TF/SF surface `lit`, which works even where the two surfaces share faces.
bool holds_total_field(const mesh::Sheet& sheet, const std::vector<dg::Mirror>& mirrors,
                       const mesh::Sheet& lit) {
  constexpr std::size_t most_tried = 200;
  const std::vector<mesh::Triangle>& triangles = lit.triangles();
  for (std::size_t i = 0; i < triangles.size(); i += 1 + triangles.size() / most_tried) {
    const Point inside =
        triangles[i].centre() - 1e-3 * std::sqrt(triangles[i].area()) * triangles[i].normal();
    if (!encloses(sheet, mirrors, inside)) return false;
  }
  return true;
}

/// Finds a point outside the sheet among a sample of `points`, trying those beyond its bounding box first.
std::optional<Point> one_outside(const mesh::Sheet& sheet, const std::vector<dg::Mirror>& mirrors,
                                 std::vector<Point> points) {
  constexpr std::size_t most_tried = 200;
  std::stable_partition(points.begin(), points.end(),
                        [&](const Point& at) { return !sheet.bounds().contains(at); });
  for (std::size_t i = 0; i < points.size(); i += 1 + points.size() / most_tried) {
    if (!encloses(sheet, mirrors, points[i])) return points[i];
  }
  return std::nullopt;
}

/// The centroids of the elements beside walls, except mirrors, absorbing walls and the PML's backing.
std::vector<Point> beside_walls(const std::vector<dg::Mirror>& mirrors, const dg::Discretisation& space) {
  std::vector<Point> points;
  for (const mesh::LocalFace& face :
       faces_where(space.part, [&](const mesh::PartElement&element, const mesh::FaceNeighbour&neighbour) {
         return space.media.wall(neighbour) != nullptr &&
                !space.media.wall_is(&dg::Boundary::is_open, neighbour) &&
                space.media.material(element.regions).is_physical();
       })) {
    const Point centre = space.part.triangle(face).centre();
    const auto holds_it = [&](const dg::Mirror& mirror) {
      return std::abs(dot(mirror.normal, centre) - mirror.offset) < 1e-4 * space.scales.metres();
    };
    if (std::none_of(mirrors.begin(), mirrors.end(), holds_it)) {
      points.push_back(centroid_of(space.part[face.element].corners));
    }
  }
  return points;
}

std::optional<std::string> find_stray(const dg::Surface& surface, const std::vector<dg::Mirror>& mirrors,
                                      const dg::Discretisation& space, const em::Excitations& excitations) {
  std::vector<Point> media;
  for (const mesh::PartElement& element : space.part.elements) {
    const dg::Material& material = space.media.material(element.regions);
    const Point centre = centroid_of(element.corners);
    const dg::LayerStack* const layers = excitations.tfsf ? excitations.tfsf->layers() : nullptr;
    if (material.is_physical() &&
        material != (layers != nullptr ? layers->material_at(centre) : surface.medium())) {
      media.push_back(centre);
    }
  }
  std::vector<Point> sources;
  for (const int element : excitations.driven_elements) {
    if (!excitations.tfsf) sources.push_back(centroid_of(space.part.elements[element].corners));
  }
  const std::vector<std::pair<std::string, std::vector<Point>>> kinds{
      {"a source or port", sources}, {"another medium", media}, {"a wall", beside_walls(mirrors, space)}};
  for (const auto& [what, points] : kinds) {
    if (const auto at = one_outside(surface.sheet(), mirrors, points)) {
      return fmt::format("{} near {} m", what, format_point(*at));
    }
  }
  return std::nullopt;
}

}  // namespace

RadiatingSurface::RadiatingSurface(const GroupName& name, const dg::Discretisation& space,
                                   const em::Excitations& excitations)
    : surface_(name, space), layers_(excitations.tfsf ? excitations.tfsf->layers() : nullptr) {
  const std::string purpose = "give a far field";
  if (layers_ != nullptr) static_cast<void>(dg::LayerStack(surface_, space, purpose));  // which checks it
  space.ranks.together([&] {
    if (layers_ == nullptr) surface_.require_closed_in_one_medium(purpose);
    medium_ = layers_ != nullptr ? excitations.tfsf->background() : surface_.medium().value();
    mirrors_ = surface_.mirrors();
    if (!excitations.tfsf ||
        holds_total_field(surface_.sheet(), mirrors_, excitations.tfsf->surface().sheet())) {
      return;
    }
    throw InputError(name.origin,
                     "this surface is not all in the scattered field. Name the plane wave's own surface, or "
                     "one around it.");
  });
  stray_ = space.ranks.first_of(find_stray(surface_, mirrors_, space, excitations));
  std::erase_if(mirrors_, [&](const dg::Mirror& each) {
    return layers_ != nullptr && layers_->is_ground(each.normal);
  });
}

void RadiatingSurface::point_out_strays(const std::string& monitor, Log& log) const {
  if (!stray_) return;
  log.warn(
      fmt::format("monitor \"{}\": {} lies outside its surface, so its results are not those of the model. "
                  "Enclose everything, or end the surface on a flat ground.",
                  monitor, *stray_));
}

std::vector<double> RadiatingSurface::powers_of_echo(double area, const em::Excitations& excitations,
                                                     const std::vector<double>& hertz) const {
  std::vector<double> watts(hertz.size());
  std::ranges::transform(hertz, watts.begin(), [&](double frequency) {
    return excitations.tfsf.value().intensity() * std::sqrt(2 * two_pi * std::max(area, faint_area())) /
           (wave_number(frequency) * copies());
  });
  return watts;
}

double RadiatingSurface::extinction(const em::PlaneWave& wave,
                                    const dg::SurfaceSpectra::ComplexVector& forward, double hertz) const {
  const auto along = [&](const Point& axis) {
    return axis.x * forward.x + axis.y * forward.y + axis.z * forward.z;
  };
  const std::complex<double> copolar =
      (along(wave.polarization) +
       std::complex(0.0, wave.ellipticity) * along(cross(wave.direction, wave.polarization))) /
      std::hypot(1.0, wave.ellipticity);
  return -2 * two_pi / wave_number(hertz) * copolar.imag() / wave.amplitude;
}

}  // namespace curlew::monitors
