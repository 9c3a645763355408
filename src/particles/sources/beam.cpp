#include "particles/particle_case.hpp"
#include "particles/random_stream.hpp"
#include "particles/tracking/particle_source.hpp"

namespace curlew::particles {
namespace {

/// Particles with a normal distribution, in metres and eV. A single particle is a beam of one.
struct Beam {
  Point position;
  Vec3<double> momentum, position_spread, momentum_spread;
  std::int64_t count;
  double weight = 1;
};

class BeamSource final : public ParticleSource {
 public:
  BeamSource(const Beam& beam, const ParticleSourceSetup& setup) : ParticleSource(setup), beam_(beam) {
    place_ = {0, beam_.count};
  }

  ParticleBatch* next() override {
    if (place_.next == place_.end) return nullptr;
    const std::pair range = take_round(1 << 21);
    place_.particles = place_.next;
    batch_.resize(range.second - range.first);
#pragma omp parallel for
    for (std::int64_t id = range.first; id < range.second; ++id) {
      Kinematics<double> state{beam_.position, beam_.momentum, 0, 0};
      for (int axis = 0; axis < 3; ++axis) {
        const std::array normal = random_.normals(id, axis);
        state.position[axis] += normal[0] * beam_.position_spread[axis];
        state.momentum[axis] += normal[1] * beam_.momentum_spread[axis];
      }
      batch_.set(id - range.first, id, state, {id, &species_, beam_.weight});
    }
    return &batch_;
  }

 private:
  Beam beam_;
  const Species& species_ = *setup_.settings.species;
  RandomStream random_{setup_.seed, setup_.stream};
};

ParticleSourceRecipe read_beam(const config::Table& table, const std::optional<Species>& species) {
  Beam beam{table["position"].point(),
            {},
            table["position_spread"].point(),
            read_momentum(table["momentum_spread"]),
            read_count(table),
            table["weight"].number()};
  if (beam.weight < 0) table["weight"].fail("a weight cannot be negative.");
  if (table.find("kinetic_energy")) table["direction"].direction();
  const std::optional<Vec3<double>> drift = read_drift(table, *species);
  beam.momentum =
      drift || table.find("temperature") ? drift.value_or(Point{}) : read_momentum(table["momentum"]);
  const double thermal = std::sqrt(species->mass * read_temperature_of(table, *species));
  for (int axis = 0; axis < 3 && thermal > 0; ++axis) {
    beam.momentum_spread[axis] = std::hypot(beam.momentum_spread[axis], thermal);
  }
  const auto open = [beam](const auto& setup) { return std::make_unique<BeamSource>(beam, setup); };
  return {.count = beam.count, .open = open};
}

}  // namespace

ParticleSourceType gaussian_beam() {
  return {.keys = {{.name = "position",
                    .kind = "3 lengths",
                    .help = "The mean starting position.",
                    .excludes = {"file", "regions", "surfaces", "density"}},
                   {"position_spread", "3 lengths",
                    "The rms widths of a Gaussian spread of `position` in x, y and z.", "[0, 0, 0]"},
                   {"momentum_spread", "3 momenta", "The rms widths of a Gaussian spread of the momentum.",
                    "[0, 0, 0]"},
                   {.name = "weight",
                    .kind = "number",
                    .help = "The number of real particles in each macroparticle.",
                    .fallback = "1",
                    .excludes = {"density", "current"}}},
          .read = read_beam};
}

}  // namespace curlew::particles
