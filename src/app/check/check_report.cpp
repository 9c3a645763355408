#include "app/check/check_report.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "results/summary_file.hpp"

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

std::string forecast_as_text(const RunForecast& run) {
  return fmt::format(
      "\n{}time step: {}{}, limited by {}\nsteps: {}{}, to {}\nmemory: {}\n"
      "time: {} {} on {} of this {}, without the monitors\n",
      resolution_as_text(run.resolution), format_quantity(run.grid.step, "s"),
      run.time_levels > 1 ? fmt::format(" on the coarsest of {} levels", run.time_levels) : "",
      limit_as_text(run.limit), run.grid.fewest_steps ? "at least " : "", run.grid.steps,
      format_quantity(run.grid.end_time, "s"), format_quantity(run.device_bytes, "B"),
      run.grid.fewest_steps ? "at least" : "about", format_duration(run.stepping_seconds),
      counted(run.ranks, "rank", "ranks"), run.backend == device::Backend::cuda ? "GPU" : "CPU");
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

}  // namespace

std::string check_as_text(const CheckResult& result) {
  const std::string heading =
      fmt::format("{}{}\n", printable(result.mesh.source),
                  result.run ? "" : ", read as metres; a case's length_unit changes that");
  return heading + mesh_as_text(result.mesh) + (result.run ? forecast_as_text(*result.run) : "");
}

std::string check_as_json(const CheckResult& result, const std::vector<std::string>& warnings) {
  const mesh::MeshSurvey& mesh = result.mesh;
  const double unit_volume = result.length_unit * result.length_unit * result.length_unit;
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
  results::Json report{{"tetrahedra", mesh.elements},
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
                       {"warnings", warnings}};
  if (const auto& run = result.run) {
    report.update({{"backend", name_of(run->backend, device::backend_names)},
                   {"time_step_s", run->grid.step},
                   {"time_levels", run->time_levels},
                   {"integrator", name_of(run->scheme.integrator, dg::integrator_names)},
                   {"limiting_element", run->limit.element.value()},
                   {"steps", run->grid.steps},
                   {"ends_by_itself", run->grid.fewest_steps.has_value()},
                   {"device_memory_bytes", static_cast<std::int64_t>(run->device_bytes)},
                   {"estimated_stepping_wall_s", run->stepping_seconds}});
    if (run->particles > 0) report["particles"] = run->particles;
    if (run->limit.medium) {
      report["limiting_material"] = {{"origin", run->limit.medium->origin.text},
                                     {"shortens_step_by", run->limit.times_shorter}};
    }
    if (const auto& resolution = run->resolution) {
      report["band_Hz"] = {resolution->band.low, resolution->band.high};
      report["points_per_wavelength"] = resolution->in_band.points_per_wavelength;
    }
  }
  return results::text_of(report);
}

}  // namespace curlew::app
