#include "simulation/check.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "mesh/load_mesh.hpp"
#include "simulation/simulation.hpp"

namespace curlew {
namespace {

void point_out_tiny_elements(const MeshSurvey& mesh, Log& log) {
  const ElementSurvey& smallest = mesh.smallest.front();
  constexpr double costly_ratio = 100;
  if (mesh.median_inradius < costly_ratio * smallest.inradius) return;
  log.warn(fmt::format(
      "element {} at {} m limits the time step: its inradius is 1/{:.0f} of the median. A better mesh "
      "there would make runs faster.",
      smallest.tag.value(), format_point(smallest.position), mesh.median_inradius / smallest.inradius));
}

CheckResult check_mesh(const std::filesystem::path& file, const Communicator& ranks, Log& log) {
  CheckResult result;
  ranks.on_root([&] {
    result.mesh = survey(load_mesh({MeshFile{file}, Origin{"the mesh file"}}, log));
    point_out_tiny_elements(result.mesh, log);
  });
  return result;
}

CheckResult check_case(const std::filesystem::path& file, const Communicator& ranks, Log& log) {
  const Case settings = load_case(file, {}, ranks);
  CheckResult result{.length_unit = settings.length_unit};
  Simulation simulation(settings, ranks, log, [&](const Mesh& mesh) { result.mesh = survey(mesh); });
  const Discretisation& space = simulation.solver().space();

  const TimeGrid& grid = simulation.grid();
  constexpr double sample_seconds = 0.2;
  const LoopResult sample = time_steps_for(sample_seconds, simulation.solver(), grid.step);
  result.run = {space.scheme,
                space.device.backend(),
                ranks.size(),
                grid,
                simulation.limit(),
                ranks.sum(static_cast<double>(space.device.peak_bytes())),
                sample.wall_seconds / static_cast<double>(sample.steps) * static_cast<double>(grid.steps),
                simulation.resolution()};
  return result;
}

}  // namespace

CheckResult check_file(const std::filesystem::path& file, const Communicator& ranks, Log& log) {
  const bool is_case = lower_case(file.extension().string()) == ".toml";
  return is_case ? check_case(file, ranks, log) : check_mesh(file, ranks, log);
}

}  // namespace curlew
