#pragma once

#include <filesystem>
#include <map>
#include <set>

#include "core/error.hpp"

namespace curlew::em {

/// The contents of a medium's file, before validation.
struct OpticalConstants {
  /// Maps a frequency in Hz to a value.
  using Curve = std::map<double, double>;

  /// Each curve has its own frequencies, and `imaginary` may be empty.
  Curve real, imaginary;
  bool is_index = true;           ///< n and k, or else the permittivity
  bool loss_is_positive = false;  ///< whether the file's format fixes that sign
  std::set<double> conflicts;     ///< the frequencies that have two values
};

/// From a table, or from the YAML of refractiveindex.info. `origin` is where the user named the file.
OpticalConstants read_optical_constants(const std::filesystem::path& file, const Origin& origin);

}  // namespace curlew::em
