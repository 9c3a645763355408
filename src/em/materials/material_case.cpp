#include "em/materials/material_case.hpp"

#include <fmt/format.h>

#include "em/materials/medium_table.hpp"

namespace curlew::em {
namespace {

constexpr std::string_view not_passive =
    "or the medium would not be passive: its fields would grow without bound.";

/// `subject` names the number in the error message.
void check_relative(const config::Value& value, double constant, std::string_view subject) {
  constexpr double least = 1e-5;  // so that eps0 or mu0, given by mistake, is caught
  constexpr double most = 1e9;
  if (constant <= 0) {
    value.fail(fmt::format("{} must be above 0, {} For a metal or a plasma, add a Drude pole.", subject,
                           not_passive));
  }
  if (constant < least || constant > most) {
    value.fail(fmt::format("{} must lie between {:g} and {:g}. It is relative, so vacuum has 1.", subject,
                           least, most));
  }
}

Tensor read_symmetric(const config::Value& value) {
  const std::vector<config::Value> rows = value.three("numbers for the diagonal, or three rows");
  if (!rows[0].is_list()) return Tensor::diagonal(rows[0].number(), rows[1].number(), rows[2].number());

  const Tensor given{rows[0].three_numbers(), rows[1].three_numbers(), rows[2].three_numbers()};
  const Tensor mirrored = transposed(given);
  constexpr double typing = 1e-5;
  if (norm(given.x - mirrored.x) + norm(given.y - mirrored.y) >
      typing * std::abs(given.x.x + given.y.y + given.z.z)) {
    value.fail(fmt::format("the matrix must be symmetric, {}", not_passive));
  }
  return 0.5 * Tensor{given.x + mirrored.x, given.y + mirrored.y, given.z + mirrored.z};
}

dg::RelativeConstant read_relative_constant(const config::Value& value) {
  if (!value.is_list()) return read_relative_scalar(value);
  const dg::RelativeConstant constant(read_symmetric(value));
  for (const double principal : {constant.least(), constant.most()}) {
    check_relative(value, principal, fmt::format("it is {:.4g} along one principal axis, and", principal));
  }
  return constant;
}

double passive(const config::Value& value, double amount) {
  if (amount < 0) value.fail(fmt::format("it must not be negative, {}", not_passive));
  return amount;
}

Point read_tangents(const config::Value& value, const dg::Material& given) {
  const Point tangents = value.is_list() ? value.three_numbers() : value.number() * Point{1, 1, 1};
  for (const double tangent : {tangents.x, tangents.y, tangents.z}) {
    if (passive(value, tangent) <= 1) continue;
    value.fail(
        "it is a ratio, not a percentage, and may be at most 1. Give a stronger loss as a conductivity.");
  }
  const Tensor& tensor = given.permittivity.tensor();
  if (value.is_list() &&
      (tensor != Tensor::diagonal(tensor.x.x, tensor.y.y, tensor.z.z) || given.conductivity > 0)) {
    value.fail("a loss by axis needs a permittivity whose axes are x, y and z, and no conductivity.");
  }
  return tangents;
}

config::Key damping_key() {
  return {"damping", "frequency", "The damping γ: a collision rate over 2π.", "0"};
}
double read_damping(const config::Table& table) {
  return passive(table["damping"], table["damping"].quantity(quantity::frequency));
}
config::Key strength_key() {
  return {"strength", "number", "Δε, the pole's contribution at low frequencies."};
}
double read_strength(const config::Table& table) {
  return passive(table["strength"], table["strength"].number());
}

}  // namespace

PoleType drude_pole() {
  return {"drude",
          "A Drude pole adds -fp² / (f² - j f γ) to the relative permittivity.",
          {{"plasma_frequency", "frequency", "The plasma frequency fp."}, damping_key()},
          [](const config::Table& table) {
            return signal::Pole::drude(table["plasma_frequency"].positive(quantity::frequency),
                                       read_damping(table));
          }};
}

PoleType lorentz_pole() {
  return {"lorentz",
          "A Lorentz pole adds Δε f0² / (f0² - f² + j f γ) to the relative permittivity.",
          {strength_key(), {"frequency", "frequency", "The resonance frequency f0."}, damping_key()},
          [](const config::Table& table) {
            return signal::Pole::lorentz(
                read_strength(table), table["frequency"].positive(quantity::frequency), read_damping(table));
          }};
}

PoleType debye_pole() {
  return {"debye",
          "A Debye pole adds Δε / (1 + 2πj f τ) to the relative permittivity.",
          {strength_key(), {"relaxation_time", "time", "The relaxation time τ."}},
          [](const config::Table& table) {
            return signal::Pole::debye(read_strength(table),
                                       table["relaxation_time"].positive(quantity::time));
          }};
}

std::vector<config::Section> material_sections(const std::vector<PoleType>& poles) {
  const std::string constant = "number, 3 numbers, or 3 rows";
  std::vector<config::Section> all = config::sections_of({"material.poles", "[[material.poles]]"}, poles);
  all.insert(
      all.begin(),
      {"material",
       "[[material]]",
       "Without materials, the whole mesh is vacuum. With any, every region needs one.",
       {{"regions", "names or numbers", "The regions that the material fills."},
        {"permittivity", constant,
         "The relative permittivity, from 1e-5 to 1e9. With poles, it is ε∞. Three numbers are the values "
         "along x, y and z; three rows are a symmetric tensor.",
         "1"},
        {"permeability", constant, "The relative permeability, in the forms and range of `permittivity`.",
         "1"},
        {"conductivity", "conductivity",
         "The conductivity, in S/m. For a metal, use an `impedance` wall instead.", "0"},
        {"poles", "tables", "Dispersive terms, which add to the permittivity."},
        {.name = "loss_tangent",
         .kind = "number, or 3 numbers",
         .help = "tan δ, held constant over the case's band. `permittivity` is then Re ε at the band's "
                 "centre. Three numbers are the values along x, y and z.",
         .excludes = {"poles", "file"}},
        {.name = "file",
         .kind = "path",
         .help =
             "A table of n and k, or of the permittivity, to which poles are fitted over the case's band.",
         .excludes = {"permittivity", "conductivity", "poles", "loss_tangent"}},
        {"pml", "true or false",
         "Makes the regions a perfectly matched layer (PML), which absorbs waves from the same medium.",
         "false"}}});
  return all;
}

double read_relative_scalar(const config::Value& value) {
  check_relative(value, value.number(), "it");
  return value.number();
}

dg::MaterialSettings read_material(const config::Value& value, const std::vector<PoleType>& pole_types) {
  const config::Table table(value, {"material"});
  dg::Material material{
      read_relative_constant(table["permittivity"]), read_relative_constant(table["permeability"]),
      passive(table["conductivity"], table["conductivity"].quantity(quantity::conductivity))};
  if (const auto poles = table.find("poles")) {
    for (const config::Value& each : poles->list()) {
      const config::Table pole = config::Table::of_its_type(each, "material.poles");
      material.poles.push_back(type_of(pole, pole_types).read(pole));
    }
  }
  material.is_pml = table["pml"].flag();
  const dg::Stiffness rates = material.stiffness();
  if (!std::isfinite(rates.decay + rates.oscillation)) {
    value.fail("its conductivity or one of its poles is too large. Check the exponents.");
  }
  return {table["regions"].group_names(), material, table.origin()};
}

std::optional<FittedMedium> read_fitted_medium(const config::Value& value, const std::optional<Band>& band,
                                               const dg::Material& given) {
  const config::Table table(value, {"material"});
  const std::optional<config::Value> file = table.find("file"), tangent = table.find("loss_tangent");
  const Point tangents = tangent ? read_tangents(*tangent, given) : Point{};
  if (!file && norm(tangents) < 1e-12) return std::nullopt;
  if (!band) {
    (file ? *file : *tangent)
        .fail("this holds over a band, and no source or monitor has a band or a frequency. Give one.");
  }

  if (!file && tangent->is_list()) return FittedMedium::by_axis(given, tangents, *band, tangent->origin());
  if (!file) return FittedMedium{given, nullptr, tangents.x, *band, tangent->origin()};
  return FittedMedium{given, std::make_shared<MediumTable>(file->path(), file->origin()), 0, *band,
                      file->origin()};
}

}  // namespace curlew::em
