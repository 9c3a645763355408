#include "particles/particle_case.hpp"

#include <fmt/format.h>

#include "core/constants.hpp"
#include "core/text.hpp"

namespace curlew::particles {
namespace {

constexpr Quantity a_current{{.ampere = 1}, "a current", "A or mA"};

std::optional<Species> read_species(const config::Table& table, const ParticleSourceType& type,
                                    bool is_single_precision) {
  if (table.find("charge") || table.find("mass")) {
    Species species{custom_species, table["charge"].number(), read_mass(table["mass"])};
    if (species.mass == 0 && species.charge != 0) {
      table["mass"].fail("a charged particle needs a mass above 0.");
    }
    constexpr double heaviest_in_single = 1e18;  // its square must fit
    if (is_single_precision && species.mass > heaviest_in_single) {
      table["mass"].fail(
          R"(that is too heavy for single precision. Set precision = "double" under [solver].)");
    }
    return species;
  }
  if (type.may_name_species && !table.find("species")) return std::nullopt;
  const Species& species = named_species(table["species"]);
  if (lacks_sign(table["species"].text(), species)) {
    table["species"].fail(fmt::format("add its sign, as in \"{}\".", species.name));
  }
  return species;
}

Formula read_current(const config::Value& value, const Species& species) {
  Formula current = read_formula(value, a_current);
  if (current.depends_on_position()) value.fail("this is the whole current, so it can depend on t alone.");
  if (species.charge == 0) value.fail("neutral particles carry none.");
  return current;
}

void read_own_field(const config::Table& table, ParticleSettings& particles) {
  if (particles.source.emit && !particles.drives_the_field) {
    if (table.find("coupling")) {
      table["coupling"].fail("only a charge that drives the field can limit its own emission.");
    }
    particles.drives_the_field = true;
  }
  if (!particles.drives_the_field) {
    table.refuse_any({"neutralised", "radius"}, R"(this is for particles with coupling = "two_way".)");
  }
  particles.is_neutralised =
      table.find("neutralised") ? table["neutralised"].flag() : particles.source.fills_the_model;
  if (const auto radius = table.find("radius")) {
    if (particles.radius.emplace(radius->quantity(quantity::length)) < 0) {
      radius->fail("a radius cannot be negative.");
    }
  }
}

}  // namespace

Vec3<double> read_momentum(const config::Value& value) {
  const std::vector<config::Value> items = value.three("momenta");
  return {items[0].quantity(quantity::momentum), items[1].quantity(quantity::momentum),
          items[2].quantity(quantity::momentum)};
}

Formula read_formula(const config::Value& value, const Quantity& kind) {
  const bool is_formula = value.is_text() && !is_quantity(value.text());
  return {is_formula ? value.text() : fmt::format("{}", value.quantity(kind)), value.origin()};
}

double read_temperature_of(const config::Table& table, const Species& species) {
  const config::Value value = table["temperature"];
  const double ev = read_temperature(value);
  if (ev > species.mass / 10) {
    value.fail("it may be up to a tenth of the rest energy. Give hotter particles in a file.");
  }
  return ev;
}

double read_size_of_momentum(const config::Value& kinetic_energy, const Species& species) {
  const double kinetic = kinetic_energy.positive(quantity::energy);
  return std::sqrt(kinetic * (kinetic + 2 * species.mass));
}

std::optional<Vec3<double>> read_drift(const config::Table& table, const Species& species) {
  if (table.find("direction")) {
    return read_size_of_momentum(table["kinetic_energy"], species) * table["direction"].direction();
  }
  if (const auto momentum = table.find("momentum")) return read_momentum(*momentum);
  const auto velocity = table.find("velocity");
  if (!velocity) return std::nullopt;
  const std::vector<config::Value> items = velocity->three("speeds");
  const Point beta =
      1 / si::c0 * Point{items[0].quantity(a_speed), items[1].quantity(a_speed), items[2].quantity(a_speed)};
  if (!(norm(beta) < 1) || species.mass == 0) {
    velocity->fail("only a particle with mass has a speed to choose, and it must be below that of light.");
  }
  return species.mass / std::sqrt(1 - dot(beta, beta)) * beta;
}

config::Section particle_section(const std::vector<ParticleSourceType>& types) {
  config::Section section{
      "particles",
      "[[particles]]",
      "Give a `file`, or a `position` with a momentum. In a mesh, `regions` or `surfaces` may take the "
      "place of `position`.",
      {{"name", "text", "The name of the set's output files.", "\"particles\""},
       {.name = "species",
        .kind = "text",
        .help = "The particle, such as `e-`, `mu+`, `pi+`, `K-` or `p`.",
        .excludes = {"charge", "mass"}},
       {.name = "charge",
        .kind = "number",
        .help = "A custom particle's charge, in e.",
        .excludes = {"species"}},
       {.name = "mass", .kind = "mass", .help = "A custom rest mass, with a unit.", .excludes = {"species"}},
       {.name = "momentum",
        .kind = "3 momenta",
        .help = "The mean initial momentum, in eV/c.",
        .excludes = {"kinetic_energy", "direction"}},
       {.name = "kinetic_energy",
        .kind = "energy",
        .help = "The initial kinetic energy in eV, instead of `momentum`.",
        .excludes = {"momentum"}},
       {"direction", "3 numbers",
        "The direction for `kinetic_energy`. For `surfaces`, their normal by default."},
       {.name = "velocity",
        .kind = "3 numbers",
        .help = "The mean velocity in m/s, instead of `momentum`. With `regions`, it may be formulas.",
        .excludes = {"momentum", "kinetic_energy", "direction"}},
       {"temperature", "energy, or K", "Adds a thermal spread, of up to a tenth of the rest energy.", "0"},
       {"count", "integer", "The number of macroparticles.", "1"},
       {"current", "formula of t",
        "The emitted current in amperes, whose sign is ignored. It times the starts of `count` equal "
        "charges. `surfaces` need it, and a `position` in a mesh may have it."},
       {"beam_current", "current",
        "In a mesh, the real beam's mean current. It converts wall hits to amperes and watts."},
       {"coupling",
        "",
        "Whether the particles only feel the mesh's field, or also drive it (PIC).",
        "\"one_way\"",
        {"one_way", "two_way"}},
       {"neutralised", "true or false",
        "With `two_way`, whether a fixed opposite charge stays where each particle starts, so that it has no "
        "field of its own. By default, true only for `regions`."},
       {"radius", "length",
        "With `two_way`, the radius of the disc that carries each macroparticle's charge, or 0 for a point. "
        "By default it suits the mesh."},
       {"trajectories", "true or false", "Whether to write the particles' trajectories.", "false"},
       {"format", "",
        "The format of the results' tables. By default, that of a table in `file`, or else `csv`.", "",
        io::table_format_names},
       {"save_as", "", "One or more formats in which to save the final states too.", "", beam_format_names}}};
  auto place = std::ranges::find(section.keys, "momentum", &config::Key::name);
  for (const ParticleSourceType& type : types) {
    place = section.keys.insert(place, type.keys.begin(), type.keys.end()) + std::ssize(type.keys);
  }
  return section;
}

const Species& named_species(const config::Value& value) {
  const Species* const species = find_species(value.text());
  if (species == nullptr) value.fail(unknown_species(value.text()));
  return *species;
}

double read_mass(const config::Value& value) {
  if (!value.is_text()) value.fail(R"(a mass needs its unit, as in "105.66 MeV/c^2", "4 u" or "1e-20 kg".)");

  const double mass = has_unit_of(value.text(), quantity::mass)
                          ? value.quantity(quantity::mass) * si::c0 * si::c0 / si::elementary_charge
                          : value.quantity(quantity::rest_energy);
  if (mass < 0) value.fail("a mass cannot be negative.");
  return mass;
}

double read_temperature(const config::Value& value) {
  constexpr double ev_a_kelvin = 8.617333262e-5;
  const std::string text = value.is_text() ? value.text() : "";
  const std::optional<double> kelvins =
      text.ends_with('K') ? to_real(trim(std::string_view(text).substr(0, text.size() - 1))) : std::nullopt;
  if (!value.is_text() && value.number() != 0) {
    value.fail(R"(a temperature needs its unit, as in "2 eV" or "1200 K".)");
  }
  const double ev = kelvins ? ev_a_kelvin * *kelvins : value.quantity(quantity::energy);
  if (ev < 0) value.fail("a temperature cannot be negative.");
  return ev;
}

ParticleSettings read_particles(const config::Value& value, const std::vector<ParticleSourceType>& types,
                                const ParticleContext& context) {
  const config::Table table(value, {"particles"});
  const auto chosen = std::ranges::find_if(
      types, [&](const auto& each) { return table.find(each.keys[0].name).has_value(); });
  const ParticleSourceType& type = chosen == types.end() ? types.front() : *chosen;
  ParticleSettings particles{.name = table["name"].result_name(),
                             .species = read_species(table, type, context.is_single_precision),
                             .drives_the_field = table["coupling"].choice() == 1,
                             .has_trajectories = table["trajectories"].flag()};
  if (!context.has_mesh) {
    const std::string problem = "this needs a [mesh], and the case has none.";
    for (const ParticleSourceType& each : types) {
      if (!each.needs_a_mesh) continue;
      for (const config::Key& key : each.keys) table.refuse_any({key.name.c_str()}, problem);
    }
    table.refuse_any({"current"}, problem);
    if (particles.drives_the_field) table["coupling"].fail(problem);
    table.refuse_any({"beam_current"}, problem);
  }
  if (type.needs_a_current || table.find("current")) {
    particles.current = read_current(table["current"], particles.species.value());
  }
  if (const auto current = table.find("beam_current")) {
    particles.beam_current = std::abs(current->quantity(quantity::current));
  }
  particles.source = type.read(table, particles.species);
  particles.origin = particles.source.origin.value_or(table.origin());
  const std::optional<config::Value> format = table.find("format");
  particles.table_format = format ? static_cast<io::TableFormat>(format->choice()) : particles.source.format;
  read_own_field(table, particles);
  if (const auto formats = table.find("save_as")) {
    for (const config::Value& each : formats->list()) {
      particles.formats.push_back(static_cast<BeamFormat>(each.choice()));
    }
  }
  return particles;
}

}  // namespace curlew::particles
