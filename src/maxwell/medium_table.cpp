#include "maxwell/medium_table.hpp"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "core/constants.hpp"
#include "core/csv_file.hpp"
#include "core/text.hpp"

namespace curlew {
namespace {

using Complex = std::complex<double>;
using Rows = std::vector<PermittivitySample>;

constexpr double micrometre = 1e-6, electronvolts_per_hertz = 4.135667696e-15;

/// A quantity by frequency.
using Curve = std::map<double, double>;

/// Between its points, and level beyond them.
double value_at(const Curve& curve, double hertz) {
  if (curve.empty()) return 0;
  const auto above = curve.lower_bound(hertz);
  if (above == curve.begin()) return above->second;
  const auto below = std::prev(above);
  return above == curve.end() ? below->second
                              : std::lerp(below->second, above->second,
                                          (hertz - below->first) / (above->first - below->first));
}

/// Tables give the imaginary part either sign, by their convention for time. So it is loss, if it keeps to
/// one.
void make_positive(Curve& losses, const Origin& origin) {
  if (losses.empty()) return;
  const auto [lowest, highest] = std::minmax_element(
      losses.begin(), losses.end(), [](const auto& a, const auto& b) { return a.second < b.second; });
  const double sign = highest->second >= -lowest->second ? 1 : -1;
  const auto [stray, peak] = sign > 0 ? std::pair(*lowest, *highest) : std::pair(*highest, *lowest);
  if (constexpr double noise = 0.01; - sign * stray.second > noise * sign * peak.second) {
    throw InputError(origin, fmt::format("its imaginary part changes sign, to {:g} at {} ({}), so the medium "
                                         "would have gain. Mend the table.",
                                         stray.second, format_quantity(stray.first, "Hz"),
                                         format_quantity(si::c0 / stray.first, "m")));
  }
  for (auto& [hertz, value] : losses) value = std::max(0.0, sign * value);
}

/// At the points of either, where both are known. There need be no k.
Rows from_index(const Curve& n, Curve k, const Origin& origin) {
  make_positive(k, origin);
  Curve both = n;
  for (const auto& [hertz, loss] : k) both.try_emplace(hertz, value_at(n, hertz));
  const auto covers = [](const Curve& curve, double hertz) {
    return !curve.empty() && hertz >= curve.begin()->first && hertz <= curve.rbegin()->first;
  };
  Rows rows;
  for (const auto& [hertz, real] : both) {
    if (real < 0) {
      throw InputError(origin,
                       "it has a negative n. Give n and k, or name the columns eps_real and eps_imag.");
    }
    if (covers(n, hertz) && (k.empty() || covers(k, hertz))) {
      rows.push_back({hertz, std::pow(Complex(real, -value_at(k, hertz)), 2)});
    }
  }
  return rows;
}

class YamlTable {
 public:
  explicit YamlTable(Origin origin) : origin_(std::move(origin)) {}

  Rows read(const std::string& text) {
    try {
      for (const YAML::Node& entry : YAML::Load(text)["DATA"]) add(entry["type"].as<std::string>(), entry);
    } catch (const YAML::Exception& fault) {
      throw InputError(origin_,
                       fmt::format("it is not in the form of refractiveindex.info: {}. Download it again.",
                                   excerpt(fault.what())));
    }
    return from_index(n_, k_, origin_);
  }

 private:
  std::vector<double> numbers_in(std::string_view text) const {
    std::vector<double> numbers;
    for (const std::string_view word : split_words(text)) {
      if (!to_real(word)) {
        throw InputError(origin_, fmt::format("\"{}\" is no number. Mend it.", excerpt(word)));
      }
      numbers.push_back(*to_real(word));
    }
    return numbers;
  }

  double hertz_of(double micrometres) const {
    if (!(micrometres > 1e-9)) throw InputError(origin_, "a wavelength must be above 0. Mend it.");
    return si::c0 / (micrometre * micrometres);
  }

  void add(const std::string& type, const YAML::Node& entry) {
    if (type == "formula 1" || type == "formula 2") {
      return add_sellmeier(numbers_in(entry["coefficients"].as<std::string>()),
                           numbers_in(entry["wavelength_range"].as<std::string>()),
                           type == "formula 1" ? 2 : 1);
    }
    if (type != "tabulated nk" && type != "tabulated n" && type != "tabulated k") {
      throw InputError(
          origin_,
          fmt::format(
              R"(its data are of the type "{}", and curlew reads tables of n and k, and formulas 1 and 2. Use the site's CSV.)",
              excerpt(type)));
    }
    const std::size_t width = type.ends_with("nk") ? 3 : 2;
    std::istringstream lines(entry["data"].as<std::string>());
    for (std::string line; std::getline(lines, line);) {
      const std::vector<double> row = numbers_in(line);
      if (row.empty()) continue;
      if (row.size() != width) {
        throw InputError(origin_,
                         fmt::format("the row \"{}\" must have {} numbers. Mend it.", excerpt(line), width));
      }
      if (!type.ends_with(" k")) n_[hertz_of(row[0])] = row[1];
      if (type.ends_with('k')) k_[hertz_of(row[0])] = row.back();
    }
  }

  /// n² = 1 + c0 + Σ b λ² / (λ² - c^power)
  void add_sellmeier(const std::vector<double>& terms, const std::vector<double>& range, int power) {
    if (terms.size() % 2 == 0 || range.size() != 2) {
      throw InputError(origin_, "its formula lacks a coefficient, or its range. Download it again.");
    }
    constexpr int count = 400;
    for (int i = 0; i <= count; ++i) {
      const double length = range[0] * std::pow(range[1] / range[0], 1.0 * i / count);
      double square = 1 + terms[0];
      for (std::size_t k = 1; k < terms.size(); k += 2) {
        square += terms[k] * length * length / (length * length - std::pow(terms[k + 1], power));
      }
      n_[hertz_of(length)] = std::sqrt(square);
    }
  }

  Origin origin_;
  Curve n_, k_;
};

Rows read_csv(const CsvFile& file, const Origin& origin) {
  const auto site_column = file.find("wl");  // refractiveindex.info's, in micrometres
  const auto length =
      site_column ? CsvColumn{site_column->index, micrometre} : file.find("wavelength", quantity::length);
  const auto frequency = file.find("frequency", quantity::frequency),
             energy = file.find("energy", quantity::energy);
  const auto n = file.find("n"), real = n ? n : file.find("eps_real"),
             imaginary = file.find(n ? "k" : "eps_imag");
  if (!(length || frequency || energy) || !real || (!imaginary && !file.unread_columns().empty())) {
    throw InputError(
        origin,
        fmt::format("its header must name a column such as wavelength_nm, frequency_GHz or energy_eV, and "
                    "then n and k, or eps_real and eps_imag. It has {}.",
                    excerpt(listed(file.names(), "and"))));
  }

  Curve reals, imaginaries;
  Curve* second_column = &reals;
  file.for_each_row(file.begin(), file.end(), [&](const CsvRow& row) {
    if (site_column && row.text(*site_column) == "wl") {  // the site's table of k follows that of n
      second_column = &imaginaries;
      return;
    }
    const double hertz = length      ? si::c0 / row.number(*length)
                         : frequency ? row.number(*frequency)
                                     : row.number(*energy) / electronvolts_per_hertz;
    if (!std::isnormal(hertz) || hertz < 0) {
      row.fail("a wavelength or a frequency must be above 0. Mend the row.");
    }
    if (const auto [known, is_new] = second_column->try_emplace(hertz, row.number(*real));
        known->second != row.number(*real)) {
      row.fail("another row gives this frequency another value. Keep one.");
    }
    if (imaginary) imaginaries[hertz] = row.number(*imaginary);
  });
  if (n) return from_index(reals, imaginaries, origin);

  make_positive(imaginaries, origin);
  Rows rows;
  for (const auto& [hertz, value] : reals) rows.push_back({hertz, {value, -value_at(imaginaries, hertz)}});
  return rows;
}

std::string describe(const Band& band) {
  return fmt::format("{} to {} ({} to {})", format_quantity(band.low, "Hz"), format_quantity(band.high, "Hz"),
                     format_quantity(si::c0 / band.high, "m"), format_quantity(si::c0 / band.low, "m"));
}

}  // namespace

MediumTable::MediumTable(const std::filesystem::path& file, Origin origin) : origin_(std::move(origin)) {
  const PlainFile plain(file, origin_);
  constexpr std::int64_t most_bytes = 1 << 24;
  if (plain.size() > most_bytes) throw InputError(origin_, "a medium's table may have 16 MB. Thin it out.");
  const std::string text = plain.read(0, most_bytes);
  const Origin name{file.string()};
  rows_ = text.starts_with("DATA:") || text.find("\nDATA:") != std::string::npos
              ? YamlTable(name).read(text)
              : read_csv(CsvFile(plain), name);
  if (rows_.size() < 2) throw InputError(name, "it must give the medium at two frequencies or more.");
  if (!std::all_of(rows_.begin(), rows_.end(),
                   [](const PermittivitySample& row) { return std::abs(row.value) < 1e12; })) {
    throw InputError(name, "a permittivity in it is not finite, or is over 1e12. Mend the table.");
  }
}

/// n and k vary more evenly than ε does.
Complex MediumTable::at(double hertz) const {
  const auto above = std::partition_point(rows_.begin() + 1, rows_.end() - 1,
                                          [&](const PermittivitySample& row) { return row.hertz < hertz; });
  const auto index = [](const PermittivitySample& row) {
    return std::sqrt(Complex(row.value.real(), -std::abs(row.value.imag())));
  };
  const double share = (1 / hertz - 1 / above[-1].hertz) / (1 / above->hertz - 1 / above[-1].hertz);
  return std::pow((1 - share) * index(above[-1]) + share * index(*above), 2);
}

std::vector<PermittivitySample> MediumTable::samples_over(const Band& band) const {
  constexpr double typing = 1 + 1e-3;
  if (band.low * typing < range().low || band.high > range().high * typing) {
    throw InputError(origin_,
                     fmt::format("the table covers {}, and the case needs {}. Narrow the sources' "
                                 "and monitors' bands, or use another table. A wavelength needs its unit.",
                                 describe(range()), describe(band)));
  }
  constexpr std::size_t between = 25;
  std::vector<PermittivitySample> samples;
  std::copy_if(rows_.begin(), rows_.end(), std::back_inserter(samples),
               [&](const PermittivitySample& row) { return band.contains(row.hertz); });
  const double weight = samples.size() < 3 ? 1 : 0.3;
  for (std::size_t i = 0; i < between; ++i) {
    const double hertz = band.low * std::pow(band.high / band.low, static_cast<double>(i) / (between - 1));
    samples.push_back({hertz, at(hertz), weight});
  }
  return samples;
}

}  // namespace curlew
