#include "em/materials/optical_constants.hpp"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <cmath>
#include <sstream>

#include "core/constants.hpp"
#include "core/text.hpp"
#include "io/tables/csv_file.hpp"

namespace curlew::em {
namespace {

constexpr double micrometre = 1e-6, electronvolts_per_hertz = 4.135667696e-15;

/// One of the nine forms in which refractiveindex.info gives a refractive index.
class DispersionFormula {
 public:
  /// `number` is the site's formula number, 1 to 9. Missing trailing coefficients are 0.
  DispersionFormula(int number, std::vector<double> coefficients, const Origin& origin)
      : form_(static_cast<Form>(number - 1)), c_(std::move(coefficients)) {
    if (number < 1 || number > 9) {
      throw InputError(origin, fmt::format("it has formula {}, and curlew knows formulas 1 to 9. Use the "
                                           "site's CSV.",
                                           number));
    }
    // The first six forms are sums of any length, and the others have a fixed one.
    const std::size_t fixed = form_ == Form::retro ? 4 : form_ > Form::gas ? 6 : 0;
    if (c_.empty() || (fixed > 0 ? c_.size() > fixed : c_.size() % 2 == 0)) {
      throw InputError(origin, fmt::format("formula {} cannot have {} coefficients. Download the file again.",
                                           number, c_.size()));
    }
    c_.resize(std::max<std::size_t>(c_.size(), 9));
  }

  /// The refractive index n at a wavelength in micrometres, or NaN where n² < 0.
  double operator()(double length) const {
    const double square = length * length;
    const auto power = [&](double factor, double exponent) { return factor * std::pow(length, exponent); };
    switch (form_) {
      case Form::sellmeier:
      case Form::sellmeier_2:
        return std::sqrt(add_pairs(1 + c_[0], 1, [&](double strength, double pole) {
          return strength * length * length /
                 (length * length - std::pow(pole, form_ == Form::sellmeier ? 2 : 1));
        }));
      case Form::polynomial: return std::sqrt(add_pairs(c_[0], 1, power));
      case Form::general: {
        // An unused term may be all zeros, which would put its pole at 0^0 = 1.
        const auto resonance = [&](std::size_t k) {
          return c_[k] == 0 ? 0 : power(c_[k], c_[k + 1]) / (square - std::pow(c_[k + 2], c_[k + 3]));
        };
        return std::sqrt(add_pairs(c_[0] + resonance(1) + resonance(5), 9, power));
      }
      case Form::cauchy: return add_pairs(c_[0], 1, power);
      case Form::gas:
        return add_pairs(1 + c_[0], 1,
                         [&](double strength, double pole) { return strength / (pole - 1 / square); });
      case Form::herzberger: {
        const double pole = 1 / (square - 0.028);
        return c_[0] + pole * (c_[1] + pole * c_[2]) + square * (c_[3] + square * (c_[4] + square * c_[5]));
      }
      case Form::retro: {
        const double refraction = c_[0] + c_[1] * square / (square - c_[2]) + c_[3] * square;
        return std::sqrt((1 + 2 * refraction) / (1 - refraction));
      }
      case Form::exotic: {
        const double detuning = length - c_[4];
        return std::sqrt(c_[0] + c_[1] / (square - c_[2]) + c_[3] * detuning / (detuning * detuning + c_[5]));
      }
    }
    return NAN;
  }

 private:
  /// In the order of the site's numbers.
  enum class Form { sellmeier, sellmeier_2, polynomial, general, cauchy, gas, herzberger, retro, exotic };

  /// Returns `sum` + Σ term(c[k], c[k + 1]) for k = first, first + 2, ...
  double add_pairs(double sum, std::size_t first, const auto& term) const {
    for (std::size_t k = first; k + 1 < c_.size(); k += 2) {
      if (c_[k] != 0) sum += term(c_[k], c_[k + 1]);
    }
    return sum;
  }

  Form form_;
  std::vector<double> c_;
};

class YamlReader {
 public:
  explicit YamlReader(Origin origin) : origin_(std::move(origin)) {}

  OpticalConstants read(const std::string& text) && {
    try {
      for (const YAML::Node& entry : YAML::Load(text)["DATA"]) add(entry["type"].as<std::string>(), entry);
    } catch (const YAML::Exception& fault) {
      fail(fmt::format("it is not in the form of refractiveindex.info: {}. Download it again.",
                       excerpt(fault.what())));
    }
    return std::move(constants_);
  }

 private:
  [[noreturn]] void fail(const std::string& problem) const { throw InputError(origin_, problem); }

  std::vector<double> numbers_in(std::string_view text) const {
    std::vector<double> numbers;
    for (const std::string_view word : split_words(text)) {
      if (!to_real(word)) fail(fmt::format("\"{}\" is no number. Mend it.", excerpt(word)));
      numbers.push_back(*to_real(word));
    }
    return numbers;
  }

  double hertz_of(double micrometres) const {
    if (!(micrometres > 1e-9)) fail("a wavelength must be above 0. Mend it.");
    return si::c0 / (micrometre * micrometres);
  }

  void add(const std::string& type, const YAML::Node& entry) {
    constexpr std::string_view formula = "formula ";
    if (type.starts_with(formula) && type.size() <= formula.size() + 2) {
      const auto number = static_cast<int>(to_integer(type.substr(formula.size())).value_or(0));
      // Older files have the shorter key.
      const YAML::Node range = entry[entry["range"] ? "range" : "wavelength_range"];
      add_formula({number, numbers_in(entry["coefficients"].as<std::string>("")), origin_},
                  numbers_in(range.as<std::string>("")));
    } else if (type == "tabulated nk" || type == "tabulated n" || type == "tabulated k") {
      add_rows(entry["data"].as<std::string>(), !type.ends_with(" k"), type.ends_with('k'));
    } else if (type == "tabulated n2") {
      fail("it gives the nonlinear index n2, and not n and k. Take a file from the site's n-k database.");
    } else {
      fail(fmt::format(
          R"(its data are of the type "{}", and curlew reads tables of n and k, and formulas 1 to 9. Use the site's CSV.)",
          excerpt(type)));
    }
  }

  void add_rows(const std::string& text, bool has_n, bool has_k) {
    const std::size_t width = has_n && has_k ? 3 : 2;
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
      const std::vector<double> row = numbers_in(line);
      if (row.empty()) continue;
      if (row.size() != width) {
        fail(fmt::format("the row \"{}\" must have {} numbers. Mend it.", excerpt(line), width));
      }
      if (has_n) constants_.real[hertz_of(row[0])] = row[1];
      if (has_k) constants_.imaginary[hertz_of(row[0])] = row.back();
    }
  }

  void add_formula(const DispersionFormula& index, const std::vector<double>& range) {
    if (range.size() != 2) fail("its formula lacks its range of wavelengths. Download it again.");
    constexpr int count = 400;
    for (int i = 0; i <= count; ++i) {
      const double length = range[0] * std::pow(range[1] / range[0], 1.0 * i / count);
      constants_.real[hertz_of(length)] = index(length);
    }
  }

  Origin origin_;
  OpticalConstants constants_{.loss_is_positive = true};
};

/// The column that gives a row's frequency, wavelength or photon energy.
class SpectralColumn {
 public:
  explicit SpectralColumn(const io::CsvFile& file)
      : site_(file.find("wl")),
        frequency_(file.find("frequency", quantity::frequency)),
        energy_(file.find("energy", quantity::energy)) {
    if (site_) length_ = {site_->index, micrometre};
    for (const char* name : {"wavelength", "wl", "lambda", "\u03bb"}) {
      if (!length_) length_ = file.find(name, quantity::length);
    }
  }

  bool is_found() const { return length_ || frequency_ || energy_; }
  /// Whether the file is from refractiveindex.info, whose table of k follows that of n under its own header.
  bool is_the_sites() const { return site_.has_value(); }
  bool starts_another_table(const io::CsvRow& row) const { return site_ && row.text(*site_) == "wl"; }

  double hertz_of(const io::CsvRow& row) const {
    const double hertz = length_      ? si::c0 / row.number(*length_)
                         : frequency_ ? row.number(*frequency_)
                                      : row.number(*energy_) / electronvolts_per_hertz;
    if (hertz != 0 && !(std::isnormal(hertz) && hertz > 0)) {
      row.fail("a wavelength or a frequency must be above 0. Mend the row.");
    }
    return hertz;
  }

 private:
  std::optional<io::TableColumn> site_, length_, frequency_, energy_;
};

OpticalConstants read_columns(const io::CsvFile& file, const Origin& origin) {
  const SpectralColumn spectral(file);
  const auto n = file.find("n"), real = n ? n : file.find("eps_real"),
             imaginary = file.find(n ? "k" : "eps_imag");
  if (!spectral.is_found() || !real || (!imaginary && !file.unread_columns().empty())) {
    throw InputError(
        origin,
        fmt::format("its header must name a column such as wavelength_nm, frequency_GHz or energy_eV, and "
                    "then n and k, or eps_real and eps_imag. It has {}.",
                    excerpt(listed(file.names(), "and"))));
  }

  OpticalConstants constants{.is_index = n.has_value(), .loss_is_positive = spectral.is_the_sites()};
  OpticalConstants::Curve* second_column = &constants.real;
  file.for_each_row(file.begin(), file.end(), [&](const io::CsvRow& row) {
    if (spectral.starts_another_table(row)) {
      second_column = &constants.imaginary;
      return;
    }
    const double hertz = spectral.hertz_of(row);
    if (hertz == 0) return;  // No band reaches 0 Hz.
    const auto add = [&](const io::TableColumn& column, OpticalConstants::Curve& curve) {
      const double value = row.number_or_nan(column);
      if (std::isnan(value)) return;
      // refractiveindex.info rounds its wavelengths, so neighbouring rows may share one.
      if (!spectral.is_the_sites() && curve.contains(hertz) && curve[hertz] != value) {
        constants.conflicts.insert(hertz);
      }
      curve[hertz] = value;
    };
    add(*real, *second_column);
    if (imaginary) add(*imaginary, constants.imaginary);
  });
  if (imaginary && constants.imaginary.empty() && !constants.real.empty()) {
    throw InputError(
        origin, fmt::format("the column \"{}\" has no values. Fill it, or remove it for a lossless medium.",
                            excerpt(file.names()[imaginary->index])));
  }
  return constants;
}

}  // namespace

OpticalConstants read_optical_constants(const std::filesystem::path& file, const Origin& origin) {
  const io::PlainFile plain(file, origin);
  constexpr std::int64_t most_bytes = 1 << 24;
  if (plain.size() > most_bytes) throw InputError(origin, "a medium's table may have 16 MB. Thin it out.");
  const std::string text = plain.read(0, most_bytes);
  const Origin name{file.string()};
  return text.starts_with("DATA:") || text.find("\nDATA:") != std::string::npos
             ? YamlReader(name).read(text)
             : read_columns(io::CsvFile(plain, {"wl", "wavelength", "frequency", "energy", "n", "k",
                                                "eps_real", "eps_imag"}),
                            name);
}

}  // namespace curlew::em
