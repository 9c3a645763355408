#include "app/check/check.hpp"

#include "app/check/check_report.hpp"
#include "core/text.hpp"
#include "mesh/read/load_mesh.hpp"

namespace curlew::app {
namespace {

/// Meshes are detected first, since their numbers could pass for a track file or a field map.
bool is_mesh(const std::filesystem::path& file, const parallel::Communicator& ranks) {
  bool is_one = false;
  ranks.on_root([&] {
    is_one =
        std::filesystem::is_regular_file(file) && mesh::looks_like_a_mesh(file, Origin{"the file to check"});
  });
  return ranks.max(is_one ? 1 : 0) > 0;
}

void refuse_needless_options(bool has_mesh, const CheckRequest& request,
                             const parallel::Communicator& ranks) {
  ranks.together([&] {
    if (!has_mesh && !request.mesh_file.empty()) {
      throw InputError(Origin{"--mesh"}, "this file has no mesh to write.");
    }
    if (has_mesh && !request.points.empty()) {
      throw InputError(Origin{"--at"}, "only a field map, or a case with applied fields, can be sampled.");
    }
  });
}

}  // namespace

std::string check_case(const simulation::CaseSettings& settings, const CheckRequest& request,
                       const parallel::Communicator& ranks, Log& log) {
  refuse_needless_options(settings.mesh.has_value(), request, ranks);
  return (settings.mesh ? check_field_case : check_particle_case)(settings, request, ranks, log)
      .finish(request.as_json, log);
}

std::string check_file(const CheckRequest& request, const parallel::Communicator& ranks, Log& log) {
  const std::filesystem::path file = request.file;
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
    return check_case(simulation::load_case(file, request.overrides, ranks), request, ranks, log);
  }
  if (!is_mesh(file, ranks)) {
    refuse_needless_options(false, request, ranks);
    if (const auto tracks = request.points.empty() ? check_tracks(request, ranks, log) : std::nullopt) {
      return *tracks;
    }
    if (const auto report = check_map(request, ranks, log)) return *report;
  }
  refuse_needless_options(true, request, ranks);
  return check_mesh(request, ranks, log).finish(request.as_json, log);
}

}  // namespace curlew::app
