#pragma once

#include "context.hpp"
#include "particles/beams/crest.hpp"
#include "particles/fields/device_fields.hpp"
#include "simulation/model/placement.hpp"

namespace curlew {

inline simulation::CaseSettings without_a_mesh(const Case& setup, const parallel::Communicator& ranks) {
  simulation::CaseSettings settings = CaseParser::parse(setup, ranks);
  if (!settings.mesh) return settings;
  throw InputError(Origin{settings.file.string()},
                   "swims and fits take applied fields alone. For particles in a mesh, run the case.");
}

/// A case's applied fields and materials, on this rank's device.
struct Tracker : Context {
  Tracker(const Case& setup, const Options& options)
      : Context(options), settings(without_a_mesh(setup, ranks)) {}

  simulation::CaseSettings settings;
  std::unique_ptr<device::Device> device = choose_device(settings.solver.backend, ranks, log);
  particles::MaterialMesh material_mesh = load_material_mesh(settings.swim, ranks, log);
  particles::Matter matter =
      ranks.make_together([&] { return particles::Matter(settings.swim, material_mesh, *device); });
  particles::AppliedFields fields = load_tuned_fields(
      settings.applied_fields, settings.particles, settings.swim, material_mesh, settings.seed, ranks, log);
  particles::DeviceFields on_device = ranks.make_together([&] {
    return particles::DeviceFields(fields, settings.solver.precision == dg::Precision::float64, *device);
  });
};

}  // namespace curlew
