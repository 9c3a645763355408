#include "particles/matter/material_case.hpp"

#include "particles/matter/named_materials.hpp"

namespace curlew::particles {
namespace {

std::pair<double, double> read_two_lengths(const config::Value& range) {
  const std::vector<config::Value> ends = range.list();
  if (ends.size() != 2 || ends[0].quantity(quantity::length) >= ends[1].quantity(quantity::length)) {
    range.fail("expected two lengths, the lesser first.");
  }
  return {ends[0].quantity(quantity::length), ends[1].quantity(quantity::length)};
}

BetheSettings read_bethe(const config::Table& table) {
  BetheSettings material{table["z_over_a"].number(), table["excitation_energy"].positive(quantity::energy),
                         table["density"].positive(quantity::density),
                         table.find_positive("radiation_length", quantity::length),
                         table["density"].origin()};
  if (!(material.z_over_a > 0 && material.z_over_a <= 1)) {
    table["z_over_a"].fail("it must lie above 0 and at most at 1. Most elements have about 0.5.");
  }
  if (material.excitation < 5 || material.excitation > 2000) {
    table["excitation_energy"].fail("materials have from 5 to 2000 eV. Check the unit.");
  }
  return material;
}

void read_named(const config::Table& table, MatterSettings& material) {
  const NamedMaterial& named = named_materials.at(table["name"].choice());
  if (named.density == 0) {
    table.refuse_any({"density"}, "a vacuum has none. Name a gas, or leave this out.");
    material.energy_loss = 0.0;
    return;
  }
  const double density = table.find_positive("density", quantity::density).value_or(1000 * named.density);
  material.radiation_length = 10 * named.radiation_length / density;
  material.energy_loss = BetheSettings{named.z_over_a, named.excitation, density, {}, table["name"].origin()};
}

}  // namespace

config::Section material_section() {
  std::vector<std::string> names;
  names.reserve(named_materials.size());
  for (const NamedMaterial& each : named_materials) names.emplace_back(each.name);
  return {"swim.material",
          "[[swim.material]]",
          "Give a `name`, or the numbers. Without `inside` or `regions`, it fills all space. Where "
          "materials overlap, the later one wins.",
          {{.name = "inside",
            .kind = "table",
            .help = "The volume that it fills, as for `[swim]`.",
            .excludes = {"regions"}},
           {.name = "regions",
            .kind = "names or numbers",
            .help = "The regions of the `[swim] mesh` that it fills.",
            .excludes = {"inside"}},
           {"name", "", "A known material, which supplies the last two keys.", "", names},
           {"density", "density",
            "With `name`, the density if it is not the usual one. Gases are at 20 °C and 1 atm."},
           {"radiation_length", "length",
            "X0, which sets the multiple scattering, and the radiative loss of electrons."},
           {"energy_loss", "eV/m, or a table",
            "As for `[swim]`, whose own is the default. With a table, the loss also straggles."}}};
}

Volume read_volume(const config::Value& value, bool may_be_hollow) {
  const config::Table table(value, {"swim.inside"});
  Volume volume;
  if (const auto radius = table.find("radius"); radius && radius->is_list() && may_be_hollow) {
    std::tie(volume.inner_radius, volume.radius) = read_two_lengths(*radius);
    if (volume.inner_radius < 0) radius->fail("a radius cannot be negative.");
  } else if (radius) {
    volume.radius = radius->positive(quantity::length);
  }
  for (int axis = 0; axis < 3; ++axis) {
    if (const auto range = table.find({static_cast<char>('x' + axis)})) {
      std::tie(volume.box.min[axis], volume.box.max[axis]) = read_two_lengths(*range);
    }
  }
  return volume;
}

LossSettings read_energy_loss(const config::Value& value) {
  if (value.is_table()) return read_bethe({value, {"swim.energy_loss"}});
  const double constant = value.quantity(quantity::energy_loss);
  if (constant < 0) value.fail("a loss cannot be negative.");
  return constant;
}

MatterSettings read_swim_material(const config::Value& value, const SwimSettings& swim) {
  const config::Table table(value, {"swim.material"});
  MatterSettings material{.energy_loss = swim.energy_loss};
  if (const auto inside = table.find("inside")) material.inside = read_volume(*inside, true);
  if (const auto regions = table.find("regions")) {
    if (!swim.mesh) regions->fail(R"(regions need a mesh. Under [swim], give "mesh".)");
    material.regions = regions->group_names();
    if (material.regions.empty()) regions->fail("the list is empty. Name some regions.");
  }

  if (table.find("name")) {
    read_named(table, material);
  } else if (table.find("radiation_length") || table.find("energy_loss")) {
    table.refuse_any({"density"},
                     R"(this is for a material with a "name". Otherwise it belongs in "energy_loss".)");
  } else {
    value.fail(R"(say what the material is: give a "name", or a "radiation_length" and an "energy_loss".)");
  }
  const std::optional<config::Value> loss = table.find("energy_loss");
  if (loss) material.energy_loss = read_energy_loss(*loss);

  auto* const bethe = std::get_if<BetheSettings>(&material.energy_loss);
  const std::optional<double> in_the_loss = loss && bethe != nullptr ? bethe->radiation_length : std::nullopt;
  const std::optional<double> own = table.find_positive("radiation_length", quantity::length);
  if (own && in_the_loss && std::abs(*own / *in_the_loss - 1) > 1e-9) {
    table["radiation_length"].fail(R"("energy_loss" gives another. Keep one.)");
  }
  if (own || in_the_loss) material.radiation_length = own ? own : in_the_loss;
  if (bethe != nullptr) bethe->radiation_length = material.radiation_length;
  return material;
}

}  // namespace curlew::particles
