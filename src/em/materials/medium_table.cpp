#include "em/materials/medium_table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/complex.hpp"
#include "core/constants.hpp"
#include "core/text.hpp"

namespace curlew::em {
namespace {

using Curve = OpticalConstants::Curve;

/// Interpolates linearly, and holds the end values beyond the curve's range.
double value_at(const Curve& curve, double hertz) {
  if (curve.empty()) return 0;
  const auto above = curve.lower_bound(hertz);
  if (above == curve.end()) return curve.rbegin()->second;
  if (above == curve.begin() || above->first == hertz) return above->second;
  const auto below = std::prev(above);
  return std::lerp(below->second, above->second, (hertz - below->first) / (above->first - below->first));
}

Band span_of(const Curve& curve) { return {curve.begin()->first, curve.rbegin()->first}; }

/// How far a curve reaches below 0, and above it.
std::pair<double, double> peaks_of(const Curve& curve) {
  double below = 0, above = 0;
  for (const auto& [hertz, value] : curve) {
    below = std::max(below, -value);
    above = std::max(above, value);
  }
  return {below, above};
}

/// The sign of Im ε depends on a table's time convention, so the majority of rows decides which means loss.
/// An extinction coefficient k is positive in both conventions, and is negated only if it is hardly ever so.
double sign_of_loss(const OpticalConstants& constants) {
  if (constants.loss_is_positive) return 1;
  int votes = 0;
  for (const auto& [hertz, value] : constants.imaginary) votes += value > 0 ? 1 : value < 0 ? -1 : 0;
  const auto [below, above] = peaks_of(constants.imaginary);
  constexpr double noise = 0.01;
  return votes >= 0 || (constants.is_index && above > noise * below) ? 1 : -1;
}

/// Interpolates n and k linearly in wavelength, since they vary more smoothly than ε.
Complex interpolate(const std::vector<signal::PermittivitySample>& rows, double hertz) {
  const auto above =
      std::partition_point(rows.begin() + 1, rows.end() - 1,
                           [&](const signal::PermittivitySample& row) { return row.hertz < hertz; });
  const auto index = [](const signal::PermittivitySample& row) {
    return std::sqrt(Complex(row.value.real(), -std::abs(row.value.imag())));
  };
  const double share = (1 / hertz - 1 / above[-1].hertz) / (1 / above->hertz - 1 / above[-1].hertz);
  return std::pow((1 - share) * index(above[-1]) + share * index(*above), 2);
}

std::string in_both_measures(double hertz) {
  return fmt::format("{} ({})", format_quantity(hertz, "Hz"), format_quantity(si::c0 / hertz, "m"));
}

std::string in_both_measures(const Band& band) {
  return fmt::format("{} to {} ({} to {})", format_quantity(band.low, "Hz"), format_quantity(band.high, "Hz"),
                     format_quantity(si::c0 / band.high, "m"), format_quantity(si::c0 / band.low, "m"));
}

}  // namespace

MediumTable::MediumTable(const std::filesystem::path& file, Origin origin)
    : origin_(std::move(origin)),
      constants_(read_optical_constants(file, origin_)),
      loss_sign_(sign_of_loss(constants_)) {
  const Origin name{file.string()};
  const Curve &real = constants_.real, &imaginary = constants_.imaginary;
  if (real.empty() && !imaginary.empty()) {
    throw InputError(name, "it gives the loss alone, and no real part such as n. Use a table that has both.");
  }
  if (real.size() < 2) {
    throw InputError(
        name, R"(it must give the medium at two frequencies or more. For one value, give "permittivity".)");
  }

  Curve both = real;
  if (constants_.is_index) both.insert(imaginary.begin(), imaginary.end());
  for (const auto& [hertz, value] : both) {
    if (span_of(real).contains(hertz) && (imaginary.empty() || span_of(imaginary).contains(hertz))) {
      frequencies_.push_back(hertz);
    }
  }
  if (frequencies_.size() < 2) {
    throw InputError(name,
                     fmt::format("it gives the real part from {}, and the loss from {}, so no band "
                                 "has both. Use another table.",
                                 in_both_measures(span_of(real)), in_both_measures(span_of(imaginary))));
  }
}

std::vector<signal::PermittivitySample> MediumTable::rows(double sign) const {
  Curve losses = constants_.imaginary;
  for (auto& [hertz, value] : losses) value = std::max(0.0, sign * value);
  std::vector<signal::PermittivitySample> rows;
  for (const double hertz : frequencies_) {
    if (flaw_at(hertz)) continue;
    const Complex value(value_at(constants_.real, hertz), -value_at(losses, hertz));
    rows.push_back({hertz, constants_.is_index ? std::pow(value, 2) : value});
  }
  return rows;
}

std::optional<std::string> MediumTable::flaw_at(double hertz) const {
  if (constants_.conflicts.contains(hertz)) return "two rows give it different values";
  const Complex value(value_at(constants_.real, hertz), value_at(constants_.imaginary, hertz));
  if (std::isnan(value.real())) return "its formula gives no real n";
  if (constants_.is_index && value.real() < 0) return fmt::format("it has a negative n, {:g}", value.real());
  if (!(std::abs(value) < (constants_.is_index ? 1e6 : 1e12))) return "its permittivity is over 1e12";
  return std::nullopt;
}

bool MediumTable::has_gain_at(double hertz) const {
  // A negative loss tangent smaller than this is measurement noise, and counts as 0.
  constexpr double negligible = 1e-5;
  const double gain = -loss_sign_ * value_at(constants_.imaginary, hertz);
  return (constants_.is_index ? 2 * gain : gain) > negligible * std::abs(value_at(constants_.real, hertz));
}

void MediumTable::refuse_flaws(const Band& band) const {
  // The rows next to the band count too, since its edges are interpolated from them.
  auto row = std::upper_bound(frequencies_.begin() + 1, frequencies_.end() - 1, band.low) - 1;
  for (const auto last = std::lower_bound(row + 1, frequencies_.end() - 1, band.high); row <= last; ++row) {
    if (const std::optional<std::string> flaw = flaw_at(*row)) {
      throw InputError(origin_, fmt::format("the band needs the table at {}, where {}. Mend the table, or "
                                            "move the band.",
                                            in_both_measures(*row), *flaw));
    }
  }
}

void MediumTable::refuse_gain(const Band& band) const {
  const Curve& losses = constants_.imaginary;
  Curve inside(losses.lower_bound(band.low), losses.upper_bound(band.high));
  for (const double edge : {band.low, band.high}) inside[edge] = value_at(losses, edge);
  std::erase_if(inside, [&](const auto& row) { return !has_gain_at(row.first); });
  if (inside.empty()) return;
  const auto [hertz, value] =
      *std::ranges::max_element(inside, {}, [](const auto& row) { return std::abs(row.second); });
  throw InputError(
      origin_, fmt::format("the medium has gain within the band: {} is {:g} at {}, and loss is {} in this "
                           "table. curlew solves passive media only. If that is noise, set it to 0.",
                           constants_.is_index ? "k" : "eps_imag", value, in_both_measures(hertz),
                           loss_sign_ > 0 ? "positive" : "negative"));
}

Band MediumTable::range_around(const Band& band) const {
  const auto reach = [&](auto row, const auto& end, double edge) {
    for (; row != end && !flaw_at(*row) && !has_gain_at(*row); ++row) edge = *row;
    return edge;
  };
  const auto below = std::upper_bound(frequencies_.begin(), frequencies_.end(), band.low);
  const auto above = std::lower_bound(frequencies_.begin(), frequencies_.end(), band.high);
  return {reach(std::make_reverse_iterator(below), frequencies_.rend(), band.low),
          reach(above, frequencies_.end(), band.high)};
}

std::vector<signal::PermittivitySample> MediumTable::samples_over(const Band& band, Gain gain) const {
  constexpr double typing = 1 + 1e-3;
  if (band.low * typing < range().low || band.high > range().high * typing) {
    throw InputError(origin_,
                     fmt::format("the table covers {}, and the case needs {}. Narrow the sources' "
                                 "and monitors' bands, or use another table. A wavelength needs its unit.",
                                 in_both_measures(range()), in_both_measures(band)));
  }
  refuse_flaws(band);
  if (gain == Gain::refused) refuse_gain(band);
  const auto [below, above] = peaks_of(constants_.imaginary);
  const double sign_of_peak = above >= below ? 1 : -1;
  const std::vector<signal::PermittivitySample> all = rows(gain == Gain::refused ? loss_sign_ : sign_of_peak);

  constexpr std::size_t between = 25;
  std::vector<signal::PermittivitySample> samples;
  std::copy_if(all.begin(), all.end(), std::back_inserter(samples),
               [&](const signal::PermittivitySample& row) { return band.contains(row.hertz); });
  const double weight = samples.size() < 3 ? 1 : 0.3;
  for (std::size_t i = 0; i < between; ++i) {
    const double hertz = band.low * std::pow(band.high / band.low, static_cast<double>(i) / (between - 1));
    samples.push_back({hertz, interpolate(all, hertz), weight});
  }
  return samples;
}

}  // namespace curlew::em
