#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "em/materials/optical_constants.hpp"
#include "signal/pole_fit.hpp"

namespace curlew::em {

/// A medium's tabulated permittivity. Only the rows that a band uses are validated.
class MediumTable {
 public:
  /// With `ignored`, the sign of the largest imaginary part means loss, and values of the other sign count as
  /// 0. Checkpoints of release 0.1 need that fit to resume.
  enum class Gain { refused, ignored };

  /// Reads CSV, or the YAML of refractiveindex.info. `origin` is where the user named the file.
  MediumTable(const std::filesystem::path& file, Origin origin);

  /// The rows within the band, plus interpolated points of lower weight. Throws an InputError if the band
  /// reaches beyond the table, or if the medium is not passive there.
  std::vector<signal::PermittivitySample> samples_over(const Band& band, Gain gain = Gain::refused) const;

  Band range() const { return {frequencies_.front(), frequencies_.back()}; }
  /// How far a band may be widened before it meets an end of the table, or a row that would be refused.
  Band range_around(const Band& band) const;

 private:
  /// `sign` is the sign that loss has in the file. Values of the other sign are clamped to 0.
  std::vector<signal::PermittivitySample> rows(double sign) const;
  /// What is wrong with a row, other than gain.
  std::optional<std::string> flaw_at(double hertz) const;
  bool has_gain_at(double hertz) const;
  void refuse_flaws(const Band& band) const;
  void refuse_gain(const Band& band) const;

  Origin origin_;
  OpticalConstants constants_;
  double loss_sign_;
  std::vector<double> frequencies_;  // the rows of both curves, where their ranges overlap
};

}  // namespace curlew::em
