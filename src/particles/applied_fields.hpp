#pragma once

#include "particles/field_map.hpp"
#include "particles/saved_mode.hpp"
#include "physics/applied_field.hpp"

namespace curlew {

/// The sum of a case's applied fields, on the host.
struct AppliedFields {
  EB<double> uniform{};
  std::vector<Instruction> formulas;  ///< for all six components, or empty
  std::vector<FieldMap> maps;
  std::vector<SavedMode> modes;
  bool has_e = false;
  bool formulas_use_time = false;

  /// The highest frequency of any map or mode, in Hz.
  double highest_frequency() const;
};

AppliedFields load_applied_fields(const std::vector<AppliedFieldSettings>& settings, Log& log);

}  // namespace curlew
