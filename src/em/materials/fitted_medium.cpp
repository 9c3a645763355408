#include "em/materials/fitted_medium.hpp"

#include <fmt/format.h>

#include "core/constants.hpp"
#include "core/text.hpp"
#include "em/materials/medium_table.hpp"
#include "signal/passive_poles.hpp"

namespace curlew::em {
namespace {

/// Widens a narrow band, since even a single frequency needs the slope of ε(f).
Band widened(const Band& band, const Band& limits = {0, INFINITY}) {
  constexpr double least_ratio = 1.05;
  return band.joined(Band{std::max(band.centre() / least_ratio, limits.low),
                          std::min(band.centre() * least_ratio, limits.high)});
}

std::string describe(double hertz) {
  constexpr double optical = 1e12;
  const std::string frequency = format_quantity(hertz, "Hz");
  return hertz < optical ? frequency
                         : fmt::format("{} ({})", frequency, format_quantity(si::c0 / hertz, "m"));
}

}  // namespace

FittedMedium FittedMedium::by_axis(dg::Material given, const Point& tangents, const Band& band,
                                   const Origin& origin) {
  const Point losses = given.permittivity.tensor() * tangents;
  const int axis = std::ranges::max({0, 1, 2}, {}, [&](int each) { return losses[each]; });
  // The poles' energy needs every share above 0. In a PML all axes take the largest, which absorbs as well.
  constexpr double least_share = 1e-9;
  for (int i = 0; i < 3 && !given.is_pml; ++i) {
    given.current_shares[i] = std::max(losses[i] / losses[axis], least_share);
  }
  return {given, nullptr, tangents[axis], band, origin, axis};
}

double FittedMedium::permittivity() const {
  return lossiest_axis ? (given.permittivity.tensor() * Point{1, 1, 1})[*lossiest_axis]
                       : given.permittivity.mean();
}

signal::PoleFit FittedMedium::fit() const {
  if (!table) return signal::fit_loss_tangent(permittivity(), loss_tangent, widened(band));
  const Band wide = widened(band, table->range_around(band));
  try {
    return fit_poles(table->samples_over(wide), wide);
  } catch (const InputError&) {
    // A resumed run may have started with the table's gain ignored, so refusing gain is left to `check`.
    return fit_of_format_1();
  }
}

signal::PoleFit FittedMedium::fit_for_pulse(const Band& reach) const {
  signal::PoleFit narrow = fit();
  if (!table || !narrow.is_acceptable()) return narrow;
  const Band valid = table->range_around(band);
  const Band wide{std::max(reach.low, valid.low), std::min(reach.high, valid.high)};
  const auto rings_beside = [&](const signal::FittedPole& each) {
    const double hertz = each.pole().resonance / two_pi;
    return rings(each.pole()) && wide.contains(hertz) && !narrow.band.contains(hertz);
  };
  if (std::ranges::none_of(narrow.poles, rings_beside)) return narrow;

  signal::PoleFit wider = fit_poles(table->samples_over(wide), wide);
  compare(table->samples_over(narrow.band), wider);
  constexpr double unnoticed = 1e-3, unnoticed_in_loss = 1e-2;
  const bool is_as_good = wider.poles.size() <= narrow.poles.size() + 1 &&
                          wider.largest_error <= std::max(narrow.largest_error, unnoticed) &&
                          wider.loss_error <= std::max(narrow.loss_error, unnoticed_in_loss);
  return is_as_good ? wider : narrow;
}

signal::PoleFit FittedMedium::fit_of_format_1() const {
  if (!table) {
    constexpr double most_ratio = 100;
    const Band wide = widened(band);
    return signal::fit_loss_tangent(given.permittivity.mean(), loss_tangent,
                                    {std::max(wide.low, wide.high / most_ratio), wide.high});
  }
  return passive_fit(widened(band, table->range()));
}

signal::PoleFit FittedMedium::passive_fit(const Band& over) const {
  const std::vector<signal::PermittivitySample> samples =
      table->samples_over(over, MediumTable::Gain::ignored);
  signal::PoleFit fit = fit_passive_poles(samples, over);
  compare(samples, fit);
  return fit;
}

void FittedMedium::check(const signal::PoleFit& fit) const {
  if (table) table->samples_over(band);
  if (fit.is_acceptable()) return;
  const bool is_loss = fit.typical_error <= signal::PoleFit::most_typical_error &&
                       fit.largest_error <= signal::PoleFit::most_error;
  const std::string miss =
      is_loss ? fmt::format("its loss by {:.0f}% at {}, and may miss it by {:.0f}%", 100 * fit.loss_error,
                            describe(fit.loss_error_hertz), 100 * signal::PoleFit::most_loss_error)
              : fmt::format(
                    "its permittivity by {:.0f}% at {} and by {:.2g}% typically, and may miss it by {:.0f}% "
                    "and {:.0f}%",
                    100 * fit.largest_error, describe(fit.largest_error_hertz), 100 * fit.typical_error,
                    100 * signal::PoleFit::most_error, 100 * signal::PoleFit::most_typical_error);
  throw InputError(
      origin,
      fmt::format(
          "the best passive fit of this medium misses {}. {}", miss,
          table
              ? R"(The table is noisy or not causal there, or has too many lines. Narrow the band, smooth the table or take another, or give the medium as "poles".)"
              : R"(Narrow the band, or give the medium as "poles".)"));
}

dg::Material FittedMedium::with(const signal::PoleFit& fit) const {
  dg::Material material = given;
  if (table) {
    material.permittivity = fit.permittivity;
  } else {
    const Tensor& whole = given.permittivity.tensor();
    const Point in_poles = (permittivity() - fit.permittivity) * given.current_shares;
    material.permittivity =
        dg::RelativeConstant(Tensor{whole.x - Point{in_poles.x, 0, 0}, whole.y - Point{0, in_poles.y, 0},
                                    whole.z - Point{0, 0, in_poles.z}});
    if (!(material.permittivity.least() > 0)) {
      throw InputError(origin,
                       "the loss is the same along all axes, which this permittivity cannot have. Give a "
                       "loss tangent for each axis, or poles.");
    }
  }
  for (const signal::FittedPole& pole : fit.poles) material.poles.push_back(pole.pole());
  return material;
}

}  // namespace curlew::em
