#include "dg/space/piola_map.hpp"
#include "particles/particle_case.hpp"
#include "particles/processes/births.hpp"
#include "particles/processes/limited_emitter.hpp"
#include "particles/sources/surface_points.hpp"

namespace curlew::particles {
namespace {

struct Cathode {
  std::vector<GroupName> surfaces;
  std::int64_t count;
  double normal_momentum, temperature;
  Origin origin;
};

/// The weight of E at a quadrature point in -∫ D · ∇b dV.
Point weight_at(const Barycentric& at, double share, const mesh::LocalFace& face,
                const dg::Discretisation& space) {
  const mesh::PartElement& element = space.part[face.element];
  const Edges<double> edges = edges_of(element.corners);
  Point slope{};
  for (int i = 0; i < 3; ++i) {
    const auto corner = [&](int later) { return corner_of_face(face.face, (i + later) % 3); };
    slope = slope + 60 * at[corner(1)] * at[corner(2)] / edges.jacobian() * edges.scaled_gradient(corner(0));
  }
  const Point area = dg::PiolaMap{space.part.shape(element).deformation(at)}.true_area(slope);
  return -si::eps0 / si::elementary_charge * share * volume_of(element.corners) *
         (space.media.permittivity(element) * area);
}

class LimitedEmission final : public Process {
 public:
  LimitedEmission(const Cathode& cathode, const ProcessSetup& setup)
      : space_(setup.pic.space), grid_(setup.grid) {
    const std::vector<mesh::LocalFace> own =
        space_.ranks.make_together([&] { return metal_faces_of(cathode); });
    const element::Quadrature& rule = space_.element.quadrature();
    std::vector<CathodeFace> faces;
    std::vector<int> numbers(space_.part.elements.size() * faces_per_element, -1);
    std::vector<MeshParticle> sites;
    std::vector<Point> weights;
    double all = 0;
    for (const mesh::LocalFace& face : own) {
      const int element = face.element.value();
      const Point area =
          inward_area(space_.part, element, face.face, place_on(face.face, {1.0 / 3, 1.0 / 3, 1.0 / 3}));
      numbers[element * faces_per_element + face.face] = static_cast<int>(faces.size());
      faces.push_back({element, face.face, name_of(face, space_.part), norm(area), 1 / norm(area) * area});
      all += norm(area);
      for (auto share = rule.weights.begin(); const Barycentric& at : rule.points) {
        sites.push_back({.place = {at[1], at[2], at[3]}, .element = element});
        weights.push_back(weight_at(at, *share++, face, space_));
      }
    }
    // Small faces get more than their share, since each must be emptied often.
    all = space_.ranks.sum(all);
    const double face_count = space_.ranks.sum(static_cast<double>(faces.size()));
    for (CathodeFace& face : faces) {
      face.rate = (face.rate / all + 1 / face_count) / 2 * static_cast<double>(cathode.count) /
                  static_cast<double>(grid_.steps);
    }
    space_.ranks.together([&] {
      require_enough(cathode, face_count);
      const std::uint8_t kind = kind_of_its_set(setup);
      const Species& species = setup.kinds[kind].species;
      sites_ = tables_.keep(sites);
      numbers_ = tables_.keep(numbers).data();
      probes_ = {space_.device, sites.size()};
      charges_ = {space_.device, faces.size()};
      emit_ = {tables_.keep(faces).data(),
               static_cast<int>(rule.points.size()),
               tables_.keep(weights).data(),
               probes_.data(),
               charges_.data(),
               kind,
               species.charge,
               species.mass,
               cathode.normal_momentum,
               cathode.temperature,
               setup.pic.seed};
    });
  }

  void act(const StepEvents& events, std::vector<MeshParticle>& births) override {
    if (sites_.empty()) return;
    events.mover.probe(sites_, true, probes_.data());
    space_.device.stream().fill(charges_.data(), 0, charges_.bytes());
    for_each(space_.device, std::ssize(events.flying),
             SumChargesAtCathode{events.flying.data(), events.kinds, numbers_, charges_.data()});
    emit_.step = events.step;
    emit_.time = si::c0 * grid_.time(events.step);
    births_.collect(static_cast<std::int64_t>(charges_.size()), emit_, births);
  }

 private:
  std::vector<mesh::LocalFace> metal_faces_of(const Cathode& cathode) const {
    if (space_.scheme.order < 2) throw InputError(cathode.origin, "this needs an order of 2 or more.");
    std::vector<mesh::LocalFace> faces = faces_on(cathode.surfaces, space_.part);
    for (const mesh::LocalFace& face : faces) {
      if (space_.media.wall_is(&dg::Boundary::is_conductor, space_.part.neighbour(face))) continue;
      throw InputError(cathode.origin, R"(only metal emits so. Make these "surfaces" a "pec" wall.)");
    }
    return faces;
  }

  static void require_enough(const Cathode& cathode, double faces) {
    constexpr double least_per_face = 100;
    if (static_cast<double>(cathode.count) >= least_per_face * faces) return;
    throw InputError(
        cathode.origin,
        fmt::format("the cathode has {:.0f} faces, and each must emit often. Use a count of {:.0f} or more.",
                    faces, 5 * least_per_face * faces));
  }

  const dg::Discretisation& space_;
  const monitors::TimeGrid& grid_;
  device::DeviceTables tables_{space_.device};
  std::span<const MeshParticle> sites_;
  const int* numbers_ = nullptr;
  device::Buffer<WallProbe> probes_;
  device::Buffer<double> charges_;
  EmitSurfaceCharge emit_{};
  Births births_{space_.device};
};

ParticleSourceRecipe read_cathode(const config::Table& table, const std::optional<Species>& species) {
  table["emission"].choice();
  if (species->charge == 0) table["emission"].fail("neutral particles have no space charge.");
  if (!table.find("count")) {
    throw InputError(table.origin(), R"(give the "count" of particles to emit over the whole run.)");
  }
  const auto energy = table.find("kinetic_energy");
  const Cathode cathode{table["surfaces"].group_names(), read_count(table),
                        energy ? read_size_of_momentum(*energy, *species) : 0,
                        read_temperature_of(table, *species), table["emission"].origin()};
  return {
      .count = cathode.count,
      .surfaces = cathode.surfaces,
      .load = [](ParticleLoader& loader) { loader.kind(); },
      .emit =
          [cathode](const ProcessSetup& setup) { return std::make_unique<LimitedEmission>(cathode, setup); }};
}

}  // namespace

ParticleSourceType limited_emission() {
  return {.keys = {{.name = "emission",
                    .help = "Makes metal `surfaces` emit as much as their field allows, in about `count` "
                            "macroparticles. These drive the field.",
                    .choices = {"space_charge_limited"},
                    .excludes = {"current", "position", "file", "regions", "momentum", "velocity",
                                 "direction", "neutralised", "radius"}}},
          .read = read_cathode,
          .needs_a_mesh = true};
}

}  // namespace curlew::particles
