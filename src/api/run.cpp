#include <fmt/format.h>

#include "context.hpp"
#include "core/constants.hpp"
#include "core/text.hpp"
#include "particles/tracking/swimmer.hpp"
#include "simulation/model/placement.hpp"
#include "simulation/storage/output_folder.hpp"
#include "studies/run.hpp"

namespace curlew {
namespace {

particles::Swimmer swimmer_of(const Particle& particle, std::size_t index) {
  const particles::Kinematics<double> state{to_point(particle.position), to_point(particle.momentum),
                                            particle.path, si::c0 * particle.time};
  const double sum =
      norm(state.position) + norm(state.momentum) + state.path + state.time + particle.charge + particle.mass;
  if (!std::isfinite(sum) || particle.mass < 0 || (particle.mass == 0 && particle.charge != 0)) {
    throw InputError(Origin{fmt::format("particle {}", index)},
                     "its numbers must be finite, and a charged one needs a mass above 0, in eV/c².");
  }
  return {state, particle.charge, particle.mass};
}

}  // namespace

Results run(const Case& setup, const std::filesystem::path& folder, const Options& options) {
  Context context(options);
  const Stopwatch clock;
  const simulation::CaseSettings settings = CaseParser::parse(setup, context.ranks);
  const std::filesystem::path own_folder = folder.empty() ? studies::default_folder(settings.file) : folder;
  studies::run_case(settings, own_folder, options.resume, clock, context.ranks, context.log);
  return context.ranks.make_together(
      [&] { return Results(simulation::OutputFolder::last_workplace(own_folder)); });
}

std::vector<Particle> swim(const Case& setup, std::vector<Particle> particles, const Options& options) {
  Context context(options);
  const simulation::CaseSettings settings = CaseParser::parse(setup, context.ranks);
  const Origin origin{settings.file.string()};
  if (settings.mesh) {
    throw InputError(origin, "swim takes applied fields alone. For particles in a mesh, use curlew::run.");
  }
  settings.swim.require_an_end(origin);

  const std::unique_ptr<device::Device> device =
      choose_device(settings.solver.backend, context.ranks, context.log);
  context.ranks.together([&] {
    const particles::AppliedFields fields = load_applied_fields(settings.applied_fields, context.log);
    const particles::DeviceFields on_device(fields, settings.solver.precision == dg::Precision::float64,
                                            *device);
    std::vector<particles::Swimmer> swimmers(particles.size());
    for (std::size_t i = 0; i < particles.size(); ++i) swimmers[i] = swimmer_of(particles[i], i);
    particles::SwimEngine(settings.swim, fields, on_device).swim(swimmers);
    std::transform(swimmers.begin(), swimmers.end(), particles.begin(), [](const particles::Swimmer& end) {
      return Particle{end.charge,
                      end.mass,
                      to_vector(end.state.position),
                      to_vector(end.state.momentum),
                      end.state.time / si::c0,
                      end.state.path,
                      name_of(end.status, particles::swim_status_names)};
    });
  });
  return particles;
}

}  // namespace curlew
