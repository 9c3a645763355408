#pragma once

#include "io/files/files.hpp"
#include "particles/species.hpp"

namespace curlew::fit {

struct FitSettings {
  std::string name;
  io::InputFile wires, hits, guesses;
  std::vector<particles::Species> hypotheses;  ///< under the names that the case gives them
};

}  // namespace curlew::fit
