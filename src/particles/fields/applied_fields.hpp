#pragma once

#include "particles/fields/applied_field.hpp"
#include "particles/fields/saved_mode.hpp"
#include "particles/maps/field_map.hpp"

namespace curlew::particles {

/// An RF map or a mode, as a range of `AppliedFields::maps` and one of its `modes`.
struct RfField {
  std::size_t first_map, end_map, first_mode, end_mode;
  std::optional<double> phase_from_the_crest;  ///< which it has as its plain phase, until the crest is found
  Origin origin;
};

/// The sum of a case's applied fields, on the host.
struct AppliedFields {
  EB<double> uniform{};
  std::vector<Instruction> formulas;  ///< for all six components, or empty
  std::vector<FieldMap> maps;
  std::vector<SavedMode> modes;
  bool has_e = false;
  bool formulas_use_time = false;
  std::vector<RfField> rf_fields;  ///< in the case's order

  bool seeks_a_crest() const {
    return std::ranges::any_of(rf_fields,
                               [](const RfField& each) { return each.phase_from_the_crest.has_value(); });
  }
  /// Advances the phase of one of those.
  void turn(const RfField& field, double radians);

  /// The highest frequency of any map or mode, in Hz.
  double highest_frequency() const;
};

AppliedFields load_applied_fields(const std::vector<AppliedFieldSettings>& settings, Log& log);

/// Throws an InputError that names the gap, if the point is in or at the edge of one in a map or a mode.
/// `who` names what reached it, such as "a particle".
void refuse_a_gap_at(const AppliedFields& fields, const Point& point, std::string_view who);

}  // namespace curlew::particles
