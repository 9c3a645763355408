// The [initial] table of a case.
#pragma once

#include "config/table.hpp"
#include "mesh/read/saved_frames.hpp"

namespace curlew::dg {

/// E and H each have three components in SI, or none for a field that starts at zero.
struct FieldFormulas {
  std::vector<Formula> E, H;
};

using InitialFields = std::variant<FieldFormulas, mesh::SavedFrame>;

inline bool starts_at_zero(const InitialFields& initial) {
  const auto* formulas = std::get_if<FieldFormulas>(&initial);
  return formulas != nullptr && formulas->E.empty() && formulas->H.empty();
}

config::Section initial_section();
InitialFields read_initial(const config::Value& value);

}  // namespace curlew::dg
