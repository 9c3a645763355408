// Swims and fits from the text of a case, without files.
#pragma once

#include "particles/tracking/swimmer.hpp"
#include "simulation/case.hpp"
#include "support/namespaces.hpp"

namespace curlew::test {

/// A case without a mesh, with its fields on a device.
struct ParticleRig {
  ParticleRig(const std::string& toml, Backend backend, const std::filesystem::path& file = "test.toml")
      : settings(parse_case(toml, file, {})),
        device(backend == Backend::cpu ? open_cpu() : open_gpu(0).device),
        fields(load_applied_fields(settings.applied_fields, log)),
        on_device(fields, settings.solver.precision == Precision::float64, *device),
        matter(settings.swim, load_material_mesh(settings.swim, Communicator::self(), log), *device) {}

  SwimEngine engine() const {
    return {settings.swim, fields, on_device, matter, RandomKey{settings.seed, 0}};
  }

  Swimmer swim(const std::string& species, const Point& position, const Vec3<double>& momentum) const {
    Swimmer swimmer{{position, momentum, 0, 0}, find_species(species)->charge, find_species(species)->mass};
    engine().swim({&swimmer, 1});
    return swimmer;
  }

  /// The same start for all, and their own random numbers.
  std::vector<Swimmer> swim_many(int count, const std::string& species, const Point& position,
                                 const Vec3<double>& momentum) const {
    std::vector<Swimmer> all(
        count, {{position, momentum, 0, 0}, find_species(species)->charge, find_species(species)->mass});
    for (int number = 0; number < count; ++number) all[number].number = number;
    engine().swim(all);
    return all;
  }

  Log log;
  CaseSettings settings;
  std::unique_ptr<Device> device;
  AppliedFields fields;
  DeviceFields on_device;
  Matter matter;
};

inline const std::string in_double = "solver.precision = 'double'\n";

}  // namespace curlew::test
