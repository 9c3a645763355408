#include "particles/tracking/swim_case.hpp"

#include "particles/matter/material_case.hpp"

namespace curlew::particles {

std::vector<config::Section> swim_sections() {
  const auto range = [](const std::string& axis) {
    return config::Key{axis, "2 lengths", "The least and the greatest " + axis + "."};
  };
  return {
      {"swim",
       "[swim]",
       "Without a mesh, something must end the tracks. A fit takes only `tolerance`, `max_step`, "
       "`energy_loss`, `material` and `mesh`.",
       {{.name = "tolerance",
         .kind = "length",
         .help = "The position error allowed per step. By default, 1 µm in single precision, and less late "
                 "in a long track; 1 nm in "
                 "double; in a mesh, 1e-6 and 1e-8 of the mesh's size.",
         .excludes = {"step"}},
        {.name = "step",
         .kind = "length",
         .help = "A fixed step length, instead of adaptive steps.",
         .excludes = {"tolerance", "max_step"}},
        {"max_step", "length",
         "The longest step; by default, the tracks' length. If a field is a formula, a step also lasts at "
         "most 1% of `end_time`."},
        {.name = "time_step",
         .kind = "time",
         .help = "A fixed step for clusters or, with `tolerance`, their longest step. By default, their "
                 "steps adapt to `tolerance`, or to 1e-4 of their size."},
        {"max_steps", "integer", "The most steps per particle; in a mesh, per field step.", "3000000"},
        {"inside", "table", "A track ends where it leaves this volume."},
        {"planes", "tables", "A track ends where it meets one of these planes, from either side."},
        {"max_path", "length", "A track ends at this path length."},
        config::free_on_resume({"end_time", "time", "A track ends at this time."}),
        {"energy_loss", "eV/m, or a table",
         "The mean stopping power, wherever no material has its own: a constant such as `\"2 MeV/cm\"`, or a "
         "table for the Bethe and Berger-Seltzer formulas."},
        {"material", "tables", "Matter that scatters particles and slows them."},
        {"mesh", "path", "A tetrahedral mesh, whose regions the materials may fill."}}},
      material_section(),
      {"swim.inside",
       "[swim] inside",
       "Give any of these.",
       {{"radius", "length, or 2 lengths",
         "Limits the distance from the z axis. A material may give two, the inner first."},
        range("x"),
        range("y"),
        range("z")}},
      {"swim.planes",
       "[swim] planes",
       "",
       {{"point", "3 lengths", "Any point of the plane."},
        {"normal", "3 numbers", "The plane's normal, of any length."}}},
      {"swim.energy_loss",
       "[swim] energy_loss",
       "",
       {{"z_over_a", "number", "The atomic number over the atomic mass, in mol/g."},
        {"excitation_energy", "energy", "The mean excitation energy I, in eV."},
        {"density", "density", "The material's density, in kg/m³ or with a unit."},
        {"radiation_length", "length",
         "Adds the mean radiative loss of electrons and positrons. They need it above a few MeV."}}},
  };
}

SwimSettings read_swim(const config::Value& value) {
  const config::Table table(value, {"swim"});
  const auto length = [&](const std::string& key) { return table.find_positive(key, quantity::length); };
  SwimSettings swim{.tolerance = length("tolerance"),
                    .fixed_step = length("step"),
                    .max_step = length("max_step"),
                    .max_steps = static_cast<int>(table["max_steps"].integer(1, 1'000'000'000)),
                    .max_path = length("max_path").value_or(SwimSettings::endless)};
  if (const auto time = table.find("end_time")) swim.end_time = time->positive(quantity::time);
  if (const auto step = table.find("time_step")) swim.time_step = step->positive(quantity::time);
  if (const auto inside = table.find("inside")) {
    const Volume volume = read_volume(*inside, false);
    swim.inside = volume.box;
    swim.radius = volume.radius;
  }
  if (const auto planes = table.find("planes")) {
    for (const config::Value& each : planes->list()) {
      const config::Table plane(each, {"swim.planes"});
      swim.planes.push_back({plane["point"].point(), plane["normal"].direction()});
    }
  }
  if (const auto loss = table.find("energy_loss")) swim.energy_loss = read_energy_loss(*loss);
  if (const auto file = table.find("mesh")) {
    swim.mesh = {mesh::MeshFile{file->path(), table.length_unit()}, file->origin()};
  }
  for (const config::Value& each : table.tables("material")) {
    swim.materials.push_back(read_swim_material(each, swim));
  }
  if (std::ranges::all_of(swim.materials, [](const MatterSettings& each) { return each.regions.empty(); })) {
    table.refuse_any({"mesh"},
                     R"(no [[swim.material]] names any of its "regions". Add one, or leave this out.)");
  }
  return swim;
}

}  // namespace curlew::particles
