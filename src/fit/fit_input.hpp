#pragma once

#include "fit/settings.hpp"
#include "fit/track_fit.hpp"
#include "parallel/communicator.hpp"

namespace curlew::fit {

/// One rank's tracks. Each rank has a contiguous range of the guesses, in rank order.
struct FitInput {
  std::vector<Wire> wires;
  std::vector<std::int64_t> wire_numbers;
  std::vector<Guess> guesses;
  std::vector<std::int64_t> track_numbers;
  std::vector<Hit> hits;  ///< grouped by track, in the file's order
};

/// Does not communicate. Every rank reads all three files, and keeps its share.
FitInput read_fit_input(const FitSettings& settings, const parallel::Communicator& ranks);

}  // namespace curlew::fit
