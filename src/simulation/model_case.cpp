#include "simulation/model_case.hpp"

#include <fmt/format.h>

#include <numeric>

#include "mesh/model/mesher.hpp"
#include "simulation/case_requirements.hpp"

namespace curlew::simulation {
namespace {

using mesh::model::Purpose;

const std::string& name_in(const GroupName& group) {
  if (const auto* name = std::get_if<std::string>(&group.number_or_name)) return *name;
  throw InputError(group.origin, "the parts of a [model] have no numbers. Give a name.");
}

std::optional<int> material_named(const std::string& region,
                                  const std::vector<dg::MaterialSettings>& materials) {
  for (int number = 0; const dg::MaterialSettings& each : materials) {
    const auto is_it = [&](const GroupName& name) { return lower_case(name_in(name)) == lower_case(region); };
    if (std::ranges::any_of(each.regions, is_it)) return number;
    ++number;
  }
  return std::nullopt;
}

double shortest_wavelength_in(const dg::Material& material, const Band& band) {
  constexpr int samples = 32;
  double shortest = INFINITY;
  for (int i = 0; i <= samples; ++i) {
    shortest =
        std::min(shortest, material.shortest_wavelength(std::lerp(band.low, band.high, 1.0 * i / samples)));
  }
  return shortest;
}

bool is_foil(const dg::Boundary& wall, const CaseSettings& settings) {
  const std::optional<Band> band = band_above_zero(settings);
  if (!wall.sheet_impedance || !band) return false;
  const dg::SheetImpedance sheet = wall.sheet_impedance(band->low, std::nullopt);
  constexpr double negligible_transmission = 1e-5;
  return std::abs(sheet.even - sheet.odd) > negligible_transmission * si::z0;
}

void note_media(const CaseSettings& settings, Purpose& purpose) {
  const std::optional<Band> band = band_above_zero(settings);
  if (band) {
    purpose.shortest_wavelength = si::c0 / band->high;
    purpose.longest_wavelength = si::c0 / band->low;
  }
  for (const dg::MaterialSettings& each : settings.em.materials) {
    for (const GroupName& region : each.regions) {
      const std::string name = lower_case(name_in(region));
      const bool is_background = settings.model->is_open() &&
                                 (name == mesh::model::background_name || name == mesh::model::pml_name);
      purpose.has_materials = purpose.has_materials || !is_background || each.material.permittivity != 1 ||
                              each.material.carries_currents();
      purpose.regions.add(name);
      if (!band) continue;
      purpose.wavelengths[name] = shortest_wavelength_in(each.material, *band);
      if (!is_background) continue;
      purpose.shortest_wavelength = purpose.wavelengths[name];
      purpose.longest_wavelength = each.material.shortest_wavelength(band->low);
    }
  }
}

/// A size counts as the wavelength that would ask for it.
void note_mesh_sizes(const mesh::model::ModelSettings& model, Purpose& purpose) {
  for (const mesh::model::Part& part : model.parts) {
    if (!part.mesh_size) continue;
    if (purpose.has_materials && purpose.walls.has(part.name) && !purpose.regions.has(part.name)) {
      throw InputError(
          part.origin,
          R"(this solid is cut out as metal, and has no elements. Give the "mesh_size" to a solid of the medium around it.)");
    }
    double& wavelength = purpose.wavelengths.try_emplace(lower_case(part.name), INFINITY).first->second;
    wavelength = std::min(wavelength, *part.mesh_size * purpose.elements_per_wavelength);
  }
}

void note_boundaries(const CaseSettings& settings, Purpose& purpose) {
  for (const dg::BoundarySettings& each : settings.em.boundaries) {
    if (each.boundary.is_periodic()) {
      purpose.periodic_pairs.push_back({each.surfaces.at(0), each.surfaces.at(1)});
    }
    if (!each.boundary.is_conductor && !each.boundary.is_magnetic) continue;
    for (const GroupName& surface : each.surfaces) {
      purpose.walls.add(name_in(surface));
      if (is_foil(each.boundary, settings)) purpose.foils.add(name_in(surface));
    }
  }
}

}  // namespace

void imply_surfaces(config::Document& document) {
  for (const char* kind : {"source", "monitor"}) {
    for (int number = 0; const config::Value& value : document.top().tables(kind)) {
      const config::Table table = config::Table::of_its_type(value, kind);
      if (table.takes("surface") && !table.find("surface")) {
        document.imply(fmt::format("{}[{}].surface", kind, number), mesh::model::huygens_name);
      }
      ++number;
    }
  }
}

std::vector<std::optional<int>> add_open_space(const mesh::model::ModelSettings& model,
                                               std::vector<dg::MaterialSettings>& materials) {
  const std::vector<dg::MaterialSettings> given = materials;
  std::vector<std::optional<int>> sources(given.size());
  std::iota(sources.begin(), sources.end(), 0);
  if (!model.is_open()) return sources;
  const auto add = [&](const std::string& region, std::optional<int> like, bool is_pml) {
    if (material_named(region, materials)) return;
    materials.push_back({{{region, model.origin}},
                         like ? given[*like].material : dg::Material{},
                         like ? given[*like].origin : model.origin});
    materials.back().material.is_pml = is_pml;
    sources.push_back(like);
  };
  add(mesh::model::background_name, {}, false);
  add(mesh::model::pml_name, material_named(mesh::model::background_name, given), true);
  for (const mesh::model::Part& part : model.parts) {
    const std::optional<int> own = material_named(part.name, given);
    if (own && part.is_solid && part.endless != mesh::model::Sides{}) {
      add(mesh::model::name_in_pml(part.name), own, true);
    }
  }
  return sources;
}

Purpose purpose_of(const CaseSettings& settings) {
  // A mesh that no pass will refine must be good enough by itself.
  const int order = settings.solver.order;
  Purpose purpose{.accuracy = settings.solver.accuracy.value(),
                  .elements_per_wavelength = std::max((refines_waves(settings) ? 9.0 : 13.0) / order, 1.5)};
  purpose.has_incident_wave = settings.em.has_incident_wave();
  note_media(settings, purpose);
  for (const config::Requirements& feature : requirements_of(settings)) {
    for (const GroupName& surface : feature.surfaces) purpose.surfaces.add(name_in(surface));
    if (feature.line) purpose.lines.push_back(*feature.line);
    if (feature.position) {
      (feature.results.empty() ? purpose.sources : purpose.probes).push_back(*feature.position);
    }
  }
  for (const em::PortSettings& port : settings.em.ports) {
    for (const GroupName& surface : port.surfaces) purpose.ports.add(name_in(surface));
  }
  note_boundaries(settings, purpose);
  if (settings.model) note_mesh_sizes(*settings.model, purpose);
  return purpose;
}

void mesh_from_model(CaseSettings& settings) {
  const auto made = std::make_shared<std::optional<mesh::model::MadeMesh>>();
  settings.mesh.value().source =
      mesh::MeshSupplier([made, model = settings.model.value(), purpose = purpose_of(settings)] {
        Log quiet;
        if (!*made) *made = mesh::model::Mesher(model, purpose, quiet).first_mesh();
        return (*made)->load(quiet);
      });
}

}  // namespace curlew::simulation
