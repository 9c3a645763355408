#include "app/check/check.hpp"

#include <fmt/format.h>

#include "app/check/check_fields.hpp"
#include "app/check/check_report.hpp"
#include "core/text.hpp"
#include "mesh/read/load_mesh.hpp"
#include "simulation/case_requirements.hpp"
#include "simulation/loop/time_loop.hpp"
#include "simulation/model/field_simulation.hpp"

namespace curlew::app {
namespace {

void point_out_tiny_elements(const mesh::MeshSurvey& mesh, Log& log) {
  const mesh::ElementSurvey& smallest = mesh.smallest.front();
  constexpr double costly_ratio = 100;
  if (mesh.median_inradius < costly_ratio * smallest.inradius) return;
  log.warn(fmt::format(
      "element {} at {} m limits the time step: its inradius is 1/{:.0f} of the median. A better mesh "
      "there would make runs faster.",
      smallest.tag.value(), format_point(smallest.position), mesh.median_inradius / smallest.inradius));
}

/// Meshes are detected first, since their numbers could pass for a track file or a field map.
bool is_mesh(const std::filesystem::path& file, const parallel::Communicator& ranks) {
  bool is_one = false;
  ranks.on_root([&] {
    is_one =
        std::filesystem::is_regular_file(file) && mesh::looks_like_a_mesh(file, Origin{"the file to check"});
  });
  return ranks.max(is_one ? 1 : 0) > 0;
}

CheckResult check_mesh(const std::filesystem::path& file, const parallel::Communicator& ranks, Log& log) {
  CheckResult result;
  ranks.on_root([&] {
    result.mesh = survey(mesh::load_mesh({mesh::MeshFile{file}, Origin{"the mesh file"}}, log));
    point_out_tiny_elements(result.mesh, log);
  });
  return result;
}

CheckResult check_case(const simulation::CaseSettings& settings, const parallel::Communicator& ranks,
                       Log& log) {
  CheckResult result{.length_unit = settings.length_unit};
  simulation::FieldSimulation run(settings, ranks, log,
                                  [&](const mesh::Mesh& mesh) { result.mesh = survey(mesh); });
  const dg::Discretisation& space = run.solver().space();

  monitors::TimeGrid grid = run.grid();
  if (const auto fewest = grid.fewest_steps) grid = {*fewest, grid.step, grid.time(*fewest), fewest};
  const std::int64_t all_steps = grid.steps * pass_count(settings);
  constexpr double sample_seconds = 0.2;
  constexpr std::int64_t steps_with_particles = 4;
  particles::Pic* const pic = grid.steps > 0 ? run.pic() : nullptr;
  Log quiet;
  const simulation::LoopResult sample =
      pic == nullptr ? simulation::time_steps_for(sample_seconds, run.solver(), grid.step)
                     : simulation::run_time_loop(run.solver(),
                                                 monitors::TimeGrid::of_steps(
                                                     std::min(grid.steps, steps_with_particles), grid.step),
                                                 quiet, {.participants = {pic}});
  result.run = {space.scheme,
                space.device.backend(),
                ranks.size(),
                grid,
                run.model().limit,
                ranks.sum(static_cast<double>(space.device.peak_bytes())),
                sample.wall_seconds / static_cast<double>(sample.steps) * static_cast<double>(all_steps),
                run.resolution(),
                pic != nullptr ? pic->count() : 0,
                space.part.outline.level_count()};
  return result;
}

}  // namespace

std::string check_file(const CheckRequest& request, const parallel::Communicator& ranks, Log& log) {
  const std::filesystem::path file = request.file;
  std::optional<simulation::CaseSettings> settings;
  const std::string ending = lower_case(file.extension().string());
  ranks.together([&] {
    if (ending != ".toml" && !request.overrides.empty()) {
      throw InputError(Origin{"--set"}, "only a case has keys.");
    }
    if (ending != ".yml" && ending != ".yaml") return;
    throw InputError(Origin{request.file},
                     "a medium's table is fitted over a case's band. Check a case that names it.");
  });
  if (ending == ".toml") {
    settings = simulation::load_case(file, request.overrides, ranks);
    if (!settings->mesh) return check_particle_case(*settings, request.points, request.as_json, ranks, log);
  } else if (!is_mesh(file, ranks)) {
    if (const auto tracks =
            request.points.empty() ? check_tracks(file, request.as_json, ranks, log) : std::nullopt) {
      return *tracks;
    }
    if (const auto report = check_map(file, request.points, request.as_json, ranks, log)) return *report;
  }
  ranks.together([&] {
    if (!request.points.empty()) {
      throw InputError(Origin{"--at"}, "only a field map, or a case with applied fields, can be sampled.");
    }
  });
  const CheckResult result = settings ? check_case(*settings, ranks, log) : check_mesh(file, ranks, log);
  return request.as_json ? check_as_json(result, log.warnings()) : check_as_text(result);
}

}  // namespace curlew::app
