#pragma once

#include "core/band.hpp"
#include "dg/time/solver.hpp"

namespace curlew::em {

/// Adds the terms that the solver's media and walls need. `band` holds the frequencies of interest, if they
/// are known. All ranks must call it.
void add_terms_of_media_and_walls(dg::Solver& solver, const std::optional<Band>& band, Log& log);

struct LowestAbsorbed {
  double hertz;
  std::string name;  ///< for the log
};

/// The frequency below which the media's terms reflect what they should absorb, if there is one.
std::optional<LowestAbsorbed> lowest_absorbed(const dg::Media& media, const Band& band);

}  // namespace curlew::em
