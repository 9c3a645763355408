#include "em/materials/material_fits.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "core/text.hpp"

namespace curlew::em {
namespace {

/// Describes a pole with the keys that a case would use for it.
results::Json describe(const signal::FittedPole& pole) {
  if (pole.kind == signal::FittedPole::Kind::drude) {
    return {{"type", "drude"},
            {"plasma_frequency", std::sqrt(pole.strength) * pole.frequency},
            {"damping", pole.damping}};
  }
  if (pole.kind == signal::FittedPole::Kind::debye) {
    return {{"type", "debye"}, {"strength", pole.strength}, {"relaxation_time", pole.relaxation_time()}};
  }
  if (pole.kind == signal::FittedPole::Kind::modified_lorentz) {
    return {{"type", "modified_lorentz"},
            {"strength", pole.strength},
            {"skew", pole.skew},
            {"frequency", pole.frequency},
            {"damping", pole.damping}};
  }
  return {{"type", "lorentz"},
          {"strength", pole.strength},
          {"frequency", pole.frequency},
          {"damping", pole.damping}};
}

}  // namespace

dg::Material MaterialFits::add(int number, const FittedMedium& medium, bool prefers_constant,
                               const std::optional<Band>& reach) {
  signal::PoleFit fit = reach ? medium.fit_for_pulse(*reach) : medium.fit();
  if (medium.table && prefers_constant) {
    const signal::PoleFit constant = medium.passive_fit(fit.band);
    if (constant.poles.empty() && constant.is_acceptable()) fit = constant;
  }
  media_.emplace(number, medium);
  fits_.emplace_back(number, fit);
  return medium.with(fit);
}

MaterialFits::Fits MaterialFits::fits_of_format_1() const {
  Fits fits;
  for (const auto& [number, medium] : media_) fits.emplace_back(number, medium.fit_of_format_1());
  return fits;
}

void MaterialFits::replace(const Fits& fits, std::vector<dg::MaterialSettings>& materials) {
  fits_ = fits;
  for (const auto& [number, fit] : fits_) materials.at(number).material = media_.at(number).with(fit);
}

void MaterialFits::check() const {
  for (const auto& [number, fit] : fits_) media_.at(number).check(fit);
}

double MaterialFits::error_of_tables() const {
  double largest = 0;
  for (const auto& [number, fit] : fits_) {
    largest = std::max(largest, media_.at(number).table ? fit.typical_error : 0);
  }
  return largest;
}

void MaterialFits::report(const std::vector<dg::MaterialSettings>& materials, Log& log) const {
  for (const auto& [number, fit] : fits_) {
    log.info(fmt::format(
        "{}: {} from {} to {}, with an error of {:.2g}% at most and {:.2g}% typically. At each "
        "frequency, the loss is within {:.1f}%.",
        materials[number].origin.text, counted(std::ssize(fit.poles), "passive pole", "passive poles"),
        format_quantity(fit.band.low, "Hz"), format_quantity(fit.band.high, "Hz"), 100 * fit.largest_error,
        100 * fit.typical_error, 100 * fit.loss_error));
    // Only a resumed run that an earlier release started can have an unacceptable fit here.
    if (!fit.is_acceptable()) {
      log.warn(
          materials[number].origin.text +
          ": this run goes on with the poor fit that it started with. Start it afresh for a better one.");
    }
  }
}

void MaterialFits::add_to(results::Json& summary) const {
  for (const auto& [material, fit] : fits_) {
    results::Json poles = results::Json::array();
    for (const signal::FittedPole& pole : fit.poles) poles.push_back(describe(pole));
    summary["fitted_materials"].push_back({{"material", material},
                                           {"band_Hz", {fit.band.low, fit.band.high}},
                                           {"largest_error", fit.largest_error},
                                           {"rms_error", fit.typical_error},
                                           {"loss_error", fit.loss_error},
                                           {"permittivity", fit.permittivity},
                                           {"poles", poles}});
  }
}

}  // namespace curlew::em
