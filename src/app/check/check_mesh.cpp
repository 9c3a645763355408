#include <fmt/format.h>

#include "app/check/check_report.hpp"
#include "app/check/run_time.hpp"
#include "app/check/tagged_mesh.hpp"
#include "core/text.hpp"
#include "mesh/read/load_mesh.hpp"
#include "mesh/topology/survey.hpp"
#include "simulation/case_requirements.hpp"
#include "simulation/model/field_simulation.hpp"

namespace curlew::app {
namespace {

std::string label_of(const mesh::Group& group) {
  return fmt::format("  {:>6}  {:24}", group.number, excerpt(group.name));
}

std::string element_lines(const std::string& heading, const std::vector<mesh::ElementSurvey>& elements) {
  std::string text = "\n" + heading + ":\n";
  for (const mesh::ElementSurvey& element : elements) {
    text +=
        fmt::format("  element {} at {} m: inradius {}, quality {:.2g}\n", element.tag.value(),
                    format_point(element.position), format_quantity(element.inradius, "m"), element.quality);
  }
  return text;
}

std::string mesh_as_text(const mesh::MeshSurvey& mesh) {
  std::string text = fmt::format(
      "tetrahedra: {} ({} curved, {} reoriented)\nouter faces: {} ({} on no surface)\n"
      "extent: {} to {} m\nvolume: {:.7g} m^3\n\nregions:\n",
      mesh.elements, mesh.curved_elements, mesh.left_handed_elements, mesh.outer_faces,
      mesh.outer_faces_on_no_surface, format_point(mesh.bounds.min), format_point(mesh.bounds.max),
      mesh.volume);
  for (const mesh::RegionSurvey& region : mesh.regions) {
    text += fmt::format("{}  {}, {:.7g} m^3\n", label_of(region.group),
                        counted(region.elements, "tetrahedron", "tetrahedra"), region.volume);
  }
  text += mesh.surfaces.empty() ? "\nsurfaces: none\n" : "\nsurfaces:\n";
  for (const mesh::SurfaceSurvey& surface : mesh.surfaces) {
    text += fmt::format("{}  {} outer and {} interior faces\n", label_of(surface.group), surface.faces.outer,
                        surface.faces.interior);
  }
  return text +
         element_lines("smallest, against a median inradius of " + format_quantity(mesh.median_inradius, "m"),
                       mesh.smallest) +
         element_lines("flattest, where a regular tetrahedron has quality 1", mesh.flattest);
}

std::string limit_as_text(const dg::TimeStepLimit& limit) {
  std::string element =
      fmt::format("element {} at {} m", limit.element.value(), format_point(limit.position));
  constexpr double noticeable = 1.05;
  if (limit.times_shorter < noticeable) return element;
  return fmt::format("{}, and made {:.3g} times shorter by {}", element, limit.times_shorter,
                     printable(limit.medium->origin.text));
}

std::string resolution_as_text(const std::optional<simulation::Resolution>& resolution) {
  if (!resolution) return "points per wavelength: unknown, as no source or monitor names a frequency\n";
  const auto at = [](const simulation::Resolution::Worst& worst) {
    return fmt::format("{:.3g} at {}", worst.points_per_wavelength, format_quantity(worst.frequency, "Hz"));
  };
  return fmt::format("points per wavelength: {}, {}; the fewest are {}, in element {} at {} m\n",
                     at(resolution->at_lowest), at(resolution->at_highest), at(resolution->in_band),
                     resolution->in_band.element.value(), format_point(resolution->in_band.position));
}

results::Json as_json(const Point& point) { return {point.x, point.y, point.z}; }

results::Json as_json(const std::vector<mesh::ElementSurvey>& elements) {
  results::Json list = results::Json::array();
  for (const mesh::ElementSurvey& element : elements) {
    list.push_back({{"element", element.tag.value()},
                    {"position_m", as_json(element.position)},
                    {"inradius_m", element.inradius},
                    {"quality", element.quality}});
  }
  return list;
}

/// A mesh without a case has no `length_unit`, and is taken to be in metres.
Report describe(const mesh::MeshSurvey& mesh, std::optional<double> length_unit) {
  const double unit = length_unit.value_or(1);
  const double unit_volume = unit * unit * unit;
  results::Json regions = results::Json::array();
  for (const mesh::RegionSurvey& region : mesh.regions) {
    regions.push_back({{"number", region.group.number},
                       {"name", region.group.name},
                       {"tetrahedra", region.elements},
                       {"volume", region.volume / unit_volume}});
  }
  results::Json surfaces = results::Json::array();
  for (const mesh::SurfaceSurvey& surface : mesh.surfaces) {
    surfaces.push_back({{"number", surface.group.number},
                        {"name", surface.group.name},
                        {"exterior_faces", surface.faces.outer},
                        {"interior_faces", surface.faces.interior}});
  }
  const results::Json json{{"tetrahedra", mesh.elements},
                           {"curved_tetrahedra", mesh.curved_elements},
                           {"reoriented_tetrahedra", mesh.left_handed_elements},
                           {"volume", mesh.volume / unit_volume},
                           {"exterior_faces", mesh.outer_faces},
                           {"min_m", as_json(mesh.bounds.min)},
                           {"max_m", as_json(mesh.bounds.max)},
                           {"regions", regions},
                           {"surfaces", surfaces},
                           {"smallest", as_json(mesh.smallest)},
                           {"flattest", as_json(mesh.flattest)},
                           {"warnings", results::Json::array()}};  // which `finish` fills in
  return {fmt::format("{}{}\n{}", printable(mesh.source),
                      length_unit ? "" : ", read as metres; a case's length_unit changes that",
                      mesh_as_text(mesh)),
          json};
}

void point_out_tiny_elements(const mesh::MeshSurvey& mesh, Log& log) {
  const mesh::ElementSurvey& smallest = mesh.smallest.front();
  constexpr double costly_ratio = 100;
  if (mesh.median_inradius < costly_ratio * smallest.inradius) return;
  log.warn(fmt::format(
      "element {} at {} m limits the time step: its inradius is 1/{:.0f} of the median. A better mesh "
      "there would make runs faster.",
      smallest.tag.value(), format_point(smallest.position), mesh.median_inradius / smallest.inradius));
}

/// The mesh is written before the case is checked against it, since it shows the cause of many errors.
mesh::MeshSurvey inspect(const mesh::Mesh& mesh, const CheckRequest& request, Log& log) {
  if (!request.mesh_file.empty()) {
    write_tagged_mesh(mesh, request.mesh_file);
    log.info("the mesh is in " + request.mesh_file);
  }
  return survey(mesh);
}

}  // namespace

Report check_mesh(const CheckRequest& request, const parallel::Communicator& ranks, Log& log) {
  mesh::MeshSurvey found;
  ranks.on_root([&] {
    found =
        inspect(mesh::load_mesh({mesh::MeshFile{request.file}, Origin{"the mesh file"}}, log), request, log);
    point_out_tiny_elements(found, log);
  });
  return describe(found, std::nullopt);
}

Report check_field_case(const simulation::CaseSettings& settings, const CheckRequest& request,
                        const parallel::Communicator& ranks, Log& log) {
  mesh::MeshSurvey found;
  // A case for a cluster is often checked on one rank.
  simulation::CaseSettings checked = settings;
  if (ranks.size() == 1) checked.solver.groups = {};
  simulation::FieldSimulation run(std::move(checked), ranks, log, {.inspect = [&](const mesh::Mesh& mesh) {
                                    found = inspect(mesh, request, log);
                                  }});
  const dg::Discretisation& space = run.solver().space();

  const monitors::TimeGrid& grid = run.grid();
  const Report gpus = advise_on_gpus(run);
  Report run_time;
  run.groups().together([&] { run_time = forecast_run_time(run); });
  const double bytes = ranks.sum(static_cast<double>(space.device.peak_bytes()));
  const std::int64_t count = run.pic() != nullptr && grid.steps > 0 ? run.pic()->count() : 0;
  const int levels = space.part.outline.level_count();
  const dg::TimeStepLimit& limit = run.model().limit;

  Report report = describe(found, settings.length_unit);
  report.text += fmt::format("\n{}time step: {}{}, limited by {}\nmemory: {}\n{}",
                             resolution_as_text(run.resolution()), format_quantity(grid.step, "s"),
                             levels > 1 ? fmt::format(" on the coarsest of {} levels", levels) : "",
                             limit_as_text(limit), format_quantity(bytes, "B"), run_time.text);
  report.text += gpus.text;
  if (refines(settings)) {
    report.text += "These figures are for the first mesh. A run refines it until it meets its accuracy.\n";
  }
  report.json.update(run_time.json);
  report.json.update(gpus.json);
  report.json.update({{"backend", name_of(space.device.backend(), device::backend_names)},
                      {"time_step_s", grid.step},
                      {"time_levels", levels},
                      {"integrator", name_of(space.scheme.integrator, dg::integrator_names)},
                      {"limiting_element", limit.element.value()},
                      {"device_memory_bytes", static_cast<std::int64_t>(bytes)}});
  if (count > 0) report.json["particles"] = count;
  if (limit.medium) {
    report.json["limiting_material"] = {{"origin", limit.medium->origin.text},
                                        {"shortens_step_by", limit.times_shorter}};
  }
  if (const auto& resolution = run.resolution()) {
    report.json["band_Hz"] = {resolution->band.low, resolution->band.high};
    report.json["points_per_wavelength"] = resolution->in_band.points_per_wavelength;
  }
  return report;
}

}  // namespace curlew::app
