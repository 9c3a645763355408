#include "dg/dft/surface_spectra.hpp"

#include <algorithm>
#include <cmath>

#include "core/complex.hpp"
#include "core/constants.hpp"
#include "device/launch.hpp"
#include "dg/dft/add_rows.hpp"
#include "dg/time/system.hpp"

namespace curlew::dg {
namespace {

using ComplexVector = SurfaceSpectra::ComplexVector;

mesh::Triangle affine_face_of(const SurfaceFace& own, const mesh::MeshPart& part) {
  return own.faces_out ? part.triangle(own.face) : part.triangle(own.face).flipped();
}

std::vector<TracedFace> traced(const std::vector<SurfaceFace>& faces, const Solver& solver) {
  const Discretisation& space = solver.space();
  std::vector<TracedFace> all;
  all.reserve(faces.size());
  for (const SurfaceFace& own : faces) {
    const mesh::Triangle affine = affine_face_of(own, space.part);
    all.push_back({space.batch().slot(space.tiling.slot(own.face.element), solver.column_index()),
                   own.face.face,
                   {affine.tangents()[0], affine.tangents()[1]},
                   affine.area()});
  }
  return all;
}

std::vector<RadiatingPoint> radiating(const std::vector<SurfaceFace>& faces,
                                      const element::FaceQuadrature& rule, const mesh::MeshPart& part) {
  std::vector<RadiatingPoint> points;
  for (const SurfaceFace& own : faces) {
    const mesh::Triangle affine = affine_face_of(own, part);
    const element::Shape shape = part.shape(part[own.face.element]);
    for (std::size_t i = 0; i < rule.points.size(); ++i) {
      const Barycentric at = element::on_face(own.face.face, rule.points[i]);
      const Tensor spread = rule.weights[i] * affine.area() * shape.deformation(at);
      points.push_back({shape.position(at), {spread * affine.tangents()[0], spread * affine.tangents()[1]}});
    }
  }
  return points;
}

std::vector<double> roots_of_areas(const std::vector<SurfaceFace>& faces, const element::FaceQuadrature& rule,
                                   const mesh::MeshPart& part) {
  std::vector<double> roots;
  for (const SurfaceFace& own : faces) {
    for (const double weight : rule.weights) {
      roots.push_back(std::sqrt(weight * part.triangle(own.face).area()));
    }
  }
  return roots;
}

ComplexVector joined(const Vec3<double>& real, const Vec3<double>& imaginary) {
  return {{real.x, imaginary.x}, {real.y, imaginary.y}, {real.z, imaginary.z}};
}

}  // namespace

SurfaceSpectra::SurfaceSpectra(const Solver& solver, const std::vector<SurfaceFace>& faces,
                               const Frequencies& frequencies)
    : PowerSpectra(solver, std::ssize(faces) * trace_components * solver.space().element.face_node_count(),
                   frequencies),
      faces_(faces),
      reference_(space().element),
      traced_(space().device, traced(faces, solver)),
      mass_(space().device, reference_.mass.values()),
      to_quadrature_(space().device, reference_.to_quadrature.values()),
      roots_(space().device, roots_of_areas(faces, reference_.quadrature, space().part)),
      summation_(space().device) {}

void SurfaceSpectra::sample(double time, double* values) const {  // NOLINT(readability-non-const-parameter)
  solver().visit([&]<class T>(System<T>& system) {
    system.op.refresh_ghosts(system.state, time);
    for_each(space().device, std::ssize(faces_) * system.op.view().nodes_per_face,
             TraceFaces<T>{traced_.data(), system.op.view(), system.state.fields(0).whole_batch().read_only(),
                           system.op.halo(), values});
  });
}

std::optional<std::vector<mesh::LocalFace>> SurfaceSpectra::owners() const {
  std::vector<mesh::LocalFace> faces(faces_.size());
  std::ranges::transform(faces_, faces.begin(), &SurfaceFace::face);
  return faces;
}

Weighting SurfaceSpectra::weighting() const {
  return {space().element.face_node_count(),
          reference_.to_quadrature.rows(),
          2,
          2,
          to_quadrature_.data(),
          roots_.data(),
          nullptr};
}

std::vector<double> SurfaceSpectra::power() {
  const int nodes = space().element.face_node_count();
  std::vector<double> watts = integrate([&](int frequency, double* sum) {
    summation_(std::ssize(faces_) * nodes,
               FluxTerms{traced_.data(), nodes, mass_.data(), estimates(frequency)}, sum);
  });
  for (std::size_t i = 0; i < watts.size(); ++i) watts[i] *= watts_per_product(frequencies()[i]);
  return watts;
}

void SurfaceSpectra::find_currents(int frequency, const device::Buffer<EquivalentCurrents>& currents) {
  const element::FaceQuadrature& rule = reference_.quadrature;
  if (points_.size() == 0) points_ = {space().device, radiating(faces_, rule, space().part)};
  for_each(
      space().device, std::ssize(points_),
      FindCurrents{points_.data(), static_cast<int>(rule.points.size()), space().element.face_node_count(),
                   to_quadrature_.data(), estimates(frequency), currents.data()});
}

std::vector<EquivalentCurrents> SurfaceSpectra::currents_on_host(int frequency) {
  const device::Buffer<EquivalentCurrents> currents(space().device,
                                                    faces_.size() * reference_.quadrature.points.size());
  find_currents(frequency, currents);
  return currents.to_host();
}

std::vector<ComplexVector> SurfaceSpectra::radiate(const std::vector<Point>& directions,
                                                   const Material& medium, const LayerStack& layers) {
  const std::vector<RadiatingPoint> points = radiating(faces_, reference_.quadrature, space().part);
  std::vector<ComplexVector> fields(frequencies().size() * directions.size());
  for (int i = 0; i < std::ssize(frequencies()); ++i) {
    const LayeredRadiation radiation(layers, points, currents_on_host(i), frequencies()[i]);
#pragma omp parallel for schedule(dynamic)
    for (std::size_t j = 0; j < directions.size(); ++j) {
      fields[i * directions.size() + j] = radiation.far_field(directions[j], medium);
    }
  }
  space().ranks.sum(std::span(reinterpret_cast<double*>(fields.data()),
                              fields.size() * sizeof(ComplexVector) / sizeof(double)));
  return fields;
}

std::vector<double> SurfaceSpectra::extinction(const LayerStack& layers, const Point& direction,
                                               const std::vector<ComplexVector>& e) {
  const std::vector<RadiatingPoint> points = radiating(faces_, reference_.quadrature, space().part);
  std::vector<double> watts(frequencies().size());
  for (int i = 0; i < std::ssize(watts); ++i) {
    watts[i] =
        LayeredRadiation(layers, points, currents_on_host(i), frequencies()[i]).extinction(direction, e[i]);
  }
  space().ranks.sum(std::span(watts));
  return watts;
}

std::vector<ComplexVector> SurfaceSpectra::radiate(const std::vector<Point>& directions,
                                                   const Material& medium) {
  device::Device& device = space().device;
  const std::int64_t point_count = std::ssize(faces_) * std::ssize(reference_.quadrature.points);
  const auto direction_count = static_cast<int>(directions.size());

  // Enough slices to fill a GPU, even for a single direction.
  const int slices = static_cast<int>(std::clamp<std::int64_t>(
      std::min<std::int64_t>(point_count / 16, (1 << 17) / direction_count), 1, 4096));
  constexpr std::int64_t numbers = sizeof(EquivalentCurrents) / sizeof(double);
  const device::Buffer<Point> on_device(device, directions);
  const device::Buffer<EquivalentCurrents> currents(device, point_count);
  const device::Buffer<EquivalentCurrents> partial_sums(device, directions.size() * slices);
  const device::Buffer<EquivalentCurrents> sums(device, directions.size() * frequencies().size());
  for (int i = 0; i < std::ssize(frequencies()); ++i) {
    find_currents(i, currents);
    for_each(device, std::ssize(partial_sums),
             RadiateSlices{points_.data(), currents.data(), point_count, on_device.data(), direction_count,
                           slices, medium.wave_number(frequencies()[i]), partial_sums.data()});
    for_each(device, numbers * direction_count,
             AddRows{&partial_sums.data()->real.E.x, slices, numbers * direction_count,
                     &sums.data()[i * directions.size()].real.E.x});
  }
  std::vector<EquivalentCurrents> all = sums.to_host();
  space().ranks.sum(std::span(&all.data()->real.E.x, all.size() * numbers));

  std::vector<ComplexVector> fields(all.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    const Point& outward = directions[i % directions.size()];
    const auto across = [&](const EH<double>& sum) {
      return medium.impedance() * (sum.E - dot(sum.E, outward) * outward) + cross(sum.H, outward);
    };
    const Complex factor(0, -medium.wave_number(frequencies()[i / directions.size()]) / (2 * two_pi));
    fields[i] = factor * joined(across(all[i].real), across(all[i].imaginary));
  }
  return fields;
}

std::vector<ComplexVector> SurfaceSpectra::far_field(const std::vector<Point>& directions,
                                                     const Material& medium,
                                                     const std::vector<Mirror>& mirrors,
                                                     const LayerStack* layers) {
  if (mirrors.empty()) {
    return layers != nullptr ? radiate(directions, medium, *layers) : radiate(directions, medium);
  }

  // An image sends into one direction what the original sends into the reflected one.
  const Mirror& mirror = mirrors.back();
  std::vector<Point> both = directions;
  for (const Point& direction : directions) both.push_back(mirror.reflected_vector(direction));
  const std::vector<ComplexVector> parts =
      far_field(both, medium, {mirrors.begin(), mirrors.end() - 1}, layers);
  const ComplexVector normal = joined(mirror.normal, {});
  std::vector<ComplexVector> fields;
  for (std::size_t frequency = 0; frequency < frequencies().size(); ++frequency) {
    for (std::size_t i = 0; i < directions.size(); ++i) {
      const ComplexVector& reflected = parts[frequency * both.size() + directions.size() + i];
      const Material* const far = layers != nullptr ? layers->medium_before(-directions[i]) : nullptr;
      const double phase = 2 * (far != nullptr ? *far : medium).wave_number(frequencies()[frequency]) *
                           mirror.offset * dot(mirror.normal, directions[i]);
      const Complex factor = (mirror.is_electric ? -1.0 : 1.0) * std::polar(1.0, phase);
      fields.push_back(parts[frequency * both.size() + i] +
                       factor * (reflected - 2.0 * dot(normal, reflected) * normal));
    }
  }
  return fields;
}

}  // namespace curlew::dg
