#pragma once

#include "core/log.hpp"
#include "fit/settings.hpp"
#include "parallel/communicator.hpp"
#include "physics/track_fit.hpp"

namespace curlew {

/// One rank's tracks. The ranks' shares follow one another in the order of the guesses.
struct FitInput {
  std::vector<Wire> wires;
  std::vector<std::int64_t> wire_numbers;
  std::vector<Guess> guesses;
  std::vector<std::int64_t> track_numbers;
  std::vector<Hit> hits;  ///< track after track, each in the file's order
};

/// Does not communicate. Every rank reads all three files, and keeps its share.
FitInput read_fit_input(const FitSettings& settings, const Communicator& ranks);

}  // namespace curlew
