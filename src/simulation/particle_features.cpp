#include "simulation/particle_features.hpp"

#include "parallel/gather.hpp"
#include "particles/beams/screens.hpp"
#include "particles/pic/process.hpp"
#include "particles/processes/multipacting.hpp"

namespace curlew::simulation {
namespace {

constexpr const char *screens_type = "screens", *multipacting_type = "multipacting";

std::vector<config::Table> typed_tables(const config::Table& top, const char* key,
                                        const char* type = nullptr) {
  std::vector<config::Table> tables;
  for (const config::Value& value : top.tables(key)) {
    const config::Table table = config::Table::of_its_type(value, key);
    if (type == nullptr || table["type"].text() == type) tables.push_back(table);
  }
  return tables;
}

/// The levels multiply all applied fields that change with time, or else the whole of the solver's.
void require_one_rf_field(const CaseSettings& settings, const Origin& origin) {
  bool has_rf = false, has_timed_formula = false, has_steady_formula = false;
  for (const particles::AppliedFieldSettings& each : settings.applied_fields) {
    const auto* const map = std::get_if<particles::MapSettings>(&each);
    const auto* const formulas = std::get_if<particles::FormulaFields>(&each);
    has_rf = has_rf || (formulas == nullptr && (map == nullptr || map->frequency));
    if (formulas == nullptr) continue;
    for (const Formula& formula : parallel::concatenated<Formula>({formulas->E, formulas->B})) {
      has_timed_formula = has_timed_formula || formula.depends_on_time();
      has_steady_formula =
          has_steady_formula || (!formula.depends_on_time() && formula.depends_on_position());
    }
  }
  if (has_timed_formula && has_steady_formula) {
    throw InputError(origin,
                     "the levels cannot tell a static formula from the RF formulas. Give the static field as "
                     "a constant, as a map, or by electrodes.");
  }
  if (has_rf || has_timed_formula) return;
  if (!settings.em.electrodes.empty()) {
    throw InputError(origin,
                     "the levels would scale the electrodes' field with the RF field. Save the RF field "
                     "first, and give it as an [[applied_field]].");
  }
  if (!settings.has_own_fields()) {
    throw InputError(origin,
                     "there is no RF field. Give a saved mode as an [[applied_field]], or an [initial] "
                     "field, or a [[source]].");
  }
}

}  // namespace

std::vector<monitors::MonitorType> particle_monitor_types() {
  return {{screens_type, "A beam's sizes, emittances and energy at planes across z, with or without a mesh.",
           particles::screens_keys()},
          {multipacting_type, "How fast electrons multiply between the walls, at many levels of an RF field.",
           particles::multipacting_keys()}};
}

bool watches_particles(const config::Value& monitor) {
  const std::string type = config::Table::of_its_type(monitor, "monitor")["type"].text();
  return type == screens_type || type == multipacting_type;
}

void read_emission(const config::Table& top, CaseSettings& result) {
  const std::vector<config::Table> walls = typed_tables(top, "boundary");
  if (auto set = particles::read_field_emission(walls, result.particles_drive_the_field())) {
    result.particles.push_back(std::move(*set));
    // The current multiplies the error of the surface field by 10 to 30, and only electrodes have passes for
    // that.
    if (constexpr int for_tips = 5;
        result.model && !result.solver.is_order_given && result.em.electrodes.empty()) {
      result.solver.order = for_tips;
    }
  }
  const std::vector<particles::SecondaryWall> emitting = particles::read_secondary_walls(walls);
  if (!emitting.empty()) result.processes.push_back(secondary_emission(emitting));
  for (const config::Table& table : typed_tables(top, "monitor", multipacting_type)) {
    if (!result.mesh) {
      table["type"].fail("this needs a [mesh] or a [model] for its walls, and the case has none.");
    }
    if (!result.particles.empty()) {
      table["type"].fail(
          "this study brings its own electrons, and takes no other particles or studies. Give it a case of "
          "its own.");
    }
    result.multipacting = particles::read_multipacting(table);
    require_one_rf_field(result, table.origin());
    result.particles.push_back(seeds_of(*result.multipacting, emitting));
    result.processes.emplace_back(particles::make_multipacting_record);
  }
}

void read_screens(const config::Table& top, CaseSettings& result) {
  for (const config::Table& table : typed_tables(top, "monitor", screens_type)) {
    result.screens.push_back(particles::read_screens(table, result.particles));
  }
}

}  // namespace curlew::simulation
