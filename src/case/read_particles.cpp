#include <fmt/format.h>

#include "case/readers.hpp"
#include "core/constants.hpp"
#include "core/text.hpp"

namespace curlew {
namespace {

const Species& named_species(const Value& value) {
  const Species* const species = find_species(value.text());
  if (species == nullptr) value.fail(unknown_species(value.text()));
  return *species;
}

double read_mass(const Value& value) {
  if (!value.is_text()) value.fail(R"(a mass needs its unit, as in "105.66 MeV/c^2", "4 u" or "1e-20 kg".)");
  constexpr double joules_per_ev = 1.602176634e-19;
  const double mass = has_unit_of(value.text(), quantity::mass)
                          ? value.quantity(quantity::mass) * si::c0 * si::c0 / joules_per_ev
                          : value.quantity(quantity::rest_energy);
  if (mass < 0) value.fail("a mass cannot be negative.");
  return mass;
}

std::optional<Species> read_species(const Table& table, Precision precision) {
  if (table.find("charge") || table.find("mass")) {
    Species species{custom_species, table["charge"].number(), read_mass(table["mass"])};
    if (species.mass == 0 && species.charge != 0) {
      table["mass"].fail("a charged particle needs a mass above 0.");
    }
    constexpr double heaviest_in_single = 1e18;  // its square must fit
    if (precision == Precision::float32 && species.mass > heaviest_in_single) {
      table["mass"].fail(
          R"(that is too heavy for single precision. Set precision = "double" under [solver].)");
    }
    return species;
  }
  if (table.find("file") && !table.find("species")) return std::nullopt;
  const Species& species = named_species(table["species"]);
  if (lacks_sign(table["species"].text(), species)) {
    table["species"].fail(fmt::format("add its sign, as in \"{}\".", species.name));
  }
  return species;
}

Vec3<double> read_momentum(const Value& value) {
  const std::vector<Value> items = value.three("momenta");
  return {items[0].quantity(quantity::momentum), items[1].quantity(quantity::momentum),
          items[2].quantity(quantity::momentum)};
}

Beam read_beam(const Table& table, const Species& species) {
  constexpr std::int64_t most = 1'000'000'000'000;
  Beam beam{table["position"].point(),
            {},
            table["position_spread"].point(),
            read_momentum(table["momentum_spread"]),
            table["count"].integer(1, most)};
  if (const auto energy = table.find("kinetic_energy")) {
    const double kinetic = energy->positive(quantity::energy);
    beam.momentum = std::sqrt(kinetic * (kinetic + 2 * species.mass)) * table["direction"].direction();
  } else {
    beam.momentum = read_momentum(table["momentum"]);
  }
  return beam;
}

void read_volume(const Table& table, SwimSettings& swim) {
  if (const auto radius = table.find("radius")) swim.radius = radius->positive(quantity::length);
  for (int axis = 0; axis < 3; ++axis) {
    const auto range = table.find({static_cast<char>('x' + axis)});
    if (!range) continue;
    const std::vector<Value> ends = range->list();
    if (ends.size() != 2 || ends[0].quantity(quantity::length) >= ends[1].quantity(quantity::length)) {
      range->fail("expected two lengths, the lesser first.");
    }
    swim.inside.min[axis] = ends[0].quantity(quantity::length);
    swim.inside.max[axis] = ends[1].quantity(quantity::length);
  }
}

BetheSettings read_bethe(const Table& table) {
  const BetheSettings material{table["z_over_a"].number(),
                               table["excitation_energy"].positive(quantity::energy),
                               table["density"].positive(quantity::density)};
  if (!(material.z_over_a > 0 && material.z_over_a <= 1)) {
    table["z_over_a"].fail("it must lie above 0 and at most at 1. Most elements have about 0.5.");
  }
  if (material.excitation < 5 || material.excitation > 2000) {
    table["excitation_energy"].fail("materials have from 5 to 2000 eV. Check the unit.");
  }
  return material;
}

}  // namespace

std::string read_result_name(const Value& value, const Case& so_far,
                             std::initializer_list<const char*> endings) {
  std::string name = value.result_name();
  for (const std::string& other : result_names(so_far)) {
    for (const char* ending : endings) {
      if (lower_case(other) != lower_case(name + ending)) continue;
      value.fail(fmt::format(
          "another result is named \"{}\", and their files would collide. Give each its own name.", other));
    }
  }
  return name;
}

ParticleSettings read_particles(const Value& value, const Case& so_far) {
  const Table table(value, {"particles"});
  ParticleSettings particles{.name = read_result_name(table["name"], so_far, {""}),
                             .species = read_species(table, so_far.solver.precision),
                             .has_trajectories = table["trajectories"].flag(),
                             .origin = table.origin()};
  if (const auto file = table.find("file")) {
    particles.source = file->path();
    particles.origin = file->origin();
  } else {
    particles.source = read_beam(table, particles.species.value());
  }
  return particles;
}

SwimSettings read_swim(const Value& value) {
  const Table table(value, {"swim"});
  const auto length = [&](const std::string& key) {
    return table.find(key) ? std::optional(table[key].positive(quantity::length)) : std::nullopt;
  };
  SwimSettings swim{.tolerance = length("tolerance"),
                    .fixed_step = length("step"),
                    .max_step = length("max_step"),
                    .max_steps = static_cast<int>(table["max_steps"].integer(1, 1'000'000'000)),
                    .max_path = length("max_path").value_or(SwimSettings::endless)};
  if (const auto time = table.find("end_time")) swim.end_time = time->positive(quantity::time);
  if (const auto inside = table.find("inside")) read_volume({*inside, {"swim.inside"}}, swim);
  if (const auto planes = table.find("planes")) {
    for (const Value& each : planes->list()) {
      const Table plane(each, {"swim.planes"});
      swim.planes.push_back({plane["point"].point(), plane["normal"].direction()});
    }
  }
  if (const auto loss = table.find("energy_loss"); loss && loss->is_table()) {
    swim.energy_loss = read_bethe({*loss, {"swim.energy_loss"}});
  } else if (loss) {
    swim.energy_loss = loss->quantity(quantity::energy_loss);
    if (std::get<double>(swim.energy_loss) < 0) loss->fail("a loss cannot be negative.");
  }
  return swim;
}

FitSettings read_fit(const Value& value, const Case& so_far) {
  const Table table(value, {"fit"});
  const auto file = [&](const std::string& key) { return InputFile{table[key].path(), table[key].origin()}; };
  FitSettings fit{read_result_name(table["name"], so_far, {"", "_residuals"}),
                  file("wires"),
                  file("hits"),
                  file("guesses"),
                  {}};
  for (const Value& name : table["hypotheses"].list()) {
    const Species& species = named_species(name);
    if (std::abs(species.charge) != 1) name.fail("a fit takes species whose charge is 1 or -1.");
    fit.hypotheses.push_back({name.text(), species.charge, species.mass});
  }
  if (fit.hypotheses.empty()) table["hypotheses"].fail("the list is empty. Give at least one species.");
  return fit;
}

}  // namespace curlew
