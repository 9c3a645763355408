#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "maxwell/pole_fit.hpp"

namespace curlew {

/// A medium's permittivity at some frequencies.
class MediumTable {
 public:
  /// From CSV, or from the YAML of refractiveindex.info. `origin` is where the user named it.
  MediumTable(const std::filesystem::path& file, Origin origin);

  /// Its rows within the band, and with less weight points between them. Throws an InputError if the band
  /// reaches beyond it.
  std::vector<PermittivitySample> samples_over(const Band& band) const;

  Band range() const { return {rows_.front().hertz, rows_.back().hertz}; }

 private:
  std::complex<double> at(double hertz) const;

  Origin origin_;
  std::vector<PermittivitySample> rows_;  // by frequency
};

}  // namespace curlew
